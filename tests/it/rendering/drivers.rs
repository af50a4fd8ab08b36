//! The same pictures from other drivers as from lavapipe, and Vulkan used as its specification demands.

use std::path::Path;

use image::RgbaImage;

use super::share_apart;
use crate::support::{Finished, Project, color_at, run, shipped_scenes};

/// Settings of the environment.
type Driver = &'static [(&'static str, &'static str)];

const VULKAN: Driver = &[("WGPU_BACKEND", "vulkan")];
/// With no desktop OpenGL as new as 3.3, wgpu takes OpenGL ES.
const ES_3_0: Driver = &[
    ("WGPU_BACKEND", "gl"),
    ("MESA_GL_VERSION_OVERRIDE", "3.0"),
    ("MESA_GLES_VERSION_OVERRIDE", "3.0"),
    ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_vertex_attrib_binding"),
];
const GL_4_3: Driver =
    &[("WGPU_BACKEND", "gl"), ("MESA_GL_VERSION_OVERRIDE", "4.3"), ("MESA_GLSL_VERSION_OVERRIDE", "430")];
const GL_4_1: Driver =
    &[("WGPU_BACKEND", "gl"), ("MESA_GL_VERSION_OVERRIDE", "4.1"), ("MESA_GLSL_VERSION_OVERRIDE", "410")];
const GL_3_3: Driver =
    &[("WGPU_BACKEND", "gl"), ("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_GLSL_VERSION_OVERRIDE", "330")];
const OPENGL: [Driver; 2] = [ES_3_0, GL_4_3];
/// The same two with the extensions that buffers need.
const OPENGL_WITH_FLOATS: [Driver; 2] = [
    ES_3_0.split_at(3).0,
    &[GL_4_3[0], GL_4_3[1], GL_4_3[2], ("MESA_EXTENSION_OVERRIDE", "+GL_ARB_color_buffer_float")],
];
const SWIFTSHADER: Driver = &[("VK_ICD_FILENAMES", "/usr/lib/chromium/vk_swiftshader_icd.json")];
const VALIDATED: Driver = &[
    ("WGPU_BACKEND", "vulkan"),
    ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
    ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"),
    ("VK_LOADER_DEBUG", "layer"),
];

fn render(project: &Project, scene: &Path, driver: Driver, more: &[&str]) -> Finished {
    let mut command = project.command(&["render", scene.to_str().unwrap(), "--size", "480x270"]);
    run(command.args(more).envs(driver.iter().copied()))
}

#[track_caller]
fn picture(project: &Project, scene: &Path, driver: Driver) -> RgbaImage {
    render(project, scene, driver, &["-o", "a.png", "--time", "1"]).succeeded();
    project.picture("a.png")
}

#[track_caller]
fn assert_opengl_matches(project: &Project, scene: &Path) -> RgbaImage {
    let expected = picture(project, scene, VULKAN);
    // The windmill's land is so deep that its shaders store depth, which leaves its long shores without antialiasing.
    let is_deep = ["scenes/windmill.ron", "fly-round.ron"].iter().any(|name| scene.ends_with(name));
    let allowed = if is_deep { 0.009 } else { 0.003 };
    for driver in if scene.ends_with("reef.ron") { OPENGL_WITH_FLOATS } else { OPENGL } {
        let apart = share_apart(&picture(project, scene, driver), &expected, 16);
        assert!(apart < allowed, "{} differs in {apart} of its pixels with {driver:?}", scene.display());
    }
    expected
}

#[test]
#[ignore = "slow, and needs Mesa's OpenGL"]
fn every_shipped_scene_looks_the_same_on_opengl() {
    let project = Project::new(&[]);
    shipped_scenes().into_iter().for_each(|scene| drop(assert_opengl_matches(&project, &scene)));
}

#[test]
#[ignore = "needs Mesa's OpenGL"]
fn opengl_tells_close_surfaces_apart_at_any_distance() {
    // The first needs its near plane moved up, and the second, with a speck at the lens, its depth stored by shaders.
    for speck in ["", "(shape: Sphere(radius: 0.0001), position: (0, 0.001, -0.01))"] {
        let sheet = |color: &str, ahead: f64| {
            let material = format!("material: Unlit(color: \"{color}\")");
            format!("(shape: Box(size: (9000, 9000, 1)), position: (0, 0, {}), {material})", -ahead)
        };
        let line = "(shape: Line(points: [(-900, 0, 0), (900, 0, 0)], color: \"blue\", width: 12), position: (0, -500, -4999.5))";
        let nodes = [&sheet("red", 5001.0), &sheet("lime", 5000.0), &sheet("yellow", 5002.0), line, speck].join(",");
        let camera = "camera: (position: (0, 0, 0), look_at: (0, 0, -1))";
        let project = Project::with_scene(&format!("Scene({camera}, nodes: [{nodes}])"));
        let picture = assert_opengl_matches(&project, Path::new("scene.ron"));
        assert_eq!([color_at(&picture, 240, 45), color_at(&picture, 240, 167)], [[0, 255, 0], [0, 0, 255]]);
    }
}

