#pragma once

// The files of this folder are both C++ and OpenCL C. Records hold no float3, bool or size_t, whose sizes differ.

#ifdef __cplusplus
#define BEGIN_RECORDS         \
    namespace rayscope::gpu { \
    using uint = uint32_t;    \
    using ulong = uint64_t;   \
    using uint4 = glm::uvec4; \
    using float2 = glm::vec2; \
    using float3 = glm::vec3; \
    using float4 = glm::vec4;
#define END_RECORDS }
#define CHECK_SIZE(type, bytes) static_assert(sizeof(type) == (bytes))
#define SHARED_FUNCTION inline
#include <bit>
#include <cmath>
#include <core/math.hpp>

namespace rayscope::gpu {
using std::copysign, std::fabs, std::rint;

inline uint32_t as_uint(float value) {
    return std::bit_cast<uint32_t>(value);
}
}  // namespace rayscope::gpu
#else
#define SHARED_FUNCTION static inline
#define BEGIN_RECORDS
#define END_RECORDS
#define CHECK_SIZE(type, bytes) typedef char size_of_##type[sizeof(type) == (bytes) ? 1 : -1]
#endif

#define RECORD struct __attribute__((aligned(16)))

/// An index that refers to nothing.
#define NONE 0xFFFFFFFFu
