// From a mesh's vertices to the screen, or to a shadow map.

// The camera or a light. Mirrors `ViewpointUniform` in src/render/visibility/viewpoint.rs.
struct Viewpoint {
    clip_from_offset: mat4x4f,
    eye: vec3f,
    // Stored depth is (x * distance + y) / w.
    depth_terms: vec2f,
    // Where the texture being drawn starts in the tile. See src/render/passes/background.rs.
    corner: vec2f,
}

@group(0) @binding(1) var<uniform> viewpoint: Viewpoint;

// Stored depths are tiny in perspective, so tint maps raise them by this, to suit half floats.
const TINT_DEPTH_GAIN = 16384.0;

// What `displace` changes, in the mesh's own space.
struct Vertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
    // These two are in world space, and only for reading.
    world_position: vec3f,
    node_position: vec3f,
#if VERTEX_INDEX
    // Its number in the mesh, or among the points. Only for reading.
    index: u32,
#endif
#if VERTEX_SIZE
    // Multiplies a point's width.
    size: f32,
#endif
}

struct Attributes {
#if POINTS || CRISP_CUTOUT || STROKE && BLEND || MARKED || VERTEX_INDEX
    @builtin(vertex_index) index: u32,
#endif
#if !POINTS
    @location(0) position: vec3f,
#endif
#if NORMALS
    @location(1) normal: vec3f,
#endif
#if UVS && !POINTS
    @location(2) uv: vec2f,
#endif
#if SECOND_UVS
    @location(3) second_uv: vec2f,
#endif
#if VERTEX_COLORS && !POINTS
    @location(4) color: vec4f,
#endif
    // The instance's matrix, by rows.
    @location(5) row_x: vec4f,
    @location(6) row_y: vec4f,
    @location(7) row_z: vec4f,
#if INSTANCE_COLORS
    @location(8) instance_color: vec4f,
#endif
#if FADE
    // The instance's opacity and family.
    @location(14) fade: vec4f,
#endif
#if SKIN
    @location(9) joints: vec4u,
    @location(10) weights: vec4f,
#endif
#if TANGENTS
    @location(11) tangent: vec4f,
#endif
#if STROKE && BLEND
    // The far ends of the segments before and after this one. `w` is 0 where there is none.
    @location(12) before: vec4f,
    @location(13) after: vec4f,
#endif
}

#if SKIN
// The rows of every joint's matrix, 512 joints to a line. Mirrors src/render/store/joints.rs.
@group(0) @binding(2) var joint_rows: texture_2d<f32>;

fn joint_matrix(joint: u32) -> mat3x4f {
    let at = vec2u(3u * (joint % 512u), joint / 512u);
    let row_y = textureLoad(joint_rows, at + vec2u(1u, 0u), 0);
    return mat3x4f(textureLoad(joint_rows, at, 0), row_y, textureLoad(joint_rows, at + vec2u(2u, 0u), 0));
}
#endif

// The rows of the matrix from the mesh to the world.
fn placing(in: Attributes) -> mat3x4f {
#if SKIN
    // For a skinned mesh, the first number of the instance's matrix is replaced by the index of its first joint.
    let joints = in.joints + u32(in.row_x.x);
    return joint_matrix(joints.x) * in.weights.x + joint_matrix(joints.y) * in.weights.y
        + joint_matrix(joints.z) * in.weights.z + joint_matrix(joints.w) * in.weights.w;
#else
    return mat3x4f(in.row_x, in.row_y, in.row_z);
#endif
}

