// How it looks. This runs for every pixel of the ball, and pinwheel lights what it returns.
fn surface(in: Fragment, base: Surface) -> Surface {
    // `in.uv` runs from 0 to 1 across the shape, and `frame.time` is the scene's clock.
    let turns = in.uv.y * material.count + in.uv.x * 3.0 - frame.time * 0.5;
    let stripe = smoothstep(-0.1, 0.1, sin(radians(360.0) * turns));

    var striped = base;
    striped.color = mix(base.color, material.ink, stripe);
    striped.roughness = 0.35;
    return striped;
}
