// What every shader knows about the moment being drawn. Mirrors `FrameUniform` in src/render/store/frame_uniform.rs.

const PI = 3.14159265358979;

struct Frame {
    camera_position: vec3f,
    time: f32,
    camera_right: vec3f,
    exposure: f32,
    camera_up: vec3f,
    sky_light: f32,
    camera_forward: vec3f,
    sky_levels: f32,
    // Towards the first directional light.
    sun_direction: vec3f,
    haze: f32,
    sun_color: vec3f,
    sky_blur: f32,
    sun_specular: vec3f,
    bloom_threshold: f32,
    ambient: vec3f,
    bloom_strength: f32,
    fog_color: vec3f,
    fog_start: f32,
    sky_top: vec3f,
    fog_density: f32,
    sky_horizon: vec3f,
    occlusion_strength: f32,
    sky_bottom: vec3f,
    // If 0, the radius depends on the distance from the camera.
    occlusion_radius: f32,
    // While a reflection is drawn: its product with (offset, 1) is the height above the mirror.
    mirror_plane: vec4f,
    // The size of the whole picture, even when it is drawn in tiles.
    resolution: vec2f,
    tile_origin: vec2f,
    // Stored depth is (x * distance + y) / w, with 1 nearest.
    depth_terms: vec2f,
    // The cosine and sine of the panorama's turn.
    sky_turn: vec2f,
    tile_size: vec2f,
    // In world units if orthographic, or else at a distance of 1.
    pixel_size: f32,
    // What light is multiplied by while it waits in half floats to be tone-mapped.
    stored_share: f32,
    // From the world's origin to the one that positions are measured from while drawing.
    origin: vec3f,
    // Unlike `time`, this never steps back.
    scene_time: f32,
    // What a panorama's texture was divided by, to fit in half floats.
    panorama_range: f32,
    // How far ahead the plane in focus is, and the scale of a pass's blur. See lens.wgsl.
    sharp_distance: f32,
    lens_blur: f32,
    audio_level: f32,
#if AUDIO_BANDS
    // The sound's power below 512 frequencies from 0 to 24 kHz, whose square roots are evenly spaced.
    audio_power: array<vec4f, 128>,
#endif
}

@group(0) @binding(0) var<uniform> frame: Frame;

#if AUDIO_BANDS
fn audio_power_below(hz: f32) -> f32 {
    let place = 511.0 * sqrt(saturate(hz / 24000.0));
    let below = min(u32(place), 510u);
    let above = below + 1u;
    let start = frame.audio_power[below / 4u][below % 4u];
    return start + (frame.audio_power[above / 4u][above % 4u] - start) * (place - f32(below));
}

// The root mean square of the sound between two frequencies.
fn audio_band(low_hz: f32, high_hz: f32) -> f32 {
    return sqrt(max(audio_power_below(high_hz) - audio_power_below(low_hz), 0.0));
}
#endif

// Positions are passed about as offsets from the camera, which keeps them precise far from the origin.
fn offset_at(pixel: vec2f, ahead: f32) -> vec3f {
    let across = (pixel + frame.tile_origin - 0.5 * frame.resolution) * frame.pixel_size;
    let sideways = across.x * frame.camera_right - across.y * frame.camera_up;
#if ORTHOGRAPHIC
    return sideways + frame.camera_forward * ahead;
#else
    return (sideways + frame.camera_forward) * ahead;
#endif
}

// The way that the camera looks through a pixel.
fn ray_at(pixel: vec2f) -> vec3f {
#if ORTHOGRAPHIC
    return frame.camera_forward;
#else
    return normalize(offset_at(pixel, 1.0));
#endif
}

// A direction in the panorama's own space.
fn turned_with_sky(way: vec3f) -> vec3f {
    let turn = frame.sky_turn;
    return vec3f(turn.x * way.x - turn.y * way.z, way.y, turn.y * way.x + turn.x * way.z);
}

