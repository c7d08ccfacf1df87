#pragma once

#include <filesystem>
#include <optional>

#include "app/arguments.hpp"
#include "import/load.hpp"
#include "render/view.hpp"

namespace rayscope {

/// The scene, and the options that override what its file says.
class SceneOptions {
public:
    std::optional<std::filesystem::path> path;  ///< without one, the default scene

    /// SCENE and which part of it to load.
    void declare_file(Arguments& arguments, Arguments::Need need);

    /// The camera, the light and the picture.
    void declare_looks(Arguments& arguments, const std::string& samples_help);

    /// With the options applied but for the camera's. Logs the warnings.
    Scene read(const std::optional<std::filesystem::path>& file) const;

    /// As `read`, and the first camera is the one to use.
    Scene load(const std::optional<std::filesystem::path>& file) const;
    Scene load() const { return load(path); }

    /// Whether an option says where the camera is, or which one to use.
    bool places_camera() const { return camera_ || !camera_changes_.empty(); }

    const std::optional<int>& samples() const { return samples_; }

private:
    void declare_camera(Arguments& arguments);
    void declare_light(Arguments& arguments);
    void declare_picture(Arguments& arguments, const std::string& samples_help);
    void choose_camera(Scene& scene) const;

    LoadOptions load_;
    std::optional<std::string> camera_, environment_;
    std::optional<int> samples_;
    std::optional<float> fov_;
    bool transparent_ = false;
    std::vector<std::function<void(Scene&)>> scene_changes_;
    std::vector<std::function<void(Camera&)>> camera_changes_;
};

/// Throws a UsageError that starts with `option`, and lists what there is.
size_t find_camera(const std::vector<Camera>& cameras, const std::string& choice, std::string_view option);

/// Of the first camera. Without a size in the settings, it fits 1280x720 in the camera's shape.
View view_of(const Scene& scene);

}  // namespace rayscope
