#include "scene/settings.hpp"

namespace rayscope {

Names names_of(Integrator) {
    static constexpr std::string_view names[] = {"path", "preview"};
    return names;
}

Names names_of(ToneMap) {
    static constexpr std::string_view names[] = {"neutral", "agx", "aces", "none"};
    return names;
}

Names names_of(Layer) {
    static constexpr std::string_view names[] = {"picture", "albedo", "normal", "depth", "cost"};
    return names;
}

Names names_of(Sampling) {
    static constexpr std::string_view names[] = {"mis", "lights", "bsdf"};
    return names;
}

}  // namespace rayscope
