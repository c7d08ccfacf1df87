#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

/// The number types of OpenCL C, for values whose type only an experiment's file knows.
namespace rayscope::compare {

/// Holds every value of every scalar type exactly.
using Number = long double;

struct ScalarType {
    std::string_view name;
    std::string_view numpy_name;
    size_t bytes;
    bool is_integer;
    Number lowest, highest;
    cl_channel_type in_images;  ///< 0 if no image can hold it
    Number (*load)(const std::byte*);
    void (*store)(Number, std::byte*);

    bool can_hold(Number value) const;
};

/// Returns null if there is none.
const ScalarType* find_numpy_type(std::string_view numpy_name);

/// A scalar or a vector.
struct ElementType {
    const ScalarType* scalar = nullptr;
    size_t width = 1;

    /// A vector of three has the size and the alignment of a vector of four.
    size_t bytes() const { return scalar->bytes * (width == 3 ? 4 : width); }

    /// The offset of a number in an array of this type. The padding is not counted in `index`.
    size_t offset_of(size_t index) const { return index / width * bytes() + index % width * scalar->bytes; }

    std::string name() const;
    bool operator==(const ElementType&) const = default;
};

/// Takes a name such as "uint" or "float4".
std::optional<ElementType> find_type(std::string_view name);

}  // namespace rayscope::compare
