#pragma once

#include <filesystem>
#include <optional>

#include "app/command.hpp"
#include "app/output.hpp"
#include "import/load.hpp"
#include "render/interface.hpp"
#include "scene/settings.hpp"

namespace rayscope {

/// `--denoise`, `--denoiser` and `--upscale`.
class DenoiseOptions {
public:
    void declare(Arguments& arguments, const std::string& help);
    void apply_to(View& view) const;

    /// The option, if any, with which a picture cannot be split into parts.
    const char* needs_whole_picture() const;

private:
    bool denoises_ = false, upscales_ = false;
    Denoiser denoiser_ = Denoiser::network;
};

/// Which of a glTF file's animations plays, and the moment to show.
struct TimeOptions {
    std::optional<std::string> animation;
    std::optional<double> seconds;  ///< without it, the scene has the pose that its file gives it

    void declare(Arguments& arguments);
};

/// `--exposure` and `--tonemap`.
class DisplayOptions {
public:
    void declare(Arguments& arguments);

    DisplaySettings applied_to(DisplaySettings display) const;

private:
    std::optional<float> stops_;
    bool auto_exposure_ = false;
    std::optional<ToneMap> tone_map_;
};

/// The scene, and the options that override what its file says.
class SceneOptions {
public:
    std::optional<std::filesystem::path> path;  ///< without it, the default scene is loaded
    TimeOptions time;                           ///< only some commands declare these
    bool is_for_viewer = false;      ///< the viewer plays the animation, and does not store --spp in the scene
    bool takes_all_cameras = false;  ///< whether `--camera all` is allowed; it must be set before `declare_looks`

    /// Declares SCENE, `--gltf-scene`, `--variant` and `--confine`.
    void declare_file(Arguments& arguments, Arguments::Need need);

    /// The same without SCENE.
    void declare_loading(Arguments& arguments);

    /// Declares the options for the picture, the camera and the light.
    void declare_looks(Arguments& arguments, const std::string& samples_help);

    /// Loads the scene, applies all the options except those of the camera and the time, and logs the warnings.
    Scene read(const std::optional<std::filesystem::path>& file) const;

    /// Like `read`, but it also poses the scene, and makes the camera to use the scene's first.
    Scene load(const std::optional<std::filesystem::path>& file) const;
    Scene load() const { return load(path); }

    /// Poses a loaded scene, but not its vertices. Its first camera follows the path, unless `--camera` or
    /// `--look-from` holds it.
    void move_to(Scene& scene, float seconds) const;

    /// Applies the options that change the camera.
    void adjust(Camera& camera, glm::dvec3 world_offset) const;

    /// The cameras of `--camera all`, or none. `scene` must be from `load`.
    std::vector<Camera> all_cameras(const Scene& scene) const;

    /// The camera that `--views orbit` turns about its target. `scene` must be from `load`.
    Camera orbit_start(const Scene& scene, const std::filesystem::path& file) const;

    bool may_name_all_cameras() const { return takes_all_cameras && camera_ == "all"; }
    bool has_ground() const { return ground_; }
    const std::optional<bool>& guiding() const { return guiding_; }

    /// Whether an option says where the camera is, or which one to use.
    bool moves_camera() const { return camera_ || position_ || target_; }

    /// Whether `--camera` says which of the scene's cameras to use.
    bool names_camera() const { return camera_.has_value(); }

    /// A copy without the options that refer to a position in this scene or to a part of it.
    SceneOptions for_other_files() const;

    LoadOptions load_options() const { return {gltf_scene_, time.animation, variant_, confine_}; }

    /// Like `moves_camera`, but `--up`, `--aperture` and `--focus` count too.
    bool overrides_camera() const { return moves_camera() || !camera_changes_.empty(); }

    const std::optional<ivec2>& size() const { return size_; }
    const std::optional<int>& samples() const { return samples_; }

private:
    void declare_camera(Arguments& arguments);
    void declare_light(Arguments& arguments);
    void declare_picture(Arguments& arguments, const std::string& samples_help);
    void choose_camera(Scene& scene) const;
    bool means_all_cameras(const Scene& scene) const;

    std::optional<std::string> gltf_scene_, variant_, camera_, environment_;
    std::optional<glm::dvec3> position_, target_;  ///< in the file's coordinates
    DisplayOptions display_;
    std::optional<int> samples_;
    std::optional<ivec2> size_;
    std::optional<bool> guiding_;
    std::optional<float> fov_;
    std::optional<Backdrop> backdrop_;
    bool transparent_ = false, transparent_glass_ = false, ground_ = false, confine_ = false;
    std::vector<std::function<void(Scene&)>> scene_changes_;
    std::vector<std::function<void(Camera&)>> camera_changes_;
};

/// If there is no such camera, it throws a UsageError that starts with `option` and lists the cameras.
size_t find_camera(const std::vector<Camera>& cameras, const std::string& choice, std::string_view option);

/// Keeps the command's outputs from replacing the scene's files.
void claim_files(const Scene& scene, FileClaims& claims);

/// The view through the first camera. If the settings have no size, it is the largest that has the camera's aspect
/// ratio and fits in 1280x720.
View view_of(const Scene& scene);

void declare_region(Arguments& arguments, std::optional<Region>& region);

}  // namespace rayscope
