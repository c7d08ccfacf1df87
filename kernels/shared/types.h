#pragma once

// The files of this folder are compiled both as C++ and as OpenCL C, so that the host and the device share one
// definition of each record. A record holds no float3, bool or size_t, because their sizes differ between the two.

#ifdef __cplusplus
#include <bit>
#include <cmath>
#include <core/math.hpp>

#define BEGIN_RECORDS namespace rayscope::gpu {
#define END_RECORDS }
#define CHECK_SIZE(type, bytes) static_assert(sizeof(type) == (bytes))
#define SHARED_FUNCTION inline
#define GLOBAL

namespace rayscope::gpu {
using uchar = uint8_t;
using ushort = uint16_t;
using uint = uint32_t;
using ulong = uint64_t;
using uint4 = glm::uvec4;
using float2 = glm::vec2;
using float3 = glm::vec3;
using float4 = glm::vec4;
using PackedFloat3 = glm::vec3;
using std::copysign, std::fabs, std::popcount, std::rint;

inline uint32_t as_uint(float value) {
    return std::bit_cast<uint32_t>(value);
}
}  // namespace rayscope::gpu
#else
#define BEGIN_RECORDS
#define END_RECORDS
#define CHECK_SIZE(type, bytes) typedef char size_of_##type[sizeof(type) == (bytes) ? 1 : -1]
#define SHARED_FUNCTION static inline
#define GLOBAL __global

// The feature macros make operands of && and || constant on purpose.
#pragma clang diagnostic ignored "-Wconstant-logical-operand"

/// Three floats in 12 bytes. OpenCL's own float3 takes 16.
typedef struct {
    float x, y, z;
} PackedFloat3;
#endif

/// Records in buffers are aligned so that a GPU can load them 16 bytes at a time. A record that a kernel takes by value
/// must be a plain struct unless it has a float4: PoCL 3.1 ignores this attribute in the caller, but not in the kernel.
#define RECORD struct __attribute__((aligned(16)))

/// An index that refers to nothing.
#define NONE 0xFFFFFFFFu
