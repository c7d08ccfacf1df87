#pragma once

#include "import/translation/meshes.hpp"
#include "import/translation/surfaces.hpp"

namespace rayscope::import::translation {

/// The coefficients are those where the grid has the value 1.
struct Medium {
    vec3 scattering{0}, absorption{0}, emission{0};
    float asymmetry = 0;
    std::shared_ptr<const Grid> grid;
    mat4 grid_to_world{1};
    mutable bool is_placed = false;  ///< whether some shape encloses it
};

/// The scene that a Mitsuba or pbrt file becomes. A reader adds to it in the file's coordinates.
class Translation {
public:
    explicit Translation(const Source& file) : source(file), surfaces(file, scene), includes(file) {}

    void leave_out(std::string_view kind, std::string_view type);
    void approximate(std::string_view kind, std::string_view type, std::string_view by);

    /// Adds a mesh without parts, and returns its index.
    uint32_t add_group(const std::string& name);

    /// Adds an instance of the shape, or else a part of the group. A material that is only a `volume` has no surface.
    void add_shape(Shape shape, const FileLocation& place, const mat4& transform, Material material,
                   const Medium* inside, const Medium* outside, std::optional<uint32_t> group = std::nullopt);

    void add_instance(uint32_t mesh, const mat4& transform);

    void add_point_light(vec3 position, vec3 intensity);
    void add_distant_light(vec3 direction, vec3 irradiance, float angular_radius = 0);
    void add_spot_light(vec3 position, vec3 direction, vec3 intensity, float inner_degrees, float outer_degrees);

    void set_environment(std::variant<vec3, Sky> light, float intensity = 1);

    /// `texel_of` gives the point of the image, from 0 to 1, that lies in a direction of the map's own space.
    void set_environment_map(const Parameter& file, vec3 tint, const mat4& to_world, bool wraps,
                             const std::function<vec2(vec3)>& texel_of);

    /// The camera looks along its +Z with +Y up. `right` is 1 if its +X is to the right of the picture, or else -1.
    Camera& add_camera(const mat4& to_world, float right);
    void set_pixel_filter(const std::string& type);
    void warn_unless_path_tracer(const std::string& type, Names path_tracers);

    Scene finish();

    const Source& source;
    Scene scene;
    Surfaces surfaces;
    Includes includes;

    /// It is the fog, unless a shape encloses it. Set it before adding shapes.
    const Medium* around_camera = nullptr;

private:
    struct PendingShape {
        uint32_t geometry = 0;
        Shape shape;
        FileLocation place;
    };

    uint32_t add_geometry(Shape shape, const FileLocation& place);
    void place_grid(const Medium& medium);
    void replace_environment();
    void mirror();

    std::vector<PendingShape> pending_;
    std::map<std::string, uint32_t> geometries_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> meshes_;  ///< by geometry and material
    std::set<const Medium*> named_media_;                       ///< by shapes
    uint64_t triangles_ = 0;
    bool has_environment_ = false;
    bool is_left_handed_ = false;
};

/// The vertical field of view, given one that spans this many times the picture's height.
inline float vertical_fov(float degrees, float span) {
    return glm::degrees(2 * std::atan(std::tan(glm::radians(degrees) / 2) / span));
}

/// The transform of a camera or a light at `origin` whose +Z points to `target`. Throws an Error if there is none.
glm::dmat4 looking_at(glm::dvec3 origin, glm::dvec3 target, glm::dvec3 up);

/// Throws an Error if the axis is zero.
glm::dmat4 rotation_about(glm::dvec3 axis, double degrees);

}  // namespace rayscope::import::translation
