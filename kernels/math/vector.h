#pragma once

#include "shared/geometry.h"

// Every function is inlined, so that a constant argument which selects a branch costs nothing at run time.
#define INLINE static inline __attribute__((always_inline))

#define PI M_PI_F

/// The largest relative error of one floating-point operation.
#define MACHINE_EPSILON 0x1p-24f

#define ONE_MINUS_EPSILON 0x1.fffffep-1f

// These take one instruction on a CPU, where fmin and fmax take three in order to handle NaN.
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

INLINE float3 unpack3(PackedFloat3 v) {
    return (float3)(v.x, v.y, v.z);
}

INLINE PackedFloat3 pack3(float3 v) {
    const PackedFloat3 packed = {v.x, v.y, v.z};
    return packed;
}

INLINE float square(float x) {
    return x * x;
}

INLINE float saturate(float x) {
    return clamp(x, 0.0f, 1.0f);
}

INLINE float safe_sqrt(float x) {
    return sqrt(fmax(x, 0.0f));
}

INLINE float max3(float3 v) {
    return fmax(v.x, fmax(v.y, v.z));
}

INLINE float mean3(float3 v) {
    return (v.x + v.y + v.z) * (1.0f / 3);
}

INLINE float luminance(float3 color) {
    return dot(color, (float3)(0.2126f, 0.7152f, 0.0722f));
}

/// Normalises `v`. It is cheaper than the built-in function, which guards against lengths whose square overflows.
INLINE float3 unit(float3 v) {
    return v * rsqrt(dot(v, v));
}

INLINE float3 unit_or(float3 v, float3 otherwise) {
    const float squared = dot(v, v);
    return squared > 1e-30f ? v * rsqrt(squared) : otherwise;
}

/// Mirrors `w` about the normal. Both `w` and the result point away from the surface.
INLINE float3 reflect(float3 w, float3 normal) {
    return 2 * dot(w, normal) * normal - w;
}

INLINE float component(float4 v, uint index) {
    return index == 0 ? v.x : index == 1 ? v.y : index == 2 ? v.z : v.w;
}

/// Defines a * b - c * d by Kahan's method. The result is within 1.5 ulp, and so it always has the right sign.
#define DEFINE_DIFFERENCE_OF_PRODUCTS(name, type, fma)    \
    INLINE type name(type a, type b, type c, type d) {    \
        const type product = c * d;                       \
        return fma(a, b, -product) + fma(-c, d, product); \
    }
DEFINE_DIFFERENCE_OF_PRODUCTS(difference_of_products, float, fma)

/// Stays accurate for vectors that are nearly parallel.
INLINE float3 exact_cross(float3 a, float3 b) {
    return (float3)(difference_of_products(a.y, b.z, a.z, b.y), difference_of_products(a.z, b.x, a.x, b.z),
                    difference_of_products(a.x, b.y, a.y, b.x));
}

INLINE float3 transform_vector(__global const float4* rows, float3 v) {
    return (float3)(dot(rows[0].xyz, v), dot(rows[1].xyz, v), dot(rows[2].xyz, v));
}

INLINE float3 transform_point(__global const float4* rows, float3 p) {
    return transform_vector(rows, p) + (float3)(rows[0].w, rows[1].w, rows[2].w);
}

/// `inverse` holds the rows of the inverse transform.
INLINE float3 transform_normal(__global const float4* inverse, float3 n) {
    return n.x * inverse[0].xyz + n.y * inverse[1].xyz + n.z * inverse[2].xyz;
}

/// Orthonormal axes, with z along a surface's normal.
typedef struct {
    float3 x, y, z;
} Frame;

/// Duff et al. 2017, "Building an orthonormal basis, revisited".
INLINE Frame frame_around(float3 z) {
    const float side = copysign(1.0f, z.z);
    const float a = -1 / (side + z.z);
    const float b = z.x * z.y * a;
    const Frame frame = {(float3)(1 + side * z.x * z.x * a, side * b, -side * z.x),
                         (float3)(b, side + z.y * z.y * a, -z.y), z};
    return frame;
}

INLINE float3 to_local(Frame frame, float3 v) {
    return (float3)(dot(v, frame.x), dot(v, frame.y), dot(v, frame.z));
}

INLINE float3 to_world(Frame frame, float3 v) {
    return v.x * frame.x + v.y * frame.y + v.z * frame.z;
}

/// The inverse of pack_direction. The result is not normalised.
INLINE float3 unpack_direction(uint packed) {
    const float2 p = (float2)((short)packed, (short)(packed >> 16)) * (1 / 32767.0f);
    const float z = 1 - fabs(p.x) - fabs(p.y);
    return (float3)(p - copysign((float2)(fmax(-z, 0.0f)), p), z);
}
