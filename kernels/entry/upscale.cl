// Doubles the resolution of the denoised picture.
//
// Each sample falls into one of the four fine pixels of its own pixel, and `fine_features` adds them up there. A fine
// pixel that has samples takes its texture from them, and its illumination from the pixels around it that show the same
// surface. Its ratio to the plainly enlarged picture is its *detail*. Detail hardly depends on the light, so it can be
// averaged over many frames without leaving ghosts.
//
// The fine images have twice the film's width and height, except for the result.

#include "denoiser/warp.h"
#include "shared/frame.h"

/// The most samples that a fine pixel's history holds.
#define MAX_DETAIL_AGE 4.0f

/// The plainly enlarged picture counts as this many samples.
#define PRIOR_SAMPLES 0.25f

/// This is added to each albedo, because even black surfaces reflect a little.
#define ALBEDO_OFFSET 0.08f

/// In powers of two.
#define DEPTH_TOLERANCE 0.1f

/// This is added to both sides of a ratio, to keep it tame in channels that are nearly black.
INLINE float4 ratio_offset(float4 enlarged) {
    return (float4)((float3)(0.2f * mean3(enlarged.xyz) + 1e-20f), 1);
}

/// The detail that a fine pixel's own samples show. `own` holds their means.
INLINE float4 measure_detail(NetworkFrame frame, __global const FilmFeatures* film_features,
                             __global const float4* filtered_picture, int2 pixel, FilmFeatures own, float4 enlarged) {
    const int2 size = (int2)(frame.width, frame.height);
    const float share = 1.0f / frame.film_samples;
    float3 light = 0, albedo = 0, plain = 0;
    float contrast = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        const int2 near = clamp(pixel / 2 + (int2)(i % 2, i / 2) * (pixel % 2 * 2 - 1), (int2)(0), size - 1);
        const FilmFeatures sum = film_features[index_of(size, near)];
        const float4 step = share * sum.normal_depth - own.normal_depth;
        const float bilinear = (i % 2 ? 0.25f : 0.75f) * (i / 2 ? 0.25f : 0.75f);
        const float weight = bilinear / square(1 + 20 * dot(step.xyz, step.xyz) + fmin(square(15 * step.w), 1e3f));
        const float3 radiance = filtered_picture[index_of(padded(frame.width, frame.height), near)].xyz;
        plain += bilinear * radiance;
        const float3 change =
            fabs(share * sum.color_root.xyz - own.color_root.xyz) / (own.color_root.xyz + ALBEDO_OFFSET) +
            fabs(share * sum.emission_gloss.xyz - own.emission_gloss.xyz) / (enlarged.xyz + 1e-20f);
        contrast += bilinear - weight + bilinear * mean3(change);
        light += weight * (radiance - share * sum.emission_gloss.xyz);
        albedo += weight * (share * sum.color_root.xyz + ALBEDO_OFFSET);
    }
    const float3 radiance = (own.color_root.xyz + ALBEDO_OFFSET) * (light / albedo) + own.emission_gloss.xyz;
    const float4 shaded = (float4)(own.color_root.w > 0 ? fmax(radiance, 0.0f) : (float3)(0), own.color_root.w);
    // Comparing with `plain` cancels the noise that anti-aliasing has taken out of the enlarged picture. But with few
    // samples, `plain` is mostly this very sample, so on an edge or a texture it would cancel the detail too.
    const float4 base = (float4)(mix(plain, enlarged.xyz, share * saturate(8 * contrast)), enlarged.w),
                 offset = ratio_offset(enlarged);
    return fmin((shaded + offset) / (base + offset), 4.0f);
}

/// Whether any of the 2 x 2 pixels around a point of the previous film had a surface at this depth.
INLINE bool was_in_view(NetworkFrame frame, __global const ModulatedLight* previous_history, float2 position,
                        float depth) {
    const int2 size = padded(frame.previous_width, frame.previous_height), corner = convert_int2(floor(position));
    float lowest = INFINITY, highest = -INFINITY;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        const float seen = previous_history[clamped_index(size, corner + (int2)(i % 2, i / 2))].modulation_depth.w;
        lowest = fmin(lowest, seen);
        highest = fmax(highest, seen);
    }
    return depth > lowest - DEPTH_TOLERANCE && depth < highest + DEPTH_TOLERANCE;
}

/// The launch has one work-item for each fine pixel. It writes a film of one sample, whose size is `shown`.
__kernel void upscale(const NetworkFrame frame, const Rect shown, const uint has_details,
                      __global const FilmFeatures* restrict film_features, __global const float4* restrict flows,
                      __global const FilmFeatures* restrict fine_features, __global const uint* restrict fine_counts,
                      __global const uint* restrict dropped, __global const float* restrict reflectances,
                      __global const ModulatedLight* restrict previous_history,
                      __global const float4* restrict filtered_picture, __global const float4* restrict denoised,
                      __global const float4* restrict previous_details,
                      __global const float* restrict previous_detail_ages, __global float4* restrict details,
                      __global float* restrict detail_ages, __global float4* restrict upscaled_sums,
                      __global uint* restrict upscaled_dropped, __global float* restrict upscaled_reflectances) {
    const int2 pixel = own_pixel(), size = (int2)(frame.width, frame.height);
    if (any(pixel >= 2 * size)) return;
    const int coarse = index_of(size, pixel / 2), fine = 4 * coarse + pixel.y % 2 * 2 + pixel.x % 2;
    const float4 enlarged = sample_picture(denoised, size, 0.5f * convert_float2(pixel) - 0.25f);

    float4 detail = 1;
    float age = 0;
    const int2 previous_size = 2 * (int2)(frame.previous_width, frame.previous_height);
    const float2 before = convert_float2(previous_size);
    const float2 position = ((convert_float2(pixel) + 0.5f) / convert_float2(2 * size) + flows[coarse].xy) * before;
    const float depth = film_features[coarse].normal_depth.w / frame.film_samples + flows[coarse].z;
    if (has_details && all(position > 0) && all(position < before) &&
        was_in_view(frame, previous_history, 0.5f * position - 0.5f, depth)) {
        detail = sample_picture(previous_details, previous_size, position - 0.5f);
        age = previous_detail_ages[clamped_index(previous_size, convert_int2(position))];
    }

    float4 sum = age * detail;
    if (fine_counts[fine] > 0) {
        const float count = fine_counts[fine];
        const FilmFeatures own = fine_features[fine];
        const FilmFeatures mean = {own.color_root / count, own.emission_gloss / count, own.normal_depth / count};
        sum += count * measure_detail(frame, film_features, filtered_picture, pixel, mean, enlarged);
        age += count;
    }
    details[index_of(2 * size, pixel)] = age > 0 ? sum / age : (float4)(1);
    detail_ages[index_of(2 * size, pixel)] = fmin(age, MAX_DETAIL_AGE);

    if (pixel.x >= shown.width || pixel.y >= shown.height) return;
    const float4 change = (sum - age) / (age + PRIOR_SAMPLES) * (enlarged + ratio_offset(enlarged));
    // Away from a silhouette, the alpha stays exactly 0 or 1.
    const float alpha = enlarged.w > 0 && enlarged.w < 1 ? saturate(enlarged.w + change.w) : enlarged.w;
    const int index = pixel.y * shown.width + pixel.x;
    upscaled_sums[index] = (float4)(fmax(enlarged.xyz + change.xyz, 0.0f), alpha);
    upscaled_dropped[index] = dropped[coarse] & PIXEL_IS_BACKGROUND;
    upscaled_reflectances[index] = reflectances[coarse];
}
