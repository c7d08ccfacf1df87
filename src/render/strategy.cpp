#include "render/strategy.hpp"

#include "core/error.hpp"

namespace rayscope {
namespace {

template <auto Member>
Axis axis(std::string_view name, std::string_view help, bool is_about_start_up = false) {
    using Value = std::remove_cvref_t<decltype(Strategy().*Member)>;
    return {{name, help, names_of(Value{})},
            [](const Strategy& strategy) { return static_cast<size_t>(strategy.*Member); },
            [](Strategy& strategy, size_t value) { strategy.*Member = static_cast<Value>(value); },
            is_about_start_up};
}

}  // namespace

Names names_of(CameraRoute) {
    static constexpr std::string_view names[] = {"constant", "local", "value", "global"};
    return names;
}

Names names_of(Upload) {
    static constexpr std::string_view names[] = {"async", "blocking"};
    return names;
}

Names names_of(Pipeline) {
    static constexpr std::string_view names[] = {"wavefront", "megakernel"};
    return names;
}

Names names_of(BvhLayout) {
    static constexpr std::string_view names[] = {"mixed", "full"};
    return names;
}

Names names_of(Lanes) {
    static constexpr std::string_view names[] = {"scalar", "xyz", "packet"};
    return names;
}

Names names_of(Warps) {
    static constexpr std::string_view names[] = {"vote", "solo"};
    return names;
}

Names names_of(Workgroup) {
    static constexpr std::string_view names[] = {"32", "128"};
    return names;
}

Names names_of(RegionWay) {
    static constexpr std::string_view names[] = {"offset", "aligned", "mask", "crop"};
    return names;
}

Names names_of(Builder) {
    static constexpr std::string_view names[] = {"host", "device"};
    return names;
}

Names names_of(Kernels) {
    static constexpr std::string_view names[] = {"specialised", "general"};
    return names;
}

std::span<const Axis> strategy_axes() {
    static const Axis axes[] = {
        axis<&Strategy::camera>("camera",
                                "How the camera reaches the kernel: in a __constant buffer, copied into "
                                "local memory, as a by-value argument, or in a __global buffer."),
        axis<&Strategy::upload>("upload", "Whether the host waits until the camera has been written to the device."),
        axis<&Strategy::pipeline>("pipeline",
                                  "Whether shading and tracing are separate kernels with queues between them, or one "
                                  "kernel follows each path."),
        axis<&Strategy::bvh>(
            "bvh", "Whether bounce and shadow rays read the BVH's boxes as bytes, or as floats as camera rays do."),
        axis<&Strategy::lanes>(
            "lanes",
            "How a CPU's vectors are used to test boxes: not at all, for one ray's x, y and z, or for a "
            "packet of camera rays and the four children of a node."),
        axis<&Strategy::warps>(
            "warps", "Whether the work-items of a warp vote to share rays among themselves, or each takes its own."),
        axis<&Strategy::workgroup>("workgroup", "The number of work-items in a work-group."),
        axis<&Strategy::region>("region",
                                "How a rectangle is rendered: by a global work offset, by one that is rounded down, "
                                "by masking the whole image, or into its own small buffer."),
        axis<&Strategy::builder>(
            "builder", "Whether the host builds the BVH, or the device builds one much sooner that is slower to trace.",
            true),
        axis<&Strategy::kernels>(
            "kernels", "Whether the kernels are compiled for this scene's features alone, or once for all scenes.",
            true),
    };
    return axes;
}

std::string_view axis_name_in(std::string_view text) {
    return text.substr(0, text.find('='));
}

size_t parse_axis_value(const AxisDescription& axis, std::string_view text) {
    const size_t equals = text.find('=');
    const auto value = equals == text.npos ? std::nullopt : find_name(axis.values, text.substr(equals + 1));
    if (!value) throw UsageError("\"{}\": write {}=VALUE, where VALUE is {}", text, axis.name, list_names(axis.values));
    return *value;
}

const Axis& find_axis(std::string_view name, Names other_axes) {
    std::vector<std::string_view> names;
    for (const Axis& axis : strategy_axes()) {
        if (axis.name == name) return axis;
        names.push_back(axis.name);
    }
    names.insert(names.end(), other_axes.begin(), other_axes.end());
    throw UsageError("there is no axis \"{}\"; choose {}", name, list_names(names));
}

Choice parse_choice(std::string_view text, Names other_axes) {
    const Axis& axis = find_axis(axis_name_in(text), other_axes);
    return {&axis, parse_axis_value(axis, text)};
}

std::string objection_to(const Strategy& strategy, const Device& device) {
    if (strategy.camera == CameraRoute::value && strategy.upload == Upload::blocking) {
        return "camera=value writes no buffer, so it cannot be combined with upload=blocking";
    }
    if (strategy.lanes != Lanes::scalar && !device.is_cpu) {
        return fmt::format("lanes={} is for a CPU's vectors, and {} is not a CPU", name_of(strategy.lanes),
                           device.name);
    }
    if (strategy.warps == Warps::vote && !device.has_ptx() && !device.has_sub_groups()) {
        return fmt::format("warps=vote needs PTX or sub-groups, and {} has neither", device.name);
    }
    if (items_of(strategy.workgroup) > device.max_group_size) {
        return fmt::format("workgroup={} is more than the {} that {} allows", name_of(strategy.workgroup),
                           device.max_group_size, device.name);
    }
    return "";
}

Strategy changed(Strategy strategy, std::span<const Choice> choices) {
    for (const Choice& choice : choices) choice.axis->set(strategy, choice.value);
    return strategy;
}

Strategy strategy_for(const Device& device, std::span<const Choice> choices) {
    Strategy defaults{.pipeline = Pipeline::megakernel, .bvh = BvhLayout::full, .lanes = Lanes::packet};
    // llvmpipe has no vectors, because it fills the CPU's lanes with work-items.
    if (device.is_mesa()) defaults.lanes = Lanes::scalar;
    if (!device.is_cpu) {
        defaults = {.warps = device.has_ptx() || device.has_sub_groups() ? Warps::vote : Warps::solo,
                    .workgroup = device.max_group_size >= 128 ? Workgroup::of_128 : Workgroup::of_32};
    }
    const Strategy strategy = changed(defaults, choices);
    if (const std::string objection = objection_to(strategy, device); !objection.empty())
        throw UsageError("{}", objection);
    return strategy;
}

std::vector<Choice> differences(const Strategy& from, const Strategy& to) {
    std::vector<Choice> choices;
    for (const Axis& axis : strategy_axes()) {
        if (axis.get(from) != axis.get(to)) choices.push_back({&axis, axis.get(to)});
    }
    return choices;
}

std::string describe(std::span<const Choice> choices) {
    std::string text;
    for (const auto& [axis, value] : choices)
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", axis->name, axis->values[value]);
    return text;
}

}  // namespace rayscope
