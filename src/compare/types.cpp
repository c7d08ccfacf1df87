#include "compare/types.hpp"

#include <glm/gtc/packing.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace rayscope::compare {
namespace {

template <class T>
T load_as(const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
void store_as(T value, std::byte* to) {
    std::memcpy(to, &value, sizeof value);
}

template <class T>
constexpr ScalarType scalar_type(std::string_view name, std::string_view numpy_name, cl_channel_type in_images = 0) {
    return {name,
            numpy_name,
            sizeof(T),
            std::is_integral_v<T>,
            std::numeric_limits<T>::lowest(),
            std::numeric_limits<T>::max(),
            in_images,
            [](const std::byte* from) -> Number { return load_as<T>(from); },
            [](Number value, std::byte* to) { store_as(static_cast<T>(value), to); }};
}

constexpr ScalarType scalar_types[] = {
    scalar_type<int8_t>("char", "|i1", CL_SNORM_INT8),
    scalar_type<uint8_t>("uchar", "|u1", CL_UNORM_INT8),
    scalar_type<int16_t>("short", "<i2", CL_SNORM_INT16),
    scalar_type<uint16_t>("ushort", "<u2", CL_UNORM_INT16),
    scalar_type<int32_t>("int", "<i4", CL_SIGNED_INT32),
    scalar_type<uint32_t>("uint", "<u4", CL_UNSIGNED_INT32),
    scalar_type<int64_t>("long", "<i8"),
    scalar_type<uint64_t>("ulong", "<u8"),
    {"half", "<f2", 2, false, -65504, 65504, CL_HALF_FLOAT,
     [](const std::byte* from) -> Number { return glm::unpackHalf1x16(load_as<uint16_t>(from)); },
     [](Number value, std::byte* to) { store_as(glm::packHalf1x16(static_cast<float>(value)), to); }},
    scalar_type<float>("float", "<f4", CL_FLOAT),
    scalar_type<double>("double", "<f8"),
};

}  // namespace

bool ScalarType::can_hold(Number value) const {
    if (!std::isfinite(value)) return !is_integer;
    return value >= lowest && value <= highest && (!is_integer || value == std::trunc(value));
}

const ScalarType* find_numpy_type(std::string_view numpy_name) {
    const auto* found =
        std::ranges::find(scalar_types, numpy_name == "|b1" ? "|u1" : numpy_name, &ScalarType::numpy_name);
    return found == std::end(scalar_types) ? nullptr : found;
}

std::string ElementType::name() const {
    return std::string(scalar->name) + (width > 1 ? std::to_string(width) : "");
}

std::optional<ElementType> find_type(std::string_view name) {
    for (const ScalarType& scalar : scalar_types) {
        for (const size_t width : {1, 2, 3, 4, 8, 16}) {
            if (const ElementType type{&scalar, width}; type.name() == name) return type;
        }
    }
    return std::nullopt;
}

}  // namespace rayscope::compare
