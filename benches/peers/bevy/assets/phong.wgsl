// The lighting model of benches/README.md, far cheaper than StandardMaterial.
#import bevy_pbr::{forward_io::VertexOutput, mesh_view_bindings::view}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> albedo: vec4<f32>;

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let n = normalize(in.world_normal);
    let l = normalize(vec3(1.0, 2.0, 3.0));
    let h = normalize(l + normalize(view.world_position - in.world_position.xyz));
    let direct = 0.7 * max(dot(n, l), 0.0);
    let specular = 0.16 * pow(max(dot(n, h), 0.0), 30.0);
    return vec4(albedo.rgb * (0.3 + direct) + direct * specular, 1.0);
}
