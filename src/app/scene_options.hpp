#pragma once

#include <filesystem>
#include <optional>

#include "app/arguments.hpp"
#include "app/display_options.hpp"
#include "app/file_claims.hpp"
#include "app/time_options.hpp"
#include "import/load.hpp"
#include "render/view.hpp"

namespace rayscope {

/// The scene, and the options that override what its file says.
class SceneOptions {
public:
    std::optional<std::filesystem::path> path;  ///< without one, the default scene
    TimeOptions time;                           ///< for a command that declares them
    bool is_for_viewer = false;  ///< which plays the animation, and whose --spp is no setting of the scene

    /// SCENE and which part of it to load.
    void declare_file(Arguments& arguments, Arguments::Need need);

    /// The camera, the light and the picture.
    void declare_looks(Arguments& arguments, const std::string& samples_help);

    /// With the options applied but for the camera's. Logs the warnings.
    Scene read(const std::optional<std::filesystem::path>& file) const;

    /// As `read`, at the time that is asked for, and the first camera is the one to use.
    Scene load(const std::optional<std::filesystem::path>& file) const;
    Scene load() const { return load(path); }

    /// Poses a loaded scene. Its first camera follows the path, unless `--camera` or `--look-from` holds it.
    void move_to(Scene& scene, float seconds) const;

    /// Without the options that name a place in the scene, or a part of it.
    SceneOptions for_other_files() const;

    LoadOptions load_options() const { return {gltf_scene_, time.animation}; }

    /// Whether an option says where the camera is, or which one to use.
    bool places_camera() const { return camera_ || position_ || !camera_changes_.empty(); }

    const std::optional<int>& samples() const { return samples_; }

private:
    void declare_camera(Arguments& arguments);
    void declare_light(Arguments& arguments);
    void declare_picture(Arguments& arguments, const std::string& samples_help);
    void choose_camera(Scene& scene) const;
    void adjust(Camera& camera) const;

    std::optional<std::string> gltf_scene_, camera_, environment_;
    std::optional<vec3> position_;
    DisplayOptions display_;
    std::optional<int> samples_;
    std::optional<float> fov_;
    bool transparent_ = false;
    std::vector<std::function<void(Scene&)>> scene_changes_;
    std::vector<std::function<void(Camera&)>> camera_changes_;
};

/// Throws a UsageError that starts with `option`, and lists what there is.
size_t find_camera(const std::vector<Camera>& cameras, const std::string& choice, std::string_view option);

/// For a picture, which would be black.
void warn_if_dark(const Scene& scene);

/// Keeps outputs from replacing the files that it was read from.
void claim_files(const Scene& scene, FileClaims& claims);

/// Of the first camera. Without a size in the settings, it fits 1280x720 in the camera's shape.
View view_of(const Scene& scene);

}  // namespace rayscope
