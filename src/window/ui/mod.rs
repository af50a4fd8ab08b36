//! The interface around the picture: egui's link to the window and the device.

mod cards;
mod dock;
mod form;
mod guides;
mod icons;
mod layout;
mod overlay;
mod picker;
mod theme;
mod timeline;
mod widgets;

use std::time::Instant;

use egui::epaint::{ClippedShape, ImageDelta};
use egui::{Context, Order, Popup, TextureId, TextureOptions, TexturesDelta, ViewportId, pos2};
use winit::event::WindowEvent;
use winit::window::Window;

use super::session::Session;
use crate::render::Gpu;

pub struct Interface {
    context: Context,
    input: egui_winit::State,
    panels: layout::Panels,
    /// What the last update laid out.
    shapes: Vec<ClippedShape>,
    unsent_textures: TexturesDelta,
    is_painted: bool,
    next_update: Option<Instant>,
}

impl Interface {
    pub fn new(window: &Window, gpu: &Gpu) -> Self {
        let (context, device) = (Context::default(), &gpu.device);
        theme::install(&context);
        context.options_mut(|options| options.zoom_with_keyboard = false);
        let (scale, max_side) = (window.scale_factor() as f32, device.limits().max_texture_dimension_2d as usize);
        Self {
            input: egui_winit::State::new(context.clone(), ViewportId::ROOT, window, Some(scale), None, Some(max_side)),
            context,
            panels: layout::Panels::default(),
            shapes: Vec::new(),
            unsent_textures: TexturesDelta::default(),
            is_painted: true,
            next_update: None,
        }
    }

    /// Takes in an event, and says whether it is the interface's alone.
    pub fn take(&mut self, window: &Window, event: &WindowEvent, pointer: Option<glam::Vec2>) -> bool {
        let context = &self.context;
        let has_menu = Popup::is_any_open(context);
        let is_taken = match event {
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => {
                // Otherwise Tab and the arrows would wander among the buttons, and Space would press one.
                if !context.text_edit_focused() && !has_menu {
                    return false;
                }
                true
            }
            WindowEvent::MouseInput { .. } | WindowEvent::MouseWheel { .. } => {
                let layer = pointer.and_then(|pointer| context.layer_id_at(pos2(pointer.x, pointer.y)));
                layer.is_some_and(|layer| layer.order != Order::Background)
                    || has_menu
                    || context.memory(|memory| memory.top_modal_layer().is_some())
            }
            // A field that stayed open would later put what was typed over what the editor has saved meanwhile.
            WindowEvent::Focused(false) => {
                context.memory_mut(|memory| memory.stop_text_input());
                false
            }
            _ => false,
        };
        // Ignore egui's `consumed` flag, which is based on where the pointer was in the last frame.
        let _ = self.input.on_window_event(window, event);
        is_taken
    }

    pub fn update(&mut self, window: &Window, session: &mut Session) {
        let input = self.input.take_egui_input(window);
        let output = self.context.run_pass(input, |context| self.panels.show(context, session));
        self.input.handle_platform_output(window, output.platform_output);
        self.is_painted &= self.shapes == output.shapes && output.textures_delta.set.is_empty();
        self.unsent_textures.append(output.textures_delta);
        self.shapes = output.shapes;
        let delay = output.viewport_output.get(&ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        self.next_update = delay.and_then(|delay| Instant::now().checked_add(delay));
    }

    /// When the interface next changes without input, as when a tooltip is due.
    pub fn next_update(&self) -> Option<Instant> {
        self.next_update
    }

    /// Whether it looks different from what was last painted.
    pub fn is_behind(&self) -> bool {
        !self.is_painted
    }

    pub fn shows_anything(&self) -> bool {
        !self.shapes.is_empty()
    }

    /// Whether a value is being dragged or typed.
    pub fn is_in_use(&self) -> bool {
        self.context.input(|input| input.pointer.any_down()) || self.context.text_edit_focused()
    }

    /// Call this in place of `paint` when the interface is empty.
    pub fn paint_nothing(&mut self) {
        self.is_painted = true;
    }

    pub fn paint(&mut self, gpu: &Gpu, painter: &mut egui_wgpu::Renderer, target: &wgpu::Texture) {
        self.is_painted = true;
        let Gpu { device, queue, .. } = gpu;
        // A new device lacks the font atlas, so send all of it again. The buffers' pictures follow its first frame.
        if painter.texture(&TextureId::default()).is_none() {
            let letters = ImageDelta::full(self.context.fonts(|fonts| fonts.image()), TextureOptions::LINEAR);
            painter.update_texture(device, queue, TextureId::default(), &letters);
            self.unsent_textures.set.remove(&TextureId::default());
        }
        for (id, deltas) in self.unsent_textures.set.drain() {
            deltas.iter().for_each(|delta| painter.update_texture(device, queue, id, delta));
        }
        let pixels_per_point = self.context.pixels_per_point();
        let meshes = self.context.tessellate(self.shapes.clone(), pixels_per_point);
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [target.width(), target.height()], pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = painter.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("interface"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        painter.render(&mut pass.forget_lifetime(), &meshes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        self.unsent_textures.free.drain().for_each(|id| painter.free_texture(&id));
    }
}

impl Drop for Interface {
    /// egui panics if texture updates are dropped unapplied, so clear them first.
    fn drop(&mut self) {
        self.unsent_textures.clear();
    }
}
