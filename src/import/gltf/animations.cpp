#include <charconv>

#include "import/gltf/accessors.hpp"
#include "import/gltf/nodes.hpp"
#include "import/gltf/pointers.hpp"
#include "import/limits.hpp"
#include "import/reader.hpp"

namespace rayscope::import::gltf {
namespace {

bool any_share_a_target(const std::vector<tinygltf::Animation>& animations) {
    std::map<std::pair<int, std::string>, const tinygltf::Animation*> owners;
    for (const tinygltf::Animation& animation : animations) {
        for (const tinygltf::AnimationChannel& channel : animation.channels) {
            const auto owner = owners.try_emplace({channel.target_node, channel.target_path}, &animation).first;
            if (owner->second != &animation) return true;
        }
    }
    return false;
}

template <class Element>
constexpr size_t floats_in = Element::length();
template <>
constexpr size_t floats_in<float> = 1;

/// Reads each accessor once, however many samplers share it.
class CurveReader {
public:
    explicit CurveReader(const Document& document) : document_(document) {}

    /// If `Element` is float, each of the curve's values may have any number of floats, as morph weights do.
    template <class Element>
    Curve read(const tinygltf::AnimationSampler& sampler) {
        static constexpr std::string_view names[] = {"STEP", "LINEAR", "CUBICSPLINE"};
        const auto interpolation = find_name(names, sampler.interpolation);
        if (!interpolation) {
            throw Error("the interpolation is \"{}\", and must be {}", sampler.interpolation, list_names(names));
        }
        Curve curve{times(sampler.input), numbers<Element>(sampler.output), static_cast<Interpolation>(*interpolation)};
        const size_t count = curve.values->size() / floats_in<Element>;
        const size_t needed = curve.times->size() * curve.values_per_key();
        if (std::is_same_v<Element, float> ? count % needed != 0 : count != needed) {
            throw Error("its output of {} elements does not fit its {} times", count, curve.times->size());
        }
        return curve;
    }

    /// Each value must have `width` floats.
    Curve read(const tinygltf::AnimationSampler& sampler, size_t width) {
        Curve curve = width == 1   ? read<float>(sampler)
                      : width == 2 ? read<vec2>(sampler)
                      : width == 3 ? read<vec3>(sampler)
                                   : read<vec4>(sampler);
        if (curve.values->size() != width * curve.times->size() * curve.values_per_key())
            throw Error("its output does not fit its times");
        return curve;
    }

private:
    Curve::Numbers times(int accessor) {
        Curve::Numbers& times = times_[accessor];
        if (times) return times;
        times = numbers<float>(accessor);
        const auto is_time = [](float seconds) { return std::abs(seconds) <= max_coordinate; };
        if (times->empty() || !std::ranges::all_of(*times, is_time) || !std::ranges::is_sorted(*times)) {
            throw Error("accessors[{}] must hold times that are finite and rise", accessor);
        }
        return times;
    }

    template <class Element>
    Curve::Numbers numbers(int accessor) {
        constexpr size_t width = floats_in<Element>;
        Curve::Numbers& numbers = numbers_[{accessor, width}];
        if (numbers) return numbers;
        const std::vector<Element> elements = read_accessor<Element>(document_, accessor);
        if (width == 4 && document_.model.accessors[accessor].type != TINYGLTF_TYPE_VEC4) {
            throw Error("accessors[{}] holds rotations or colours, which must be VEC4", accessor);
        }
        check_limit(count_ += elements.size(), max_animation_values, "animation values");
        const auto* first = reinterpret_cast<const float*>(elements.data());
        return numbers = std::make_shared<std::vector<float>>(first, first + width * elements.size());
    }

