#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "rayscope/error.hpp"

/// rayscope as a library. docs/library.md is its manual, and docs/batches.md has the conventions for cameras and
/// layers.
///
/// Every function checks its arguments, and throws an Error that names the bad one. It copies what it needs of them.
/// Any thread may use any object, and the calls on one Renderer take turns.
namespace rayscope::api {

using Vector = std::array<double, 3>;

/// An affine transform, row by row, so the translation is in the elements 3, 7 and 11.
using Matrix = std::array<double, 16>;
inline constexpr Matrix identity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

/// Setting this flag from another thread makes a call throw Cancelled.
using CancelFlag = const std::atomic<bool>*;

/// Pixels of 1 to 4 channels, in rows from the top. Integers that hold colours are sRGB, and floats are linear.
struct Image {
    int width = 0, height = 0, channels = 0;
    std::variant<std::span<const uint8_t>, std::span<const uint16_t>, std::span<const float>> values;
};

/// A constant radiance, an equirectangular map, or a text that is "sky", a studio's name or the path of such a map.
using Environment = std::variant<Vector, Image, std::string>;

/// The names are those of a scene file's materials (docs/scene-format.md).
struct Material {
    std::string name;
    std::map<std::string, std::variant<double, Vector, bool, std::string>> values;
    std::map<std::string, Image> textures;
};

/// Triangles that wind anticlockwise as seen from the front. The last three lists may be empty.
struct Mesh {
    std::span<const float> vertices;  ///< 3 for each vertex
    std::span<const int32_t> faces;   ///< 3 indices of vertices for each triangle
    std::span<const float> normals;   ///< 3 for each vertex
    std::span<const float> uvs;       ///< 2 for each vertex, with (0, 0) at an image's top left corner
    std::span<const float> colors;    ///< 4 for each vertex: linear RGB, and alpha
};

/// Values that fill the unit cube, each at the centre of its own part. x changes fastest, and then y.
struct Grid {
    std::array<int, 3> size{};
    std::span<const float> values;
};

/// The fields are as in a scene file. Without a box, it fills the box around the scene.
struct Fog {
    Vector scattering{}, absorption{};
    double asymmetry = 0;
    std::optional<std::array<Vector, 2>> box;
};

/// The fields are as in a scene file, with angles in degrees.
struct Light {
    std::string type = "point";  ///< or "spot" or "directional"
    Vector intensity{1, 1, 1};
    Vector position{0, 0, 0};
    Vector direction{0, -1, 0};
    double inner_angle = 0, outer_angle = 45, angular_radius = 0;
};

struct Camera {
    Matrix to_world = identity;  ///< the camera looks along its -Z, with +Y up
    double fov = 40;             ///< vertical, in degrees

    /// fx, fy, cx and cy in pixels, in place of `fov`. The centre of the top left pixel is at (0.5, 0.5).
    std::optional<std::array<double, 4>> intrinsics;

    double orthographic_height = 0;  ///< above 0, the camera is orthographic and sees this many units
    double near_distance = 0;
    double aperture = 0, focus = 0;  ///< the lens's radius, and the distance that is sharp
};

struct LoadOptions {
    std::optional<std::string> gltf_scene, animation, variant;
    bool confine = false;
    CancelFlag cancel = nullptr;
};

struct SceneState;
struct RendererState;

/// Copies refer to the same scene. Each `add_` function returns the index of what it added.
class RAYSCOPE_API Scene {
public:
    /// An empty scene in the dark.
    Scene();

    /// Loads a model or a scene file, as `rayscope render` does.
    explicit Scene(const std::filesystem::path& file, const LoadOptions& options = {});

    int add_material(const Material& material);

    /// Adds an instance of a new mesh. Without a material, it is light grey.
    int add_mesh(const Mesh& mesh, std::optional<int> material = {}, const Matrix& pose = identity,
                 const std::string& name = "");

    /// Adds an instance that shares the mesh of the instance `of`, and by default its materials.
    int add_instance(int of, const Matrix& pose, std::optional<int> material = {}, const std::string& name = "");

    /// Adds a file's instances, materials and lights, and returns the index of its first instance.
    int add_file(const std::filesystem::path& file, const Matrix& pose = identity, const LoadOptions& options = {});

    /// Adds an instance of a medium whose `scattering`, `absorption` and `volume_emission` are those of `material`
    /// times the density. If `emission` has values, they take the density's place for the last.
    int add_volume(const Grid& density, const Material& material, const Matrix& pose = identity,
                   const Grid& emission = {});

    void set_fog(const Fog& fog);

    /// Puts a shadow catcher under what the scene holds now, as `--ground` does.
    void add_ground();

    int add_light(const Light& light);
    void set_environment(const Environment& environment, double intensity = 1, double rotation = 0);

    std::vector<std::string> instance_names() const;
    std::vector<std::string> material_names() const;