// Each varying costs time for every triangle, so the position is rebuilt from depth. `Pbr` is passed it, as its pixels
// cost more than its triangles.
struct Varyings {
    @builtin(position) @invariant clip: vec4f,
#if NORMALS && !STROKE
    @location(0) normal: vec3f,
#endif
#if UVS && !POINTS || DISPLACE && !POINTS
    @location(1) uv: vec2f,
#endif
#if SECOND_UVS
    @location(2) second_uv: vec2f,
#endif
#if VERTEX_COLORS || INSTANCE_COLORS || DISPLACE
#if POINTS
    @location(3) @interpolate(flat, either) color: vec4f,
#else
    @location(3) color: vec4f,
#endif
#endif
#if LOCAL_POSITION
    @location(4) local_position: vec3f,
    @location(5) @interpolate(flat, either) node_position: vec3f,
#endif
#if DEPTH_ONLY && CUSTOM
    @location(6) position: vec3f,
#endif
#if TANGENTS && !MARKED
    @location(10) tangent: vec4f,
#endif
#if MARKED
    // How far through the dashes the segment starts, how fast it goes through them, and the pixels along it that show.
    @location(10) @interpolate(flat, either) marks: vec4f,
#endif
#if TRANSMISSION
    // How thick the mesh is here, in its own units, and the length of one of those in the world.
    @location(11) solid: vec2f,
#endif
#if TINT || PBR
    @location(12) offset: vec3f,
#endif
#if FADE
    @location(13) @interpolate(flat, either) fade: vec2f,
#endif
#if STROKE
    // Both ends of the segment, in pixels.
    @location(7) @interpolate(flat, either) ends: vec4f,
#endif
#if POINTS
    // The sprite's centre in the target, the radius that it should have, and its softness. A software driver would be
    // slow to read any of that from a uniform for each pixel.
    @location(7) @interpolate(flat, either) sprite: vec4f,
#endif
#if STROKE && BLEND
    // As `before` and `after`, in pixels, or `NO_NEIGHBOR`.
    @location(8) @interpolate(flat, either) neighbors: vec4f,
#endif
#if CRISP_CUTOUT
    // Shifts the dithering, so that cut-outs behind each other do not all cover the same samples.
    @location(9) @interpolate(flat, either) dither_shift: f32,
#endif
}

fn clip_at(offset: vec3f) -> vec4f {
    return viewpoint.clip_from_offset * vec4f(offset, 1.0);
}

fn pixel_at(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * frame.tile_size;
}

// A normal through the inverse transpose of the matrix with these rows.
fn turned_normal(rows: mat3x3f, normal: vec3f) -> vec3f {
    let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    let volume = dot(rows[0], cofactors[0]);
    return (normal * cofactors) / select(volume, 1.0, volume == 0.0);
}

#if STROKE
fn stroke_radius() -> f32 {
    return max(paint.placement.x * frame.resolution.y / 720.0, 1.0) / 2.0;
}

// A stroke is lifted by twice its width, so that a line drawn on a surface shows.
fn stroke_lift(ahead: f32) -> f32 {
    return pixel_size_at(ahead) * stroke_radius() * 4.0;
}

// One end of a segment, pulled back to just in front of the camera if it lies behind.
fn visible_end(end: vec4f, other: vec4f) -> vec4f {
    let nearest = 1e-4 * abs(other.w - end.w);
    if other.w <= nearest || end.w > 0.02 * other.w {
        return end;
    }
    let ahead = mix(end, other, max((nearest - end.w) / (other.w - end.w), 0.0));
    // It can then be millions of pixels out, where its width would be lost to rounding, so it is pulled a little further.
    let room = 16.0 * ahead.w + vec4f(ahead.xy, -ahead.xy);
    let other_room = 16.0 * other.w + vec4f(other.xy, -other.xy);
    let shares = select(vec4f(), room / (room - other_room), min(-room, other_room) > vec4f());
    return mix(ahead, other, min(max(max(shares.x, shares.y), max(shares.z, shares.w)), 0.02));
}