fn distance_ahead(stored_depth: f32) -> f32 {
#if ORTHOGRAPHIC
    return (stored_depth - frame.depth_terms.y) / frame.depth_terms.x;
#else
    return frame.depth_terms.y / max(stored_depth - frame.depth_terms.x, 1e-24);
#endif
}

fn pixel_size_at(ahead: f32) -> f32 {
#if ORTHOGRAPHIC
    return frame.pixel_size;
#else
    return frame.pixel_size * ahead;
#endif
}

// Where this tile starts in the copy that glass reads, whose blurred levels must line up with the whole picture's.
fn tile_in_blur_grid() -> vec2f {
    let side = exp2(ceil(log2(max(frame.resolution.y, 16.0) - 0.5))) / 4.0;
    return round(frame.tile_origin - side * floor((frame.tile_origin + 0.5) / side));
}

// A texel of ambient occlusion holds the openness, and then the first three bytes of its surface's distance ahead.
fn occlusion_texel(openness: f32, ahead: f32) -> vec4f {
    return vec4f(openness, vec3f((vec3u(bitcast<u32>(ahead)) >> vec3u(24u, 16u, 8u)) & vec3u(255u)) / 255.0);
}

fn ahead_in_occlusion(texel: vec4f) -> f32 {
    return bitcast<f32>(u32(dot(round(texel.gba * 255.0), vec3f(65536.0, 256.0, 1.0))) << 8u);
}

// Light too bright for half floats is dimmed to fit, and so keeps its hue.
const BRIGHTEST_STORED = 6e4;

fn within_half_floats(light: vec3f) -> vec3f {
    let finite = min(light, vec3f(1e30));
    return finite * (BRIGHTEST_STORED / max(max(finite.r, finite.g), max(finite.b, BRIGHTEST_STORED)));
}

// The scene's light as the texture that is being drawn holds it.
fn to_stored(light: vec3f) -> vec3f {
#if HALF_FLOAT && DEVELOP
    return within_half_floats(light);
#endif
#if HALF_FLOAT && !DEVELOP
    return within_half_floats(light * frame.stored_share);
#endif
#if ENCODED
    return to_display(saturate(light));
#endif
#if !HALF_FLOAT && !ENCODED
    return light;
#endif
}

// Adds a pattern of 4 by 16 pixels that spans `levels` of an 8-bit picture, so that rounding leaves no bands. `light` is
// as the finished picture stores it.
fn dithered(light: vec3f, pixel: vec2f, levels: f32) -> vec3f {
#if HALF_FLOAT
    return light;
#else
    let noise = (fract(dot(pixel + frame.tile_origin, vec2f(0.75, 0.5625))) - 0.5) * (levels / 255.0);
#if DISPLAY
    return light + noise;
#else
    // Close to the slope of `to_linear`.
    let root = sqrt(max(light, vec3f()));
    return light + noise * max(root * (1.4 + 0.87 * root), vec3f(1.0 / 12.92));
#endif
#endif
}

// The levels to dither by: none unless the light changes from this pixel to the next.
fn dither_for(light: vec3f) -> f32 {
    let brightness = dot(light, vec3f(0.3, 0.5, 0.2));
    return select(0.0, 0.85, fwidth(brightness) > 2e-6 * brightness);
}

// Linear light as the sRGB numbers that a screen is sent.
fn to_display(linear: vec3f) -> vec3f {
    return select(1.055 * pow(max(linear, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055, 12.92 * linear, linear <= vec3f(0.0031308));
}

// sRGB numbers from 0 to 1, as a colour picker shows them, as linear light.
fn to_linear(display: vec3f) -> vec3f {
    return select(pow((max(display, vec3f()) + 0.055) / 1.055, vec3f(2.4)), display / 12.92, display <= vec3f(0.04045));
}

// Linear light in the scene's `color_space`.
fn to_scene_space(linear: vec3f) -> vec3f {
#if DISPLAY
    return to_display(linear);
#else
    return linear;
#endif
}
