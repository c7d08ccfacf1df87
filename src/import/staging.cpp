#include "import/staging.hpp"

#include "import/shapes.hpp"
#include "scene/staging.hpp"
#include "scene/transforms.hpp"

namespace rayscope {
namespace {

uint32_t add_surface(Geometry geometry, Material material, const mat4& transform, Scene& scene) {
    const auto index = static_cast<uint32_t>(scene.instances.size());
    if (scene.labels.size() == index) scene.labels.push_back({{no_object, 0, index}});
    scene.instances.push_back({static_cast<uint32_t>(scene.meshes.size()), transform});
    scene.meshes.push_back(
        {material.name,
         {{static_cast<uint32_t>(scene.geometries.size()), static_cast<uint32_t>(scene.materials.size())}}});
    scene.geometries.push_back(std::move(geometry));
    scene.materials.push_back(std::move(material));
    return index;
}

}  // namespace

void add_ground(Scene& scene) {
    if (ground_height(scene)) return;
    const Ground ground = ground_for(scene);
    add_surface(import::make_quad(vec2(ground.size)), ground.material, compose(ground.center, mat3(1), vec3(1)), scene);
}

void add_area_light_surfaces(Scene& scene) {
    for (AreaLight& light : scene.area_lights) {
        const Material panel{.name = "area light", .base_color = vec3(0), .is_area_light = true, .specular = 0};
        light.instance =
            add_surface(light.shape == LightShape::disc ? import::make_disc(0.5f, 32) : import::make_quad(vec2(1)),
                        panel, mat4(1), scene);
        place_area_light(light, scene);
    }
}

}  // namespace rayscope
