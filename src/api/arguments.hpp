#pragma once

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "rayscope/rayscope.hpp"
#include "render/interface.hpp"
#include "scene/scene.hpp"

/// Checks the arguments of the public functions, and converts them to the renderer's types. Each Error starts with the
/// name of the argument.
namespace rayscope::api {

/// Puts `name` before the message of an Error from `work`.
template <class Work>
auto naming(std::string_view name, const Work& work) try {
    return work();
} catch (const rayscope::Error& error) {
    throw rayscope::Error("{}: {}", name, error.what());
}

template <class Number>
Number in_range(std::string_view name, Number value, double min, double max) {
    if (!(value >= min && value <= max))
        throw rayscope::Error("{}: expected a number from {:g} to {:g}, not {}", name, min, max, value);
    return value;
}

vec3 in_range(std::string_view name, const Vector& values, double min, double max);

inline Vector to_vector(glm::dvec3 v) {
    return {v.x, v.y, v.z};
}

Matrix to_matrix(const glm::dmat4& matrix);

/// Throws unless it is finite and affine.
glm::dmat4 from_matrix(const Matrix& matrix);

TextureImage to_texture(const Image& image);
rayscope::Environment to_environment(const Environment& environment);
rayscope::Light to_light(const Light& light, glm::dvec3 world_offset);
std::vector<rayscope::Camera> to_cameras(std::span<const Camera> cameras, ivec2 size, glm::dvec3 world_offset);
Camera from_camera(const rayscope::Camera& camera, glm::dvec3 world_offset);
ivec2 to_size(std::array<int, 2> size);

/// The scene's settings, changed by the options.
Settings to_settings(const Options& options, Settings settings);

LayerFormat to_layer_format(const std::string& name);

/// The lists that a rayscope::Worlds refers to.
class WorldLists {
public:
    WorldLists(const Worlds& worlds, size_t count, const rayscope::Scene& scene);

    rayscope::Worlds worlds() const { return {count_, poses_, base_colors_, lights_, environments_}; }

private:
    void convert_lights(const Worlds& worlds, const rayscope::Scene& scene);

    size_t count_;
    LargeVector<mat4> poses_;
    std::vector<vec3> base_colors_;
    std::vector<rayscope::Light> lights_;
    std::vector<vec2> environments_;
};

}  // namespace rayscope::api
