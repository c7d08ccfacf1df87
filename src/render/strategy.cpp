#include "render/strategy.hpp"

#include "core/error.hpp"

namespace rayscope {
namespace {

template <auto Member>
Axis axis(std::string_view name, std::string_view help, bool needs_window = false) {
    using Value = std::remove_cvref_t<decltype(Strategy().*Member)>;
    return {.name = name,
            .help = help,
            .values = names_of(Value{}),
            .needs_window = needs_window,
            .get = [](const Strategy& strategy) { return static_cast<size_t>(strategy.*Member); },
            .set = [](Strategy& strategy, size_t value) { strategy.*Member = static_cast<Value>(value); }};
}

}  // namespace

Names names_of(CameraRoute) {
    static constexpr std::string_view names[] = {"constant", "local", "value"};
    return names;
}

Names names_of(Pipeline) {
    static constexpr std::string_view names[] = {"wavefront", "megakernel"};
    return names;
}

Names names_of(BvhLayout) {
    static constexpr std::string_view names[] = {"mixed", "full", "compressed"};
    return names;
}

Names names_of(Present) {
    static constexpr std::string_view names[] = {"external-memory", "gl-sharing", "copy"};
    return names;
}

std::span<const Axis> strategy_axes() {
    static const Axis axes[] = {
        axis<&Strategy::camera>("camera",
                                "How the camera reaches the kernel: in a __constant buffer, copied into "
                                "local memory, or as a by-value argument."),
        axis<&Strategy::pipeline>("pipeline", "One kernel a stage with queues between them, or one kernel a path."),
        axis<&Strategy::bvh>("bvh", "Boxes as floats for camera rays and as bytes for the rest, or one kind for all."),
        axis<&Strategy::present>("present", "How the frame gets from OpenCL to OpenGL.", true),
    };
    return axes;
}

Choice parse_choice(std::string_view text) {
    const size_t equals = text.find('=');
    std::vector<std::string_view> names;
    for (const Axis& axis : strategy_axes()) {
        names.push_back(axis.name);
        if (axis.name != text.substr(0, equals)) continue;
        const auto value = equals == text.npos ? std::nullopt : find_name(axis.values, text.substr(equals + 1));
        if (!value) throw UsageError("\"{}\": {} is {}", text, axis.name, list_names(axis.values));
        return {&axis, *value};
    }
    throw UsageError("\"{}\": write AXIS=VALUE, where AXIS is {}", text, list_names(names));
}

Strategy strategy_for(const Device& device, std::span<const Choice> choices) {
    Strategy strategy;
    if (device.is_cpu) {
        strategy.pipeline = Pipeline::megakernel;
        strategy.bvh = BvhLayout::full;
    }
    for (const Choice& choice : choices) choice.axis->set(strategy, choice.value);
    return strategy;
}

}  // namespace rayscope
