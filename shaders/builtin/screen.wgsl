// Code shared by the passes that cover a whole texture. Mirrors `Inputs` in src/render/passes/screen.rs.

#include "frame.wgsl"

@group(2) @binding(0) var source_texture: texture_2d<f32>;
@group(2) @binding(1) var source_sampler: sampler;
@group(2) @binding(2) var glow_texture: texture_2d<f32>;
@group(2) @binding(3) var depth_texture: texture_2d<f32>;
@group(2) @binding(4) var blurred_sky: texture_cube<f32>;

struct Spot {
    @builtin(position) clip: vec4f,
    // Across the texture being drawn, from its top left corner.
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) instance: u32,
}

// What a sky's or a pass's `shade` is told about a pixel.
struct Pixel {
    uv: vec2f,
    pixel: vec2f,
    direction: vec3f,
    color: vec4f,
    depth: f32,
}

// One triangle that covers everything, at the far end of the depth range.
@vertex
fn screen_vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> Spot {
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return Spot(vec4f((uv - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0), uv, instance);
}

fn describe_pixel(in_tile: vec2f) -> Pixel {
    let pixel = in_tile + frame.tile_origin;
    return Pixel(pixel / frame.resolution, pixel, ray_at(in_tile), vec4f(), 0.0);
}

fn source_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(source_texture, source_sampler, uv, 0.0);
}

// 0 where nothing was drawn.
fn stored_depth_at(pixel: vec2f) -> f32 {
    let last = vec2f(textureDimensions(depth_texture) - 1u);
    return textureLoad(depth_texture, vec2u(clamp(pixel, vec2f(), last)), 0).r;
}

// Textures hold colours multiplied by their alpha.
fn with_straight_alpha(color: vec4f) -> vec4f {
    return vec4f(color.rgb / max(color.a, 1e-4), color.a);
}

// A flat colour beside a gradient can be taken for part of it. With this little dithering, one that lies on a level stays
// there, though drivers are up to a fifth of a level out when they encode sRGB.
const CAUTIOUS_DITHER = 0.6;

// Whether the source is a gradient here. Half floats hide a slow one from the next pixel, so this looks farther, and
// takes a large difference for an edge. The reach is `DITHER_REACH` in src/render/tiling.rs.
fn is_source_changing(pixel: vec2f, own: vec4f) -> bool {
    let one = textureLoad(source_texture, vec2u(min(pixel + vec2f(12.0, 4.0), frame.tile_size - 1.0)), 0);
    let other = textureLoad(source_texture, vec2u(clamp(pixel + vec2f(-4.0, 12.0), vec2f(), frame.tile_size - 1.0)), 0);
    let gaps = vec2f(distance(one.rgb, own.rgb), distance(other.rgb, own.rgb));
    return any((gaps > vec2f()) & (gaps < vec2f(0.3 * length(own.rgb))));
}
