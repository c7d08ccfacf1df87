// The denoiser's stages after reproject.cl. Each has one work-item a pixel.

#include "stages/history.h"

/// Light that differs by this many standard deviations gets 1/e of the weight.
#define LIGHT_TOLERANCE 2.0f
#define NORMAL_SHARPNESS 32.0f

INLINE int2 own_pixel(void) {
    return (int2)(get_global_id(0), get_global_id(1));
}

/// One level of the edge-avoiding a-trous wavelet transform (Dammertz et al. 2010). Two pixels give each other the same
/// weight, from both their variances, so that a bright sample is spread and not lost.
__kernel void smooth_light(const Shot shot, const int stride, __global const Guide* restrict guides,
                           __global const float4* restrict rough, __global float4* restrict smoothed) {
    const int2 pixel = own_pixel();
    if (!shows(&shot, pixel)) return;
    const Guide guide = guides[place_of(&shot, pixel)];
    const float4 own = rough[place_of(&shot, pixel)];
    const float3 point = point_at(&shot, pixel, guide.depth), normal = unit(unpack_direction(guide.normal));
    const float3 off_plane =
        unit(unpack_direction(guide.face_normal)) / (pixel_width(&shot, guide.depth) * (1.5f + 0.25f * stride));

    float4 sum = own;
    float total = 1;
#pragma unroll
    for (int i = 0; i < 9; ++i) {
        const int2 way = (int2)(i % 3 - 1, i / 3 - 1), other_pixel = pixel + stride * way;
        if (i == 4 || !shows(&shot, other_pixel)) continue;
        const Guide other = guides[place_of(&shot, other_pixel)];
        const float4 light = rough[place_of(&shot, other_pixel)];
        const float unlikeness =
            square(dot(point_at(&shot, other_pixel, other.depth) - point, off_plane)) +
            NORMAL_SHARPNESS * (1 - dot(normal, unit(unpack_direction(other.normal)))) +
            fabs(luminance(light.xyz - own.xyz)) * native_rsqrt(light.w + own.w + 1e-30f) * (1 / LIGHT_TOLERANCE);
        if (kind_of(other) != kind_of(guide) || !(unlikeness < 20)) continue;
        const float weight = (i % 2 ? 0.5f : 0.25f) * native_exp(-unlikeness);
        sum += weight * (float4)(light.xyz, weight * light.w);
        total += weight;
    }
    smoothed[place_of(&shot, pixel)] = (float4)(sum.xyz, sum.w / total) / total;
}

INLINE float catmull_rom(float distance) {
    return distance < 1 ? (1.5f * distance - 2.5f) * square(distance) + 1
                        : ((2.5f - 0.5f * distance) * distance - 4) * distance + 2;
}

INLINE int2 nearest_in(const Shot* shot, int2 pixel) {
    return clamp(pixel, (int2)(0), (int2)(shot->width, shot->height) - 1);
}

/// A cubic, as bilinear lookups would blur the picture a little more with each step.
INLINE float4 picture_at(const Shot* shot, __global const float4* picture, float2 place) {
    const int2 corner = convert_int2(floor(place)) - 1;
    float4 sum = 0;
#pragma unroll
    for (int i = 0; i < 16; ++i) {
        const int2 pixel = corner + (int2)(i % 4, i / 4);
        const float2 distance = fabs(convert_float2(pixel) - place);
        sum += catmull_rom(distance.x) * catmull_rom(distance.y) * picture[place_of(shot, nearest_in(shot, pixel))];
    }
    return sum;
}

/// Gives the light its colours back, and blends that with the picture before, which smooths edges. In motion that
/// picture is kept within what the pixel's neighbours show now (Karis 2014, "High-quality temporal supersampling").
__kernel void anti_alias(const DenoiserStep step, __global const Guide* restrict guides,
                         __global const float2* restrict motions, __global const float4* restrict colors,
                         __global const float4* restrict light, __global const float4* restrict old_picture,
                         __global float4* restrict picture) {
    const int2 pixel = own_pixel();
    if (!shows(&step.now, pixel)) return;
    const uint own_place = place_of(&step.now, pixel);
    const float4 own = colors[own_place] * (float4)(light[own_place].xyz, 1);
    // Later steps count for more, as they were smoothed less.
    const float own_share = 2.0f / (step.picture_age + 2);
    if (step.steps_at_rest > 0) {
        picture[own_place] = mix(old_picture[own_place], own, own_share);
        return;
    }

    float4 least = own, most = own;
    uint front = own_place;  // an edge moves with the nearer surface
#pragma unroll
    for (int i = 0; i < 9; ++i) {
        const uint place = place_of(&step.now, nearest_in(&step.now, pixel + (int2)(i % 3 - 1, i / 3 - 1)));
        const float4 value = colors[place] * (float4)(light[place].xyz, 1);
        least = fmin(least, value);
        most = fmax(most, value);
        if (guides[place].depth < guides[front].depth) front = place;
    }
    const float2 place = place_before(&step, pixel, motions[front]);
    picture[own_place] = own;
    if (!all(isfinite(place)) || !shows(&step.before, convert_int2_sat(floor(place + 0.5f)))) return;
    picture[own_place] = mix(clamp(picture_at(&step.before, old_picture, place), least, most), own, own_share);
}

/// Sums like the film's, of which `film_share` is the film's own.
__kernel void stand_in_for_film(const Shot shot, const uint samples, const float film_share,
                                __global const float4* restrict picture, __global const float4* restrict sums,
                                __global const uint* restrict dropped, __global float4* restrict shown) {
    if (!shows(&shot, own_pixel())) return;
    const uint place = place_of(&shot, own_pixel());
    const float4 filtered = picture[place] * kept_samples(samples, dropped[place]);
    shown[place] = film_share < 1 ? mix(filtered, sums[place], film_share) : sums[place];
}