fn widen_stroke(out: ptr<function, Varyings>, other_end: vec4f, side: f32) {
    let own = visible_end((*out).clip, other_end);
    let other = visible_end(other_end, (*out).clip);
    let span = pixel_at(other) - pixel_at(own);
    let along = span / max(length(span), 1e-6);
    // The segment is extended for a round end, which closes the joint.
    let spread = vec2f(along.y, -along.x) * side - along;
    let shift = spread * stroke_radius() * vec2f(2.0, -2.0) / frame.tile_size * own.w;
    let lift = clip_at(-frame.camera_forward * stroke_lift(own.w)) - clip_at(vec3f());
    let depth = (own.z + lift.z) / (own.w + lift.w);
    (*out).clip = vec4f(own.xy + shift, select(own.z, depth * own.w, own.z <= own.w && depth <= 1.0), own.w);
    (*out).ends = vec4f(pixel_at(own), pixel_at(other));
}

fn is_outside_round_end(in: Varyings) -> bool {
    let span = in.ends.zw - in.ends.xy;
    let share = dot(in.clip.xy - in.ends.xy, span) / max(dot(span, span), 1e-6);
    let end = select(in.ends.xy, in.ends.zw, share > 0.5);
    return (share < 0.0 || share > 1.0) && distance(in.clip.xy, end) > stroke_radius() + 0.25;
}
#endif

#if STROKE && BLEND
const NO_NEIGHBOR = 1e9;

fn neighbor_pixel(far_end: vec4f, joint: vec4f, is_there: bool) -> vec2f {
    return select(vec2f(NO_NEIGHBOR), pixel_at(visible_end(far_end, joint)), is_there && joint.w > 0.0);
}

fn pixels_from_segment(pixel: vec2f, start: vec2f, end: vec2f) -> f32 {
    let span = end - start;
    return length(pixel - start - span * saturate(dot(pixel - start, span) / max(dot(span, span), 1e-12)));
}

// Segments overlap at a joint, and a see-through line must be blended once. So each pixel is left to the nearest, and of
// two that are as near, to the earlier.
fn belongs_to_neighbor(in: Varyings) -> bool {
    const TIE = 2e-3;
    let own = pixels_from_segment(in.clip.xy, in.ends.xy, in.ends.zw);
    let before = pixels_from_segment(in.clip.xy, in.neighbors.xy, in.ends.xy);
    let after = pixels_from_segment(in.clip.xy, in.ends.zw, in.neighbors.zw);
    return (in.neighbors.x != NO_NEIGHBOR && before <= own + TIE) || (in.neighbors.z != NO_NEIGHBOR && after + TIE < own);
}
#endif

#if MARKED
const UNCUT = 1e9;

// The pixels that a line covers, from its length split among the axes and the squares of their lengths in pixels.
fn pixels_covered(lengths: vec3f, squares: vec3f) -> f32 {
    return sqrt(dot(lengths, vec3f(1.0)) * dot(lengths, squares));
}

// The squares of the lengths in pixels of the mesh's axes, at the middle of the line.
fn squared_axis_pixels(rows: mat3x3f, origin: vec3f, scale: f32) -> vec3f {
    let middle = origin + paint.ball.xyz * rows;
    let ahead = max(dot(middle, frame.camera_forward), 0.5 * max(length(middle), paint.ball.w * scale));
    let across = rows * frame.camera_right / pixel_size_at(ahead);
    let upward = rows * frame.camera_up / pixel_size_at(ahead);
    return across * across + upward * upward;
}

