//! The description of a pipeline, and building one from it inside error scopes.

use std::hash::{Hash, Hasher};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use wgpu::{CompareFunction, VertexFormat, VertexStepMode};

use super::bindings::Layouts;
use crate::diagnostic::Diagnostic;
use crate::render::device::failure::one_line;
use crate::render::store::targets::{DEPTH_FORMAT, LIGHT_FORMAT};
use crate::shader::{Assembly, Builtins, Features as F, MapSlots, Program, Root};

/// The switches that need the lighting's bind group.
pub const USES_LIGHTING: F =
    F::LAMPS.union(F::SUN_SHADOW).union(F::ENVIRONMENT).union(F::OCCLUSION).union(F::FOG_BACKDROP).union(F::MIRROR);

/// The switches that need the bind group of `Layouts::seen`, or of `Layouts::behind_fades`.
pub const USES_SEEN: F = F::REFRACT.union(F::GLASS_SHADOWS).union(F::BEHIND_FADES);

/// With both of these, each segment of a line needs to know its neighbours.
pub const JOINED_STROKE: F = F::STROKE.union(F::BLEND);

/// The attachments of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    pub color: Option<wgpu::TextureFormat>,
    pub samples: u32,
    pub has_depth: bool,
}

impl Output {
    pub const DEPTH: Self = Self { color: None, samples: 1, has_depth: true };

    pub fn color(format: wgpu::TextureFormat) -> Self {
        Self { color: Some(format), samples: 1, has_depth: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    Write,
    Test,
    Ignore,
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    Replace,
    /// Alpha blending, for premultiplied colours.
    Over,
    /// Mixes the new colour with the old by the pass's blend constant.
    Mix,
    /// Multiplies the colours, and keeps the greater alpha.
    Filter,
    /// Leaves the colours as they are.
    Keep,
}

/// All that sets a pipeline apart, other than the text of its shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub root: Root,
    pub features: F,
    pub output: Output,
    pub depth: Depth,
    pub blend: Blend,
    /// The texture slots of a built-in material.
    pub texture_slots: usize,
    /// As `GpuMaterial::unfiltered`.
    pub unfiltered: u32,
    pub maps: MapSlots,
    pub culled: Option<wgpu::Face>,
    pub mirrored: bool,
    pub lines: bool,
}

impl Variant {
    /// A variant with no depth test and no blending.
    pub fn new(root: Root, features: F, output: Output) -> Self {
        let (depth, blend) = (Depth::Ignore, Blend::Replace);
        Self {
            root,
            features,
            output,
            depth,
            blend,
            texture_slots: 0,
            unfiltered: 0,
            maps: MapSlots::default(),
            culled: None,
            mirrored: false,
            lines: false,
        }
    }
}

/// The texture slots of a material's bind group.
pub fn texture_slots(own: usize, program: Option<&Program>) -> usize {
    program.filter(|program| !program.key.textures.is_empty()).map_or(own, |program| 1 + program.key.textures.len())
}

#[derive(Clone, Debug)]
pub struct Recipe {
    pub variant: Variant,
    pub builtins: Arc<Builtins>,
    pub program: Option<Arc<Program>>,
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Recipe {}

impl Hash for Recipe {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// A pipeline that the device has yet to accept.
pub struct Begun {
    pipeline: wgpu::RenderPipeline,
    adapter: wgpu::AdapterInfo,
    errors: Vec<Pin<Box<dyn Future<Output = Option<wgpu::Error>> + Send>>>,
}

/// OpenGL ES 3.0 has none. For Vulkan, naga declares a number where an array is required, and only Mesa is known to accept that.
fn takes_sample_masks(adapter: &wgpu::AdapterInfo) -> bool {
    match adapter.backend {
        wgpu::Backend::Gl => false,
        wgpu::Backend::Vulkan => adapter.driver_info.starts_with("Mesa"),
        _ => true,
    }
}

pub type Built = Result<wgpu::RenderPipeline, Diagnostic>;

const fn attribute(shader_location: u32, format: VertexFormat, offset: u64) -> wgpu::VertexAttribute {
    wgpu::VertexAttribute { format, offset, shader_location }
}

/// The vertex buffers in the order that they are bound, each with the switch that asks for it.
/// The first six are a mesh's streams.
pub const VERTEX_BUFFERS: [(F, VertexStepMode, &[wgpu::VertexAttribute]); 11] = {
    use VertexFormat::{Float32x2, Float32x3, Float32x4, Uint16x4};
    use VertexStepMode::{Instance, Vertex};
    [
        (F::empty(), Vertex, &[attribute(0, Float32x3, 0)]),
        (F::NORMALS, Vertex, &[attribute(1, Float32x3, 0)]),
        (F::UVS, Vertex, &[attribute(2, Float32x2, 0)]),
        (F::SECOND_UVS, Vertex, &[attribute(3, Float32x2, 0)]),
        (F::VERTEX_COLORS, Vertex, &[attribute(4, Float32x4, 0)]),
        (F::TANGENTS, Vertex, &[attribute(11, Float32x4, 0)]),
        (F::empty(), Instance, &[attribute(5, Float32x4, 0), attribute(6, Float32x4, 16), attribute(7, Float32x4, 32)]),
        (F::INSTANCE_COLORS, Instance, &[attribute(8, Float32x4, 0)]),
        (F::FADE, Instance, &[attribute(14, Float32x4, 0)]),
        (F::SKIN, Vertex, &[attribute(9, Uint16x4, 0), attribute(10, Float32x4, 8)]),
        (JOINED_STROKE, Vertex, &[attribute(12, Float32x4, 0), attribute(13, Float32x4, 16)]),
    ]
};

impl Recipe {
    fn identity(&self) -> (Variant, u64, Option<u64>) {
        (self.variant, self.builtins.id, self.program.as_ref().map(|program| program.id))
    }

