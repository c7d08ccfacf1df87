#pragma once

#include <compare>
#include <map>
#include <string>

#include "render/interface.hpp"
#include "scene/scene.hpp"

/// The macros that specialise the kernels. Each is listed once, in features.cpp, with the rule for its value.
namespace rayscope {

/// The values of macros, by name.
using Defines = std::map<std::string, int>;

/// The HAS_ macros, which say what the scene uses, so that the kernels spend nothing on the rest.
Defines features_of(const Scene& scene, bool has_instances);

/// The choices besides the scene and the device that change the kernels' code.
struct KernelVariant {
    KernelVariant() = default;
    explicit KernelVariant(const Strategy& strategy, const View& view = {});

    CameraRoute camera = CameraRoute::constant;
    BvhLayout bvh = BvhLayout::mixed;
    Lanes lanes = Lanes::scalar;
    Warps warps = Warps::solo;
    Integrator integrator = Integrator::path;
    bool is_general = false;    ///< features are compiled whether or not the scene uses them
    bool is_draft = false;      ///< no feature is compiled except instances
    bool is_guided = false;     ///< paths follow the guide
    bool has_worlds = false;    ///< each view has its own world
    bool records_cost = false;  ///< camera rays count their traversal steps, for the layer `cost`
    bool counts_work = false;   ///< given rays return their work instead of their hits, for `trace --count`

    KernelVariant guided(bool follows_guide = true) const {
        KernelVariant variant = *this;
        variant.is_guided = follows_guide;
        return variant;
    }

    auto operator<=>(const KernelVariant&) const = default;
};

/// Whether the variant has the code for one feature, in a scene that uses these. There are two sets of general kernels,
/// and only the larger has the rare features, such as media.
bool is_compiled_in(const KernelVariant& variant, const Defines& features, const std::string& macro);

/// The same for all the features.
Defines compiled_features(const KernelVariant& variant, const Defines& features);

/// For a kernel that is the same for every scene and strategy.
inline KernelVariant general_variant() {
    KernelVariant variant;
    variant.is_general = true;
    return variant;
}

/// The size of the work-groups of kernels/builder/work_groups.h.
uint32_t list_group_items(const Device& device);

/// The macros that follow from the device and the variant.
Defines defines_of(const Device& device, const KernelVariant& variant);

/// The number of coherent rays that one work-item traces at once.
int packet_size(const Device& device, const KernelVariant& variant);

}  // namespace rayscope