#[test]
#[ignore = "needs Mesa's OpenGL"]
fn glass_and_its_shadows_look_the_same_on_opengl() {
    let project = Project::with_scene(
        r#"Scene(camera: (position: (0, 3, 6)), sky: Gradient(light: 0.5), tone_mapping: AgX, nodes: [
        (light: Directional(shadows: true), rotation: (-50, 30, 0)), (light: Point(shadows: true), position: (-2, 3, 0)),
        (shape: Plane(size: (9, 9)), position: (0, -0.5, 0)), (shape: Cone(), position: (0.5, 0, -1.5), material: Unlit(color: (1, 0, 0, 0.5))),
        (shape: Sphere(), material: Pbr(transmission: 1, roughness: 0, color: "gold", dispersion: 1, iridescence: 1, clearcoat: 1)),
        (shape: Box(), position: (0.8, 0, 1.2), material: Pbr(transmission: 1, color: "cyan", two_sided: true))])"#,
    );
    assert_opengl_matches(&project, Path::new("scene.ron"));
}

#[test]
#[ignore = "needs Mesa's OpenGL"]
fn loops_are_watched_on_opengl() {
    // The left half ends its loops, and the right half steps by 0.
    let shader = "fn shade(in: Pixel) -> vec4f {
        let step = i32(in.uv.x < 0.5);
        var p = vec2i();
        while all(p < vec2(3000)) { p += step; }
        for (var i = 0u; i != 3000; i += u32(step)) {}
        for (var x = 0.0; x < 3000; x += f32(step)) {}
        return vec4f(0, f32(p.x == 3000), 0, 1);
    }";
    let project = Project::new(&[("scene.ron", "Scene(sky: Shader(path: \"a.wgsl\"))"), ("a.wgsl", shader)]);
    let picture = assert_opengl_matches(&project, Path::new("scene.ron"));
    assert_eq!([color_at(&picture, 80, 90), color_at(&picture, 240, 90)], [[0, 255, 0], [255, 0, 255]]);
}

#[test]
#[ignore = "needs Mesa's OpenGL"]
fn functions_that_glsl_lacks_give_the_right_numbers() {
    // Each column of pixels tries one of them.
    let pick = |of: &dyn Fn(u32) -> u32| {
        let values =
            [0, 1, 0x50, 0x00ff_f000, 0x8000_0000, 0xdead_beef, u32::MAX].map(|value| format!("{}u", of(value)));
        format!("array({})[u32(in.pixel.x) % 7]", values.join(", "))
    };
    let mut tests = Vec::new();
    for (ty, scalar) in [("u32", "u32"), ("vec3i", "i32")] {
        let unlike_sign = |bits: u32| if scalar == "i32" && bits >> 31 == 1 { !bits } else { bits };
        let results = [
            ("countOneBits", pick(&u32::count_ones)),
            ("countLeadingZeros", pick(&u32::leading_zeros)),
            ("countTrailingZeros", pick(&u32::trailing_zeros)),
            ("reverseBits", pick(&u32::reverse_bits)),
            ("firstTrailingBit", pick(&|bits| if bits == 0 { u32::MAX } else { bits.trailing_zeros() })),
            ("firstLeadingBit", pick(&|bits| 31_u32.wrapping_sub(unlike_sign(bits).leading_zeros()))),
        ];
        let given = format!("{ty}({scalar}({}))", pick(&|bits| bits));
        tests.extend(results.map(|(name, result)| format!("all({name}({given}) == {ty}({scalar}({result})))")));
    }
    let picks = "select(vec3(1, 2, 3), (select(vec3i(), vec3(0x7fffff01) + i32(zero), vec3(zero == 0))), vec3(zero, 1, 0) == vec3u())";
    tests.push(format!("all({picks} == vec3(0x7fffff01, 2, 0x7fffff01))"));
    tests.push("all(select(vec2(false), vec2(true), vec2(zero, 1) == vec2u()) == vec2(true, false))".to_owned());
    let counts: String = tests.iter().map(|test| format!("passed += u32({test});\n")).collect();
    let shader = format!(
        "fn shade(in: Pixel) -> vec4f {{ let zero = u32(material.zero); var passed = 0u; {counts} return vec4f(0, f32(passed == {}), 0, 1); }}",
        tests.len()
    );
    let project = Project::with_scene("Scene(sky: Shader(path: \"a.wgsl\", uniforms: {\"a\": 1, \"zero\": 0}))");
    project.write("a.wgsl", shader);
    let picture = assert_opengl_matches(&project, Path::new("scene.ron"));
    assert!(picture.pixels().all(|pixel| pixel.0 == [0, 255, 0, 255]));
}

