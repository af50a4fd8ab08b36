// What is seen behind everything.

#include "screen.wgsl"
#include "skies.wgsl"
#if DEVELOP
#include "tone.wgsl"
#endif
#if SHADE
#include "paint.wgsl"
#endif

fn sky_color(spot: Spot) -> vec3f {
#if FOG_BACKDROP
    // Fog reads the sky at half size.
    let pixel = 2.0 * spot.clip.xy;
#else
    let pixel = spot.clip.xy;
#endif
    var in = describe_pixel(pixel);
#if ORTHOGRAPHIC
    // Parallel rays would all see one colour, so the sky is seen as through a 45 degree lens.
    in.direction = normalize(offset_at(pixel, 1.2 * frame.pixel_size * frame.resolution.y));
#endif
    let way = in.direction;
    var light = frame.sky_horizon;
#if SHADE
    in.color = vec4f(light, 1.0);
    light = unless_cut_short(shade(in)).rgb;
#endif
#if GRADIENT || DAYLIGHT
    light = sky_radiance(way, 0.0);
#endif
#if DAYLIGHT && !FOG_BACKDROP
    light += sun_disc(way);
#endif
#if STUDIO
    // A pool of light on a backdrop, a little above the middle of the picture.
    let aside = in.uv - vec2f(0.5, 0.42);
    light = frame.sky_top * to_scene_space(vec3f(0.3 + 0.7 * exp(-4.0 * dot(aside, aside))));
#endif
#if PANORAMA
    let turned = turned_with_sky(way);
    if frame.sky_blur > 0.0 {
        light = textureSampleLevel(blurred_sky, source_sampler, turned, sqrt(frame.sky_blur) * (frame.sky_levels - 1.0)).rgb;
        light *= frame.panorama_range;
    } else {
        light = sky_radiance(turned, 0.7 / (frame.resolution.y * frame.resolution.y));
    }
#endif
    return light;
}

@fragment
fn sky_fragment(spot: Spot) -> @location(0) vec4f {
#if DEVELOP
    let light = developed(sky_color(spot));
#else
    let light = sky_color(spot);
#endif
    return vec4f(to_stored(dithered(light, spot.clip.xy, dither_for(light))), 1.0);
}
