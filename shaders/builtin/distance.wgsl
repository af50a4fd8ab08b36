// Signed distances to shapes at the origin, negative inside, for `#include "distance.wgsl"`.

fn circle_distance(p: vec2f, radius: f32) -> f32 {
    return length(p) - radius;
}

fn rectangle_distance(p: vec2f, size: vec2f) -> f32 {
    let beyond = abs(p) - size / 2.0;
    return length(max(beyond, vec2f())) + min(max(beyond.x, beyond.y), 0.0);
}

fn sphere_distance(p: vec3f, radius: f32) -> f32 {
    return length(p) - radius;
}

fn box_distance(p: vec3f, size: vec3f) -> f32 {
    let beyond = abs(p) - size / 2.0;
    return length(max(beyond, vec3f())) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
}

// A ring lying flat in XZ.
fn torus_distance(p: vec3f, radius: f32, tube_radius: f32) -> f32 {
    return length(vec2f(length(p.xz) - radius, p.y)) - tube_radius;
}

fn segment_distance(p: vec3f, start: vec3f, end: vec3f) -> f32 {
    let span = end - start;
    return distance(p, start + span * saturate(dot(p - start, span) / max(dot(span, span), 1e-20)));
}

// Two shapes as one, melted together where they are within `blend` of each other.
fn smooth_union(a: f32, b: f32, blend: f32) -> f32 {
    let overlap = max(blend - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / (4.0 * max(blend, 1e-20));
}

// 1 inside and 0 outside, with an edge one pixel wide. Not for use in `displace`.
fn fill(signed_distance: f32) -> f32 {
    return saturate(0.5 - signed_distance / max(fwidth(signed_distance), 1e-20));
}
