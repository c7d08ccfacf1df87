#include "import/gltf/accessors.hpp"
#include "import/gltf/nodes.hpp"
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
            throw Error("accessors[{}] holds rotations, which must be VEC4", accessor);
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
    throw Error("the path is \"{}\", and must be translation, rotation, scale or weights", path);
}

}  // namespace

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
        for (const tinygltf::AnimationChannel& channel : animation.channels) {
            try {
                const tinygltf::Node& node = element(document.model.nodes, channel.target_node, "nodes");
                if (!node.matrix.empty() && channel.target_path != "weights") {
                    warn(scene, "animations of nodes that have a matrix are left out");
                    continue;
                }
                add_channel(channel, element(animation.samplers, channel.sampler, "samplers"), reader, clip);
            } catch (const Error& error) {
                throw Error("animations[{}], channel of nodes[{}]: {}", index, channel.target_node, error.what());
            }
        }
    }
    return clip;
}

}  // namespace rayscope::import::gltf
