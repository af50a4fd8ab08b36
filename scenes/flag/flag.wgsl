// A pinwheel of six blades on red.
fn surface(in: Fragment, base: Surface) -> Surface {
    let place = (in.uv - 0.5) * vec2f(3.0, 2.0);
    let sweep = sin(6.0 * atan2(place.y, place.x) + 5.0 * length(place));
    let blade = smoothstep(-0.1, 0.1, sweep) * (1.0 - smoothstep(0.7, 0.72, length(place)));
    var cloth = base;
    cloth.color = mix(vec4f(0.8, 0.06, 0.03, 1.0), vec4f(1.0), blade);
    cloth.roughness = 0.8;
    return cloth;
}
