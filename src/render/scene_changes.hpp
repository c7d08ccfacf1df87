#pragma once

#include <cstdint>
#include <vector>

namespace rayscope {

/// Which parts of a scene differ from what a renderer has. Only the number of lights may change.
struct SceneChanges {
    bool pose = false;                ///< the movers, and the lights that follow nodes
    std::vector<uint32_t> instances;  ///< whose transforms changed
    bool materials = false;           ///< but for their textures
    bool lights = false;              ///< or the environment's colour, intensity or rotation
    bool environment_map = false;     ///< its image or its sky

    bool operator==(const SceneChanges&) const = default;
};

}  // namespace rayscope