// Makes an arrowhead of a quad that is one. For any other, it works out where the dashes and the heads leave gaps.
fn mark_stroke(out: ptr<function, Varyings>, in: Attributes, rows: mat3x3f, origin: vec3f) {
    let is_head = in.tangent.w < 0.0;
    let is_start = (in.index & 2u) == 0u;
    let start = clip_at(origin + select(in.normal, in.position, is_start || is_head) * rows);
    let end = clip_at(origin + select(in.position, in.normal, is_start || is_head) * rows);
    let ends = vec4f(pixel_at(visible_end(start, end)), pixel_at(visible_end(end, start)));
    let pixels = max(distance(ends.xy, ends.zw), 1e-6);
    let stride = in.position - in.normal;
    let columns = transpose(rows);
    let scale = max(length(columns[0]), max(length(columns[1]), length(columns[2])));
    // The rest of the line is taken to lie as this segment does, unless that points nearly at the camera.
    let rate = max(pixels / length(stride), 0.5 * scale / pixel_size_at(max(0.5 * (start.w + end.w), 1e-20)));
    let before = rate * dot(in.tangent.xyz, vec3f(1.0));
    let after = rate * max(in.tangent.w, 0.0);
    let unit = frame.resolution.y / 720.0;
    let room = 0.8 * (before + pixels + after) / max(paint.marks.z + paint.marks.w, 1.0);
    let head = min((3.5 * paint.placement.x + 7.0) * unit, room);

    if is_head {
        let back = (ends.zw - ends.xy) / pixels;
        let corner = back + vec2f(back.y, -back.x) * 0.42 * in.uv.x;
        let pixel = ends.xy + select(vec2f(), corner * head * -in.tangent.w, is_start);
        (*out).clip = vec4f((pixel / frame.tile_size - 0.5) * vec2f(2.0, -2.0) * (*out).clip.w, (*out).clip.zw);
        // These ends lie beyond the head, so no part of it is rounded off.
        (*out).ends = vec4f(ends.xy - 2.0 * back, ends.xy + (head + 2.0) * back);
        (*out).marks = vec4f(0.0, 0.0, -UNCUT, UNCUT);
#if BLEND
        (*out).neighbors = vec4f(NO_NEIGHBOR);
#endif
        return;
    }
    var overlap = 1.0;
#if BLEND
    overlap = 0.0;
#endif
    let heads = paint.marks.zw * head;
    let shown = vec2f(
        select(-UNCUT, heads.x - before - overlap, heads.x > 0.0),
        select(UNCUT, pixels - heads.y + after + overlap, heads.y > 0.0),
    );
    let squares = squared_axis_pixels(rows, origin, scale);
    let passed = pixels_covered(in.tangent.xyz, squares);
    let covered = pixels_covered(in.tangent.xyz + stride * stride / length(stride), squares) - passed;
    // A long segment keeps exact pixels. The short ones of a curve must each end where the next starts.
    let is_exact = before == 0.0 || pixels > 3.0 * (paint.marks.x + paint.marks.y) * unit;
    (*out).ends = ends;
    (*out).marks = vec4f(passed / unit, select(covered / pixels, 1.0, is_exact) / unit, shown);
}

fn is_in_gap(in: Varyings) -> bool {
    let span = in.ends.zw - in.ends.xy;
    let along = dot(in.clip.xy - in.ends.xy, span) / max(length(span), 1e-6);
    let period = max(paint.marks.x + paint.marks.y, 1e-6);
    let is_between_dashes = fract((in.marks.x + in.marks.y * along) / period) * period > paint.marks.x;
    return along < in.marks.z || along > in.marks.w || (is_between_dashes && paint.marks.y > 0.0);
}
#endif

#if POINTS
// A position and a colour in each texel. Mirrors `Point` in src/geometry/cloud.rs.
@group(0) @binding(2) var cloud_points: texture_2d<f32>;

#if SOFT_POINTS
const LEAST_SPRITE_RADIUS = 1.0;
#else
// A circle of this radius always holds the centre of a pixel.
const LEAST_SPRITE_RADIUS = 0.71;
#endif

fn cloud_point(index: u32) -> vec4f {
    // The width is a power of two.
    let width = textureDimensions(cloud_points).x;
    return textureLoad(cloud_points, vec2u(index & (width - 1u), index >> u32(round(log2(f32(width))))), 0);
}

