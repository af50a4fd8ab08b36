// The picture of the nearest faded surfaces. Mirrors src/render/visibility/fades.rs.

struct NearestFade {
    level: f32,
    // 0 where there is no faded surface.
    family: f32,
    depth: f32,
}

// An opacity and a family, as numbers that half floats hold exactly.
fn fade_marks(fade: vec2f) -> vec2f {
    return vec2f(min(floor(fade.x * 1024.0), 1023.0) / 1024.0, f32(u32(fade.y) % 2039u + 1u));
}

// The logarithm of the depth is split between two half floats.
fn fade_texel(fade: vec2f, depth: f32) -> vec4f {
    let steps = -16.0 * log2(clamp(depth, 1e-30, 1.0));
    return vec4f(fade_marks(fade), floor(steps), fract(steps));
}

fn nearest_fade(fades: texture_2d<f32>, pixel: vec2f) -> NearestFade {
    let texel = textureLoad(fades, vec2u(clamp(pixel, vec2f(), vec2f(textureDimensions(fades) - 1u))), 0);
    return NearestFade(texel.x, texel.y, select(0.0, exp2((texel.z + texel.w) / -16.0), texel.y > 0.0));
}

#if BEHIND_FADES
@group(3) @binding(2) var nearest_fades: texture_2d<f32>;

// The share of a surface's opacity that is left behind the nearest faded one. That one is drawn over it later.
// Within a family, it hides as much as it would if their common opacity were 1.
fn share_behind(fade: vec2f, depth: f32, pixel: vec2f) -> f32 {
    let nearest = nearest_fade(nearest_fades, pixel);
    let own = fade_marks(fade);
    let share = saturate((own.x - nearest.level) / (max(own.x, 1e-4) * (1.0 - nearest.level)));
    return select(0.0, select(1.0, share, fade.x < 1.0 && own.y == nearest.family), depth < nearest.depth);
}

fn share_behind_fades(fade: vec2f, clip: vec4f) -> f32 {
#if BLEND && !REFRACT
    // The rest of it is drawn later, where the depth test lets it.
    return share_behind(fade, (clip.z + 0.3 * fwidth(clip.z)) * 1.0001, clip.xy);
#else
    // It writes depth, so no sample of it is drawn twice. It may therefore be drawn in all pixels that the nearest
    // surface covers in part, which antialiasing needs.
    let depth = (clip.z - fwidth(clip.z)) * 0.9999;
    let own = share_behind(fade, depth, clip.xy);
    let around = vec4f(
        share_behind(fade, depth, clip.xy + vec2f(1.0, 1.0)),
        share_behind(fade, depth, clip.xy + vec2f(1.0, -1.0)),
        share_behind(fade, depth, clip.xy + vec2f(-1.0, 1.0)),
        share_behind(fade, depth, clip.xy + vec2f(-1.0, -1.0)),
    );
    let most = max(own, max(max(around.x, around.y), max(around.z, around.w)));
    // At an edge, one share must serve the samples on both sides.
    return select(step(0.5, most), own, all(around > vec4f()) && own > 0.0);
#endif
}
#endif