    /// A native device answers at once. One that does not is not waited for, and naga has checked the shader already.
    pub fn build(&self, device: &wgpu::Device, layouts: &Layouts) -> Built {
        let begun = self.begin(device, layouts)?;
        let unconfirmed = begun.pipeline.clone();
        match pin!(self.confirm(begun)).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(built) => built,
            Poll::Pending => Ok(unconfirmed),
        }
    }

    fn assemble(&self, adapter: &wgpu::AdapterInfo) -> Result<Assembly, Diagnostic> {
        let program = self.program.as_deref();
        let features = self.variant.features | F::COUNT_TURNS.when(program.is_some_and(Program::has_loops));
        let features = features | F::HALF_FLOAT.when(self.variant.output.color == Some(LIGHT_FORMAT));
        // A saved shader is first tried with the switches of its last version, which may have been glass.
        let is_glass = (features | program.map_or(F::empty(), |program| program.features)).intersects(F::TRANSMISSION);
        let features = features - (F::REFRACT | F::TINT).when(!is_glass);
        // A sprite that fades has no edge to smooth.
        let has_masks = self.variant.output.samples > 1
            && takes_sample_masks(adapter)
            && !features.contains(F::SOFT_POINTS | F::BLEND);
        let features = features | F::SAMPLE_MASK.when(has_masks && features.intersects(F::CRISP_CUTOUT | F::POINTS));
        let mut assembly = Assembly::new(&self.builtins, self.variant.root, features, program)?;
        assembly.add_maps(features, self.variant.maps);
        Ok(assembly)
    }

