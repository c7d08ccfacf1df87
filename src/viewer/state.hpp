#pragma once

#include <array>
#include <string>
#include <vector>

#include "measure/ab.hpp"
#include "scene/scene.hpp"

namespace rayscope::viewer {

/// What the viewer keeps of the open scene.
struct SceneSummary {
    std::string name;
    uint64_t triangles = 0;
    Box bounds;
    std::vector<Camera> cameras;
    Settings settings;
    std::vector<std::string> warnings;
};

inline constexpr std::array side_names = {"A", "B"};
inline constexpr float least_render_scale = 0.125f;

/// A rectangle, in shares of the window from its top left.
struct WindowPart {
    vec2 low{0}, high{0};

    /// At least one of them.
    Region pixels_in(ivec2 size) const;
};

/// All that the keys, the mouse and the overlay change.
struct State {
    Camera camera;
    size_t camera_index = 0;  ///< of the scene's camera that the view started from
    float flying_speed = 1;   ///< world units a second

    TraceSettings trace;
    DisplaySettings display;
    int samples_a_frame = 1;
    int sample_limit = 0;
    float render_scale = 1;  ///< the picture's size over the window's

    std::optional<WindowPart> region;  ///< that alone is rendered while the camera rests

    Sides sides;
    size_t side = 0;

    bool vsync = true;
    bool shows_overlay = true;
    bool shows_help = false;
    bool shows_runtime = false;

    /// Goes to one of the scene's cameras. `index` wraps around.
    void use_camera(const SceneSummary& scene, size_t index);

    /// Takes a new scene's first camera and its settings.
    void start_scene(const SceneSummary& scene);
};

}  // namespace rayscope::viewer
