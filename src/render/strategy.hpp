#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compute/device.hpp"
#include "core/names.hpp"

namespace rayscope {

enum class CameraRoute { constant, local, value, global };
enum class Upload { async, blocking };
enum class Pipeline { wavefront, megakernel };
enum class BvhLayout { mixed, full };
enum class Lanes { scalar, xyz, packet };
enum class Warps { vote, solo };
enum class Workgroup { of_32, of_128 };
enum class RegionWay { offset, aligned, mask, crop };
enum class Builder { host, device };
enum class Kernels { specialised, general };

Names names_of(CameraRoute);
Names names_of(Upload);
Names names_of(Pipeline);
Names names_of(BvhLayout);
Names names_of(Lanes);
Names names_of(Warps);
Names names_of(Workgroup);
Names names_of(RegionWay);
Names names_of(Builder);
Names names_of(Kernels);

inline size_t items_of(Workgroup group) {
    return group == Workgroup::of_32 ? 32 : 128;
}

/// How the work is fed and scheduled. It changes the picture only by rounding.
struct Strategy {
    CameraRoute camera = CameraRoute::constant;
    Upload upload = Upload::async;
    Pipeline pipeline = Pipeline::wavefront;
    BvhLayout bvh = BvhLayout::mixed;
    Lanes lanes = Lanes::scalar;
    Warps warps = Warps::solo;
    Workgroup workgroup = Workgroup::of_32;
    RegionWay region = RegionWay::crop;
    Builder builder = Builder::host;
    Kernels kernels = Kernels::specialised;

    bool operator==(const Strategy&) const = default;
};

/// An axis as users see it. A caller of the renderer may offer axes of its own beside those of the Strategy.
struct AxisDescription {
    std::string_view name;
    std::string_view help;
    Names values;
};

/// A row of the strategy table, which the command line, the overlay, the reports and the tests all read.
struct Axis : AxisDescription {
    size_t (*get)(const Strategy&) = nullptr;
    void (*set)(Strategy&, size_t value) = nullptr;

    /// Such an axis trades the time to the first picture for the speed of the frames, so `tune` leaves it alone.
    bool is_about_start_up = false;

    std::string_view value_in(const Strategy& strategy) const { return values[get(strategy)]; }
};

std::span<const Axis> strategy_axes();

/// One AXIS=VALUE.
struct Choice {
    const Axis* axis = nullptr;
    size_t value = 0;
};

/// Returns the AXIS of "AXIS=VALUE".
std::string_view axis_name_in(std::string_view text);

/// Returns the index of the VALUE in "AXIS=VALUE". Throws a UsageError that lists the axis's values.
size_t parse_axis_value(const AxisDescription& axis, std::string_view text);

/// Both throw a UsageError that lists what there is. That list ends with `other_axes`, the names of the caller's own.
const Axis& find_axis(std::string_view name, Names other_axes = {});
Choice parse_choice(std::string_view text, Names other_axes = {});

/// Says why the device cannot run this combination. It is empty if the device can.
std::string objection_to(const Strategy& strategy, const Device& device);

Strategy changed(Strategy strategy, std::span<const Choice> choices);

/// The device's defaults, changed by `choices`. Throws a UsageError if the device cannot run the result.
Strategy strategy_for(const Device& device, std::span<const Choice> choices = {});

/// The choices that turn `from` into `to`.
std::vector<Choice> differences(const Strategy& from, const Strategy& to);

/// Lists the choices as "axis=value ...".
std::string describe(std::span<const Choice> choices);

}  // namespace rayscope