    pub fn begin(&self, device: &wgpu::Device, layouts: &Layouts) -> Result<Begun, Diagnostic> {
        self.check_room(layouts)?;
        let adapter = device.adapter_info();
        let assembly = self.assemble(&adapter)?;
        let filters = [wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation];
        let scopes = filters.map(|filter| device.push_error_scope(filter));
        let patched = match adapter.backend {
            wgpu::Backend::Gl => self.program.as_deref().and_then(|program| assembly.with_stand_ins(program)),
            // Browsers refuse to sample a texture in a branch, where naga allows it.
            wgpu::Backend::BrowserWebGpu => Some(format!("diagnostic(off, derivative_uniformity);\n{}", assembly.text)),
            _ => None,
        };
        let pipeline = self.create(device, layouts, patched.as_ref().unwrap_or(&assembly.text));
        let errors = scopes.into_iter().rev().map(|scope| Box::pin(scope.pop()) as _).collect();
        Ok(Begun { pipeline, adapter, errors })
    }

    pub async fn confirm(&self, Begun { pipeline, adapter, errors }: Begun) -> Built {
        let mut first = None;
        for error in errors {
            first = first.or(error.await);
        }
        let Some(error) = first else { return Ok(pipeline) };
        let program = self.program.as_deref();
        // naga can point at the line, where the device cannot.
        self.assemble(&adapter)?.validate(program)?;
        let problem =
            Diagnostic::error(format!("the graphics device refuses this shader: {}", one_line(&error.to_string())));
        Err(match (program, self.builtins.replacements.first()) {
            (Some(program), _) => program.point(problem),
            (None, Some(replacement)) => {
                problem.hint("keep the entry points, bindings and locations of the original").in_file(replacement, None)
            }
            (None, None) => problem,
        })
    }

    /// wgpu counts textures stage by stage, and on OpenGL panics if all stages together have too many.
    fn check_room(&self, layouts: &Layouts) -> Result<(), Diagnostic> {
        let Variant { root, features, texture_slots: own, .. } = self.variant;
        let reads_all =
            features.intersects(USES_LIGHTING) && features.intersects(USES_SEEN | F::PEEL | F::BEFORE_GLASS);
        let is_full = |program: &&Program| texture_slots(own, Some(program)) > layouts.spare_textures;
        let Some(program) = self.program.as_deref().filter(is_full).filter(|_| root == Root::Mesh && reads_all) else {
            return Ok(());
        };
        let most = layouts.spare_textures - 1;
        let problem = Diagnostic::error(format!(
            "among glass and see-through things, OpenGL allows this shader {most} `textures`"
        ));
        Err(program.point(problem.hint("make one of them the material's `texture`, or use a driver with Vulkan")))
    }