fn point_color(packed: f32) -> vec4f {
    let bits = bitcast<u32>(packed);
    let levels = vec3u(((bits >> 31u) << 7u) | ((bits >> 16u) & 127u), (bits >> 8u) & 255u, bits & 255u);
    let alpha = f32(((bits >> 23u) & 255u) - 1u) / 253.0;
#if DISPLAY
    return vec4f(vec3f(levels) / 255.0, alpha);
#else
    return vec4f(to_linear(vec3f(levels) / 255.0), alpha);
#endif
}

// Puts a corner of a triangle around the sprite at `offset`, whose width is multiplied by `scale`.
fn spread_sprite(out: ptr<function, Varyings>, offset: vec3f, rows: mat3x3f, scale: f32, corner: u32) {
    let columns = transpose(rows);
    let size = paint.placement.y * max(length(columns[0]), max(length(columns[1]), length(columns[2])));
    let pixel_size = pixel_size_at(max((*out).clip.w, 1e-20));
    let on_screen = paint.placement.x * frame.resolution.y / 1440.0;
    let wanted = min(scale * max(0.5 * size / pixel_size, on_screen), 1e5);
    let radius = select(0.0, max(wanted, LEAST_SPRITE_RADIUS), scale > 0.0);
    // It is lifted as a ball or a stroke would be, so that a point on a surface shows.
    let lift = max(radius, 4.0 * max(on_screen, LEAST_SPRITE_RADIUS));
#if ORTHOGRAPHIC
    let lifted = clip_at(offset - frame.camera_forward * lift * pixel_size);
#else
    let lifted = clip_at(offset * max(1.0 - lift * frame.pixel_size, 0.5));
#endif
    let center = select((*out).clip, lifted, lifted.z <= lifted.w);
    let way = select(vec2f(1.7321 * (2.0 * f32(corner) - 1.0), 1.0), vec2f(0.0, -2.0), corner == 2u);
    (*out).clip = center + vec4f(way * radius * vec2f(2.0, -2.0) / frame.tile_size * center.w, 0.0, 0.0);
    (*out).sprite = vec4f(pixel_at(center) - viewpoint.corner, wanted, paint.marks.x);
}
#endif

fn read_vertex(in: Attributes, rows: mat3x3f, origin: vec3f) -> Vertex {
    var point: Vertex;
#if POINTS
    let stored = cloud_point(in.index / 3u);
    point.position = stored.xyz;
#else
    point.position = in.position;
#endif
    point.node_position = vec3f(in.row_x.w, in.row_y.w, in.row_z.w) + frame.origin;
    point.world_position = point.position * rows + origin + frame.origin;
#if NORMALS
    point.normal = in.normal;
#endif
#if UVS && !POINTS
    point.uv = in.uv;
#endif
#if INSTANCE_COLORS
    point.color = in.instance_color;
#else
    point.color = paint.color;
#endif
#if POINTS && VERTEX_COLORS
    point.color *= point_color(stored.w);
#endif
#if VERTEX_INDEX && POINTS
    point.index = in.index / 3u;
#endif
#if VERTEX_INDEX && !POINTS
    point.index = in.index;
#endif
#if VERTEX_SIZE
    point.size = 1.0;
#endif
#if VERTEX_COLORS && !POINTS
    // A text's panel and the coloured parts of a formula keep their own colours, and fade in step with the letters.
    // `as_own` in src/geometry/text/lettering.rs marks them by their red.
    if in.color.r <= -1.0 {
        point.color = vec4f(to_scene_space(vec3f(-1.0 - in.color.r, in.color.gb)), min(in.color.a * point.color.a, 1.0));
        return point;
    }
    point.color *= vec4f(to_scene_space(in.color.rgb), in.color.a);
#endif
    return point;
}

#if FADE
// Families are lifted by different shares of their depth, so that one can fade into another in the same place.
fn fade_lift(fade: vec2f) -> f32 {
    return 1e-5 * f32(u32(fade.y) % 4u);
}
#endif

