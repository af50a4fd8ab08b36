// Repeatable randomness, for `#include "noise.wgsl"`. Pass 2D points as `vec3f(p, 0)`.

// Scrambles three integers (pcg3d: Jarzynski and Olano, "Hash Functions for GPU Rendering", 2020).
fn scramble(seed: vec3u) -> vec3u {
    var v = seed * 1664525u + 1013904223u;
    v.x += v.y * v.z;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    v ^= v >> vec3u(16u);
    v.x += v.y * v.z;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    return v;
}

// Three numbers from 0 to 1, unrelated to those of any other point.
fn random3(p: vec3f) -> vec3f {
    // Both zeros must give the same bits.
    let bits = bitcast<vec3u>(p) * vec3u(p != vec3f());
    return vec3f(scramble(bits ^ (bits >> vec3u(16u))) >> vec3u(8u)) / 16777216.0;
}

// A number from 0 to 1, unrelated to that of any other point.
fn random(p: vec3f) -> f32 {
    return random3(p).x;
}

fn corner_slope(cell: vec3f, within: vec3f, corner: vec3f) -> f32 {
    return dot(random3(cell + corner) * 2.0 - 1.0, within - corner);
}

fn slopes_of_layer(cell: vec3f, within: vec3f, z: f32) -> vec4f {
    return vec4f(
        corner_slope(cell, within, vec3f(0.0, 0.0, z)),
        corner_slope(cell, within, vec3f(1.0, 0.0, z)),
        corner_slope(cell, within, vec3f(0.0, 1.0, z)),
        corner_slope(cell, within, vec3f(1.0, 1.0, z)),
    );
}

// Smooth gradient noise from -1 to 1, with features about 1 unit across.
fn noise(p: vec3f) -> f32 {
    let cell = floor(p);
    let within = p - cell;
    let ease = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    let square = mix(slopes_of_layer(cell, within, 0.0), slopes_of_layer(cell, within, 1.0), ease.z);
    let edge = mix(square.xy, square.zw, ease.y);
    return clamp(1.5 * mix(edge.x, edge.y, ease.x), -1.0, 1.0);
}

// Layers of noise, each twice as fine and half as strong as the last. From -1 to 1.
fn fbm(p: vec3f, octaves: i32) -> f32 {
    var sum = 0.0;
    var strength = 0.5;
    var point = p;
    for (var octave = 0; octave < min(octaves, 16); octave++) {
        sum += strength * noise(point);
        strength *= 0.5;
        point = point * 2.0 + 17.3;
    }
    return sum;
}

// What one corner of a lattice cube adds to `curl`: the curl of a random vector that fades with distance.
fn corner_swirl(corner: vec3f, slope: vec3f) -> vec3f {
    return cross(slope, random3(corner) * 1.2 - 0.6);
}

// A smooth random flow, about 1 long, with eddies about 1 unit across. It has no sources or sinks, so what it carries
// never bunches up (Bridson, Hourihan and Nordenstam, "Curl-Noise for Procedural Fluid Flow", 2007).
fn curl(p: vec3f) -> vec3f {
    let cell = floor(p);
    let within = p - cell;
    let far = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    let near = 1.0 - far;
    let rate = 30.0 * within * within * (1.0 - within) * (1.0 - within);
    return corner_swirl(cell, rate * vec3f(-near.y * near.z, -near.x * near.z, -near.x * near.y))
        + corner_swirl(cell + vec3f(1.0, 0.0, 0.0), rate * vec3f(near.y * near.z, -far.x * near.z, -far.x * near.y))
        + corner_swirl(cell + vec3f(0.0, 1.0, 0.0), rate * vec3f(-far.y * near.z, near.x * near.z, -near.x * far.y))
        + corner_swirl(cell + vec3f(1.0, 1.0, 0.0), rate * vec3f(far.y * near.z, far.x * near.z, -far.x * far.y))
        + corner_swirl(cell + vec3f(0.0, 0.0, 1.0), rate * vec3f(-near.y * far.z, -near.x * far.z, near.x * near.y))
        + corner_swirl(cell + vec3f(1.0, 0.0, 1.0), rate * vec3f(near.y * far.z, -far.x * far.z, far.x * near.y))
        + corner_swirl(cell + vec3f(0.0, 1.0, 1.0), rate * vec3f(-far.y * far.z, near.x * far.z, near.x * far.y))
        + corner_swirl(cell + vec3f(1.0, 1.0, 1.0), rate * vec3f(far.y * far.z, far.x * far.z, far.x * far.y));
}

// The distance to the nearest of scattered points, one in each unit cube.
fn cells(p: vec3f) -> f32 {
    var nearest = 2.0;
    for (var index = 0; index < 27; index++) {
        let cell = floor(p) + vec3f(vec3i(index % 3, index / 3 % 3, index / 9) - 1);
        nearest = min(nearest, distance(p, cell + random3(cell)));
    }
    return nearest;
}