    fn create(&self, device: &wgpu::Device, layouts: &Layouts, text: &str) -> wgpu::RenderPipeline {
        let Variant { root, features, output, .. } = self.variant;
        let label = Some(root.file_name());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(text.into()),
        });
        let buffers = VERTEX_BUFFERS.iter().filter(|(switch, ..)| root == Root::Mesh && features.contains(*switch));
        let buffers =
            buffers.filter(|(_, step, _)| *step == VertexStepMode::Instance || !features.intersects(F::POINTS));
        let buffers = buffers.map(|&(_, step_mode, attributes)| {
            let array_stride = attributes.iter().map(|attribute| attribute.format.size()).sum();
            Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
        });
        let targets = Vec::from_iter(output.color.map(|format| {
            let is_written = self.variant.blend != Blend::Keep;
            let write_mask = if is_written { wgpu::ColorWrites::ALL } else { wgpu::ColorWrites::empty() };
            Some(wgpu::ColorTargetState { format, blend: self.blend_state(), write_mask })
        }));
        let leaves_holes = features.intersects(F::CUTOUT | F::BLEND | F::FADE | F::STROKE | F::POINTS)
            || self.program.iter().any(|program| program.discards());
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&self.layout(device, layouts)),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &Vec::from_iter(buffers),
            },
            primitive: self.primitive_state(),
            depth_stencil: output.has_depth.then(|| self.depth_state()),
            multisample: wgpu::MultisampleState { count: output.samples, ..Default::default() },
            fragment: (output.color.is_some() || leaves_holes || features.intersects(F::WRITE_DEPTH)).then(|| {
                wgpu::FragmentState {
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets: &targets,
                }
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    fn layout(&self, device: &wgpu::Device, layouts: &Layouts) -> wgpu::PipelineLayout {
        let Variant { root, features, .. } = self.variant;
        let slots = texture_slots(self.variant.texture_slots, self.program.as_deref());
        let material = &layouts.material(device, slots, self.variant.unfiltered);
        let lighting = if features.intersects(F::MIRROR) { &layouts.mirror } else { &layouts.lighting };
        let groups = match root {
            Root::Mesh => [
                Some(&layouts.view),
                Some(material),
                features.intersects(USES_LIGHTING).then_some(lighting),
                features
                    .intersects(F::PEEL)
                    .then_some(&layouts.layers)
                    .or(features.intersects(F::BEFORE_GLASS).then_some(&layouts.before_glass))
                    .or(features.intersects(F::BEHIND_FADES).then_some(&layouts.behind_fades))
                    .or(features.intersects(USES_SEEN).then_some(&layouts.seen)),
            ],
            Root::Between => [None, Some(&layouts.layers), None, None],
            Root::Mipmap => [None, None, Some(&layouts.screen), None],
            _ => [Some(&layouts.view), self.program.as_ref().map(|_| material), Some(&layouts.screen), None],
        };
        let used = groups.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let descriptor =
            wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &groups[..used], immediate_size: 0 };
        device.create_pipeline_layout(&descriptor)
    }

    fn primitive_state(&self) -> wgpu::PrimitiveState {
        let Variant { culled, mirrored, lines, .. } = self.variant;
        wgpu::PrimitiveState {
            topology: if lines { wgpu::PrimitiveTopology::LineList } else { wgpu::PrimitiveTopology::TriangleList },
            front_face: if mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            cull_mode: culled,
            ..Default::default()
        }
    }

    fn depth_state(&self) -> wgpu::DepthStencilState {
        let compare = match self.variant.depth {
            Depth::Write => CompareFunction::Greater,
            Depth::Test => CompareFunction::GreaterEqual,
            Depth::Ignore | Depth::Replace => CompareFunction::Always,
        };
        // A see-through face that lies on an opaque one, as a box's base does on a floor, is always in front of it.
        let is_lifted = self.variant.features.intersects(F::BLEND | F::REFRACT)
            && !self.variant.features.intersects(F::STROKE | F::LABEL | F::CAPTION)
            && (self.variant.output.color.is_some() || self.variant.features.intersects(F::PEEL))
            && !self.variant.lines;
        let lift = wgpu::DepthBiasState { constant: 16, slope_scale: 1.0 / 32.0, clamp: 0.0 };
        wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(matches!(self.variant.depth, Depth::Write | Depth::Replace)),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: match self.variant.blend {
                // The surface itself must pass the depth test afterwards.
                Blend::Keep => {
                    wgpu::DepthBiasState { constant: -lift.constant, slope_scale: -lift.slope_scale, ..lift }
                }
                _ if is_lifted => lift,
                _ => Default::default(),
            },
        }
    }

    fn blend_state(&self) -> Option<wgpu::BlendState> {
        use wgpu::BlendFactor::{Dst, One, Zero};
        let mix = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::Constant,
            dst_factor: wgpu::BlendFactor::OneMinusConstant,
            operation: wgpu::BlendOperation::Add,
        };
        match self.variant.blend {
            Blend::Replace | Blend::Keep => None,
            Blend::Over => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            Blend::Mix => Some(wgpu::BlendState { color: mix, alpha: mix }),
            Blend::Filter => Some(wgpu::BlendState {
                color: wgpu::BlendComponent { src_factor: Dst, dst_factor: Zero, operation: wgpu::BlendOperation::Add },
                alpha: wgpu::BlendComponent { src_factor: One, dst_factor: One, operation: wgpu::BlendOperation::Max },
            }),
        }
    }
}