    const Document& document_;
    std::map<int, Curve::Numbers> times_;
    std::map<std::pair<int, size_t>, Curve::Numbers> numbers_;
    uint64_t count_ = 0;
};

/// Turns a pointer to a node's own value into the channel that glTF itself has for it.
tinygltf::AnimationChannel without_node_pointer(tinygltf::AnimationChannel channel) {
    constexpr std::string_view prefix = "/nodes/";
    const std::string path = channel.target_path;
    if (!path.starts_with(prefix)) return channel;
    int node = -1;
    const std::string_view rest = std::from_chars(path.data() + prefix.size(), path.data() + path.size(), node).ptr;
    constexpr std::string_view properties[] = {"/translation", "/rotation", "/scale", "/weights",
                                               "/extensions/KHR_node_visibility/visible"};
    if (!find_name(properties, rest)) return channel;
    channel.target_node = node;
    channel.target_path = rest.substr(rest.rfind('/') + 1);
    return channel;
}

void add_pointer(const std::string& pointer, const tinygltf::AnimationSampler& sampler, CurveReader& reader, Clip& clip,
                 Scene& scene) {
    const size_t width = width_of_pointer(pointer);
    if (width == 0) return warn(scene, "the animation of {} is left out", pointer);
    clip.duration = std::max(clip.duration, (clip.pointers[pointer] = reader.read(sampler, width)).times->back());
}

void add_channel(const tinygltf::AnimationChannel& channel, const tinygltf::AnimationSampler& sampler,
                 CurveReader& reader, Clip& clip) {
    NodeCurves& curves = clip.nodes[channel.target_node];
    const auto set = [&](Curve& target, const Curve& curve) {
        target = curve;
        clip.duration = std::max(clip.duration, curve.times->back());
    };
    const std::string& path = channel.target_path;
    if (path == "translation") return set(curves.translation, reader.read<vec3>(sampler));
    if (path == "rotation") return set(curves.rotation, reader.read<vec4>(sampler));
    if (path == "scale") return set(curves.scale, reader.read<vec3>(sampler));
    if (path == "weights") return set(curves.weights, reader.read<float>(sampler));
    if (path == "visible") return set(curves.visibility, reader.read(sampler, 1));
    throw Error("the path is \"{}\", and must be translation, rotation, scale or weights", path);
}

}  // namespace

Pointers Clip::pointers_below(const std::string& prefix) const {
    Pointers found;
    for (auto next = pointers.lower_bound(prefix); next != pointers.end() && next->first.starts_with(prefix); ++next)
        found[next->first.substr(prefix.size())] = next->second;
    return found;
}

Clip read_clip(const Document& document, const std::optional<std::string>& choice, Scene& scene) {
    const std::vector<tinygltf::Animation>& animations = document.model.animations;
    if (choice == no_animation && std::ranges::count(animations, no_animation, &tinygltf::Animation::name) == 0)
        return {};
    const size_t first = choice ? index_of_choice(animations, *choice, "animation") : 0;
    const size_t end = choice || any_share_a_target(animations) ? first + 1 : animations.size();

    Clip clip;
    CurveReader reader(document);
    for (size_t index = first; index < end; ++index) {
        const tinygltf::Animation& animation = animations[index];
        for (const tinygltf::AnimationChannel& stored : animation.channels) {
            const tinygltf::AnimationChannel channel = without_node_pointer(stored);
            const bool is_pointer = channel.target_path.starts_with('/');
            try {
                if (is_pointer) {
                    add_pointer(channel.target_path, element(animation.samplers, channel.sampler, "samplers"), reader,
                                clip, scene);
                    continue;
                }
                const tinygltf::Node& node = element(document.model.nodes, channel.target_node, "nodes");
                if (!node.matrix.empty() && channel.target_path != "weights") {
                    warn(scene, "animations of nodes that have a matrix are left out");
                    continue;
                }
                add_channel(channel, element(animation.samplers, channel.sampler, "samplers"), reader, clip);
            } catch (const Error& error) {
                throw Error("animations[{}], channel of {}: {}", index,
                            is_pointer ? channel.target_path : fmt::format("nodes[{}]", channel.target_node),
                            error.what());
            }
        }
    }
    return clip;
}

}  // namespace rayscope::import::gltf
