#pragma once

#include <bit>
#include <cstring>

namespace rayscope::import {

static_assert(std::endian::native == std::endian::little);

/// A little-endian value at any alignment.
template <class Value>
Value read_as(const char* bytes) {
    Value value;
    std::memcpy(&value, bytes, sizeof(Value));
    return value;
}

}  // namespace rayscope::import
