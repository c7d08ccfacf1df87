// Turns a layer of the film into 8-bit colour, by automatic exposure and tone mapping, or into a plain array.

#include "film/film.h"
#include "film/tone_maps.h"

/// The luminance that automatic exposure shows as white.
///
/// In the open air, that is the luminance of a typical white surface in the light, so that each surface shows its own
/// colour and the exposure does not depend on the view. The typical light takes over gradually if it is much dimmer
/// than ordinary shade, as it is indoors, or if lamps make it much brighter.
INLINE float white_point(const Display* display, float typical_light) {
    const float metered = (display->held_light > 0 ? display->held_light : typical_light) / TYPICAL_WHITE;
    if (!(display->open_air_light > 0)) return metered;
    const float shade_stops = -3, lamp_stops = 1;
    const float stops = native_log2(metered / display->open_air_light);
    const float dimmer = fmin(fmax(2 * (stops - shade_stops), stops), 0.0f);
    const float brighter = display->has_lamps ? fmax(fmin(2 * (stops - lamp_stops), stops), 0.0f) : 0;
    return display->open_air_light * native_exp2(dimmer + brighter);
}

/// Gives neighbouring numbers very different colours, and 0 black.
INLINE float3 color_of_id(float id) {
    const uint bits = hash((uint)id);
    return convert_float3((uint3)(bits, bits >> 8, bits >> 16) & 0xFF) / 255;
}

/// Returns sRGB-encoded colour with straight alpha.
INLINE float4 display_color(const Display* display, float4 value, __global const float* typical_light) {
    const float3 color = value.w > 0 ? value.xyz / value.w : (float3)(0);
    if (display->layer == LAYER_ALBEDO) return (float4)(encode_srgb(color), value.w);
    if (display->layer == LAYER_NORMAL || display->layer == LAYER_SURFACE_NORMAL)
        return (float4)(0.5f * color + 0.5f, value.w);
    if (display->layer == LAYER_DEPTH || display->layer == LAYER_Z)
        return (float4)(color / (color + *typical_light), value.w);
    if (display->layer == LAYER_POSITION || display->layer == LAYER_FLOW)
        return (float4)(0.5f + 0.5f * color / (1 + fabs(color)), value.w);
    if (display->layer == LAYER_UV) return (float4)(color - floor(color), value.w);
    if (display->layer == LAYER_INSTANCE || display->layer == LAYER_MATERIAL)
        return (float4)(color_of_id(color.x), value.w);
    if (display->layer == LAYER_COST) return (float4)(heat_color(value.x / HOTTEST_COST), 1);
    if (display->layer == LAYER_SAMPLES) return (float4)(heat_color(value.x), 1);
    const float exposure = display->exposure * (display->auto_exposure ? 1 / white_point(display, *typical_light) : 1);
    return (float4)(tone_map(exposure * color, display->tone_map), value.w);
}

/// `pixels` has the same bounds as the film, and a plane for each view.
__kernel void show_in_buffer(FILM_PARAMETERS, const Display display, __global const float* typical_light,
                             __global uchar4* pixels) {
    const Film film = FILM_FROM_PARAMETERS;
    const uint2 pixel = launched_pixel(display.shift_x, display.shift_y);
    if (!is_in_rect(display.region, pixel)) return;
    const uint view = get_global_id(2);
    pixels[film_index(film_layer.bounds, view, pixel)] =
        convert_uchar4_sat(display_color(&display, film_value(&film, pixel), typical_light + view) * 255 + 0.5f);
}

/// Writes the first `channels` values of each pixel without gaps, as floats or as integers.
__kernel void pack_values(FILM_PARAMETERS, const uint channels, const uint is_integer, __global uint* packed) {
    const Film film = FILM_FROM_PARAMETERS;
    const uint2 pixel = launched_pixel(0, 0);
    if (!is_in_rect(film_layer.bounds, pixel)) return;
    const float4 value = film_value(&film, pixel);
    packed += channels * film_index(film_layer.bounds, get_global_id(2), pixel);
    for (uint i = 0; i < channels; ++i) packed[i] = is_integer ? (uint)value.x : as_uint(component(value, i));
}

#ifdef __IMAGE_SUPPORT__
__kernel void show_in_image(FILM_PARAMETERS, const Display display, __global const float* typical_light,
                            __write_only image2d_t image) {
    const Film film = FILM_FROM_PARAMETERS;
    const uint2 pixel = launched_pixel(display.shift_x, display.shift_y);
    if (!is_in_rect(display.region, pixel)) return;
    write_imagef(image, convert_int2(pixel), display_color(&display, film_value(&film, pixel), typical_light));
}
#endif