@vertex
fn mesh_vertex(in: Attributes) -> Varyings {
    let placed = placing(in);
    let rows = mat3x3f(placed[0].xyz, placed[1].xyz, placed[2].xyz);
    let origin = vec3f(placed[0].w, placed[1].w, placed[2].w);
    let given = read_vertex(in, rows, origin);
#if DISPLACE
    let point = displace(given);
#else
    let point = given;
#endif

    var out: Varyings;
#if LABEL && !OVERLAY
    let columns = transpose(rows);
    let sized = point.position * vec3f(length(columns[0]), length(columns[1]), length(columns[1]));
    out.clip = clip_at(origin - viewpoint.eye + mat3x3f(frame.camera_right, frame.camera_up, -frame.camera_forward) * sized);
#else
    out.clip = clip_at(origin - viewpoint.eye + point.position * rows);
#endif
#if STROKE
    widen_stroke(&out, clip_at(origin - viewpoint.eye + in.normal * rows), in.uv.x);
#endif
#if STROKE && BLEND
    // The first two vertices of each four are at the segment's start.
    let is_start = (in.index & 2u) == 0u;
    let start = clip_at(origin - viewpoint.eye + select(in.normal, in.position, is_start) * rows);
    let end = clip_at(origin - viewpoint.eye + select(in.position, in.normal, is_start) * rows);
    out.ends = select(out.ends.zwxy, out.ends, is_start);
    out.neighbors = vec4f(
        neighbor_pixel(clip_at(origin - viewpoint.eye + in.before.xyz * rows), start, in.before.w > 0.0),
        neighbor_pixel(clip_at(origin - viewpoint.eye + in.after.xyz * rows), end, in.after.w > 0.0),
    );
#endif
#if MARKED
    mark_stroke(&out, in, rows, origin - viewpoint.eye);
#endif
#if CRISP_CUTOUT
    out.dither_shift = fract(f32(in.index % 4096u) * 0.618034 + dot(given.node_position, vec3f(3.7549, 5.5698, 7.3247)));
#endif

#if NORMALS && !STROKE
    out.normal = turned_normal(rows, point.normal);
#endif
#if TRANSMISSION
    let inward = point.normal * inverseSqrt(max(dot(point.normal, point.normal), 1e-36));
    out.solid = vec2f(1.0 / max(length(inward / max(paint.solid, vec3f(1e-15))), 1e-15), length(inward * rows));
#endif
#if TINT || PBR
    out.offset = origin - viewpoint.eye + point.position * rows;
#endif
#if TANGENTS && !MARKED
    // A mirrored node has the opposite handedness.
    out.tangent = vec4f(in.tangent.xyz * rows, in.tangent.w * sign(dot(rows[0], cross(rows[1], rows[2]))));
#endif
#if POINTS && VERTEX_SIZE
    spread_sprite(&out, origin - viewpoint.eye + point.position * rows, rows, point.size, in.index % 3u);
#endif
#if POINTS && !VERTEX_SIZE
    spread_sprite(&out, origin - viewpoint.eye + point.position * rows, rows, 1.0, in.index % 3u);
#endif
#if FADE
    out.fade = in.fade.xy;
    out.clip.z += out.clip.z * fade_lift(out.fade);
#endif
#if FADE && EXACT_DEPTH
    out.clip.z += 0.03 * out.clip.w * fade_lift(out.fade);
#endif
#if UVS && !POINTS || DISPLACE && !POINTS
    out.uv = point.uv;
#endif
#if SECOND_UVS
    out.second_uv = in.second_uv;
#endif
#if VERTEX_COLORS || INSTANCE_COLORS || DISPLACE
    out.color = point.color;
#endif
#if LOCAL_POSITION
    out.local_position = point.position;
    out.node_position = given.node_position;
#endif
#if DEPTH_ONLY && CUSTOM
    out.position = origin + point.position * rows + frame.origin;
#endif
    return out;
}
