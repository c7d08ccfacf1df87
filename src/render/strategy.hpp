#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compute/device.hpp"
#include "core/names.hpp"

namespace rayscope {

enum class CameraRoute { constant, local, value };
enum class Pipeline { wavefront, megakernel };
enum class BvhLayout { mixed, full, compressed };
enum class Present { external_memory, gl_sharing, copy };

Names names_of(CameraRoute);
Names names_of(Pipeline);
Names names_of(BvhLayout);
Names names_of(Present);

/// How the work is fed and scheduled. It never changes the picture.
struct Strategy {
    CameraRoute camera = CameraRoute::constant;
    Pipeline pipeline = Pipeline::wavefront;
    BvhLayout bvh = BvhLayout::mixed;
    Present present = Present::external_memory;

    bool operator==(const Strategy&) const = default;
};

/// A row of the strategy table, which the command line, the overlay, the reports and the tests all read.
struct Axis {
    std::string_view name;
    std::string_view help;
    Names values;
    bool needs_window = false;
    size_t (*get)(const Strategy&) = nullptr;
    void (*set)(Strategy&, size_t value) = nullptr;

    std::string_view value_in(const Strategy& strategy) const { return values[get(strategy)]; }
};

std::span<const Axis> strategy_axes();

/// One AXIS=VALUE.
struct Choice {
    const Axis* axis = nullptr;
    size_t value = 0;
};

/// Throws a UsageError that lists what there is.
Choice parse_choice(std::string_view text);

/// The device's defaults, changed by `choices`.
Strategy strategy_for(const Device& device, std::span<const Choice> choices = {});

}  // namespace rayscope
