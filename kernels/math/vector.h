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

// These define a * b - c * d for floats or for vectors of `width`. The result is accurate even where the products
// nearly cancel, and never has the wrong sign.
#if HAS_FMA

/// Kahan's method, which is within 1.5 ulp.
#define DEFINE_DIFFERENCE_OF_PRODUCTS(name, width, fma)                                        \
    INLINE float##width name(float##width a, float##width b, float##width c, float##width d) { \
        const float##width product = c * d;                                                    \
        return fma(a, b, -product) + fma(-c, d, product);                                      \
    }

#else

// The built-in function would be emulated with dozens of instructions.
#undef fma
#define fma(a, b, c) ((a) * (b) + (c))

/// The factors are split into halves of 12 bits, whose products are exact and give the rounding error of the whole
/// product (Dekker 1971, "A floating-point technique for extending the available precision").
#define DEFINE_DIFFERENCE_OF_PRODUCTS(name, width, fma)                                                   \
    INLINE float##width name##_error(float##width a, float##width b, float##width product) {              \
        const float##width a_high = as_float##width(as_uint##width(a) & 0xFFFFF000u), a_low = a - a_high; \
        const float##width b_high = as_float##width(as_uint##width(b) & 0xFFFFF000u), b_low = b - b_high; \
        return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;               \
    }                                                                                                     \
    INLINE float##width name(float##width a, float##width b, float##width c, float##width d) {            \
        const float##width first = a * b, second = c * d;                                                 \
        return (first - second) + (name##_error(a, b, first) - name##_error(c, d, second));               \
    }

#endif

DEFINE_DIFFERENCE_OF_PRODUCTS(difference_of_products, , fma)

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

/// The reciprocal of 0 is kept finite, so that a slab test never multiplies 0 by infinity.
#define SAFE_INVERSE(direction) (1 / copysign(fmax(fabs(direction), 1e-20f), direction))