#[test]
#[ignore = "needs Mesa's OpenGL"]
fn an_opengl_that_would_draw_wrongly_is_refused() {
    let project = Project::with_scene("Scene(nodes: [(shape: Box())])");
    for (driver, version) in [(GL_3_3, "3.3"), (GL_4_1, "4.1")] {
        let finished = render(&project, Path::new("scene.ron"), driver, &["-o", "a.png"]);
        let finished = finished.failed(1, &format!("cannot draw with OpenGL {version}"));
        assert!(finished.stderr.contains("MESA_GL_VERSION_OVERRIDE=3.0"), "{}", finished.stderr);
    }
}

#[test]
#[ignore = "needs Mesa's OpenGL"]
fn buffers_without_float_targets_are_an_error_that_names_the_way_out() {
    let project = Project::with_scene(r#"Scene(buffers: {"a": (size: (4, 4))})"#);
    let finished = render(&project, Path::new("scene.ron"), ES_3_0, &["-o", "a.png"]);
    assert!(finished.failed(1, "cannot draw 32-bit floats").stderr.contains("+GL_ARB_color_buffer_float"));
}

#[test]
#[ignore = "slow, and needs Vulkan's validation layers"]
fn every_shipped_scene_passes_vulkans_validation() {
    let project = Project::new(&[]);
    for scene in shipped_scenes() {
        // Later frames reuse what the first one made.
        let Finished { stdout, stderr, .. } =
            render(&project, &scene, VALIDATED, &["-o", "frames/%d.png", "--duration", "0.3", "--fps", "10"])
                .succeeded();
        assert!(stderr.contains("Inserted device layer \"VK_LAYER_KHRONOS_validation\""), "{stderr}");
        // naga gives arrays in functions a stride, which newer layers object to and drivers ignore.
        let is_complaint =
            |line: &&str| line.contains("Validation Error") && !line.contains("StandaloneSpirv-None-10684");
        let complaints = Vec::from_iter(stdout.lines().chain(stderr.lines()).filter(is_complaint));
        assert!(complaints.is_empty(), "{}: {complaints:#?}", scene.display());
    }
}

#[test]
#[ignore = "needs Vulkan's validation layers, and the SwiftShader of Debian's chromium"]
fn no_driver_but_mesa_is_sent_nagas_sample_mask() {
    let project = Project::with_scene("Scene(nodes: [(shape: Points(count: 50, pixels: 8))])");
    let complains = |driver: Driver| {
        let mut command = project.command(&["render", "scene.ron", "--size", "64x64", "-o", "a.png"]);
        let Finished { stdout, stderr, .. } = run(command.envs(VALIDATED.iter().chain(driver).copied())).succeeded();
        [stdout, stderr].concat().contains("VUID-SampleMask")
    };
    assert!(!complains(SWIFTSHADER));
    assert!(complains(VULKAN), "naga is mended, so every Vulkan driver can have sample masks");
}

#[test]
#[ignore = "needs the SwiftShader of Debian's chromium"]
fn lines_that_pass_the_camera_look_the_same_on_another_rasteriser() {
    let nodes = "(shape: Grid(size: (40, 40), spacing: 2, width: 3)), (shape: Box(size: (2, 2, 4)))";
    let project = Project::with_scene(&format!("Scene(camera: (position: (4, 4.5, 7)), nodes: [{nodes}])"));
    let [expected, found] = [VULKAN, SWIFTSHADER].map(|driver| picture(&project, Path::new("scene.ron"), driver));
    let apart = share_apart(&found, &expected, 48);
    assert!(apart < 0.002, "{apart}");
}