    /// The object-to-world matrix of each instance.
    std::vector<Matrix> poses() const;

    /// The base colour of each material.
    std::vector<Vector> material_colors() const;

    /// A light that the scene file hides has the intensity 0.
    std::vector<Light> lights() const;
    std::vector<Camera> cameras() const;

    /// The lowest and the highest corner of a box around the triangles. Both are 0 if there are none.
    std::array<Vector, 2> bounds() const;

    /// Cameras that show the whole scene in a picture of this ratio of width to height. `shape` is "orbit" or "sphere".
    std::vector<Camera> cameras_around(const std::string& shape, int count, double fov = 40, double aspect = 1) const;

private:
    friend struct SceneState;
    std::shared_ptr<SceneState> state_;
};

/// The fields that are named after an option of `rayscope render` mean the same. Where one is not set, the scene's own
/// setting counts.
struct Options {
    std::optional<std::array<int, 2>> size;  ///< the width and the height
    std::optional<int> spp, bounces;
    std::optional<uint32_t> seed;
    std::optional<Environment> env;
    std::optional<std::variant<Vector, std::string>> backdrop;  ///< a radiance, "blur" or "environment"
    std::optional<double> env_intensity, env_rotation, time, aperture, focus;
    std::optional<std::variant<double, std::string>> exposure;  ///< a number of stops, or "auto"
    std::optional<std::string> integrator, sampling, tonemap, filter;
    std::optional<bool> cull, transparent, transparent_glass;
    bool guiding = false, denoise = false;
    std::string denoiser = "network";

    /// A name that ends in "-8bit" gives RGBA bytes as a PNG file would show the layer. One that ends in "-rgba" gives
    /// four floats, of which the last is the alpha.
    std::vector<std::string> layers{"picture"};

    /// Whether the results stay on the GPU, in CUDA's memory.
    bool to_cuda = false;

    /// Gets the finished fraction of the work now and then. If it throws, the call ends with that exception.
    std::function<void(double)> progress;
    CancelFlag cancel = nullptr;
};

/// Gives each view its own world. Each list is empty, or has the entries of one view after another.
struct Worlds {
    std::span<const Matrix> poses;              ///< for each instance, in place of its own
    std::span<const Vector> material_colors;    ///< for each material, in place of its base colour
    std::span<const Vector> light_intensities;  ///< for each light
    std::span<const Matrix> light_poses;        ///< for each light: it is at the origin, and shines along -Z
    std::span<const double> env_intensities, env_rotations;
};

/// One layer of all the views. Its memory lasts as long as a copy of `data` does.
struct Array {
    enum class Type { float32, int32, uint8 };

    std::shared_ptr<void> data;
    Type type = Type::float32;
    std::vector<int64_t> shape;      ///< views, rows from the top, columns, and channels if there are several
    std::optional<int> cuda_device;  ///< is set if `data` is an address of CUDA
};

struct Result {
    std::map<std::string, Array> layers;
    uint64_t rays = 0;
    uint64_t dropped_samples = 0;  ///< that were left out because they were not finite
};

/// One device and its kernels, for any number of scenes. It keeps a scene on the device from the first call that names
/// it, until the first call after the scene was changed or destroyed. Copies refer to the same renderer.
class RAYSCOPE_API Renderer {
public:
    /// `device` is an index or a part of a name from `rayscope devices`. By default it is the best GPU, or else the
    /// CPU.
    explicit Renderer(const std::string& device = "");

    std::string device_name() const;

    /// Waits for kernels that are specialised for the scene and for the best BVH, which later calls then use. It builds
    /// them for calls with these options, and with Worlds::poses if `for_poses` is set.
    void prepare(const Scene& scene, const Options& options = {}, bool for_poses = false);

    Result render(const Scene& scene, std::span<const Camera> cameras, const Options& options = {},
                  const Worlds& worlds = {});

    /// Renders through some of the scene's own cameras. If it has none, camera 0 is one that frames the scene.
    Result render(const Scene& scene, size_t first_camera, size_t count, const Options& options = {},
                  const Worlds& worlds = {});

private:
    friend struct RendererState;
    explicit Renderer(std::shared_ptr<RendererState> state) : state_(std::move(state)) {}

    std::shared_ptr<RendererState> state_;
};

/// Writes the cameras as a NeRF transforms.json. `pictures` is empty, or has the file of each camera.
RAYSCOPE_API void write_views(const std::filesystem::path& file, std::span<const Camera> cameras,
                              std::array<int, 2> size, std::span<const std::filesystem::path> pictures = {});

/// Waits for CUDA's work on the device that has this address, and copies from there.
RAYSCOPE_API void copy_from_cuda(const void* address, std::span<std::byte> bytes);

/// Sends warnings to this function instead of standard error. It may be called on any thread.
RAYSCOPE_API void set_warning_handler(std::function<void(const std::string&)> handler);

}  // namespace rayscope::api
