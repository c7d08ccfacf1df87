#pragma once

#include "fixture.hpp"
#include "support/process.hpp"

namespace rayscope::test {

/// The program, with two more scenes. In corner.toml a card stands on a floor, which makes samples differ, and the
/// camera has a path of 1 s. In slide.gltf a card moves right for 1 s, or with the animation "rise" up for 2 s.
class Pictures : public Program {
protected:
    Pictures();

    Process start(const std::string& arguments, const std::string& environment = "") const;

    /// The largest in any channel of any layer, as a share of the value. The files must have the same layers.
    float difference(const std::string& one, const std::string& other) const;

    std::string attribute(const std::string& file, const std::string& name) const;

    static constexpr float rounding = 2e-5f;
};

}  // namespace rayscope::test
