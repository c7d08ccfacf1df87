#include "export/restructuring.hpp"

#include <glm/gtx/transform.hpp>

#include "core/files.hpp"
#include "image/io.hpp"
#include "scene/staging.hpp"
#include "support/files.hpp"

namespace rayscope::test {
namespace {

using testing::HasSubstr;

class Restructured : public testing::Test {
protected:
    Restructured() {
        const float corners[] = {0, 1, 0, 2, 1, 0, 0, 2, 0, 0, 3, 1};
        folder.write("sofa.bin", {reinterpret_cast<const char*>(corners), sizeof(corners)});
        folder.write("sofa.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
            "nodes": [{"name": "legs", "mesh": 0}, {"name": "seat", "mesh": 1}], "materials": [{"name": "wood"}, {"name": "cloth"}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]},
                       {"primitives": [{"attributes": {"POSITION": 1}, "material": 1}]}],
            "buffers": [{"uri": "sofa.bin", "byteLength": 48}], "bufferViews": [{"buffer": 0, "byteLength": 48}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3},
                          {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "byteOffset": 12}]})");
        write_image(folder / "map.png", ByteImage(2, 2, {255, 0, 0, 255}));
        source.file = folder / "sofa.gltf";
        scene = load_scene(*source.file);
        scene.cameras.emplace_back();
    }

    void change(const std::function<void(Restructuring&)>& edit) {
        Restructuring next(source, scene);
        edit(next);
        source.text = next.text();
        scene = next.load();
    }

    const Material& material_of(size_t instance) const { return scene.materials[material_index(instance)]; }
    uint32_t material_index(size_t instance) const {
        return scene.meshes[scene.instances.at(instance).mesh].parts[0].material;
    }

    TemporaryFolder folder;
    SceneSource source;
    Scene scene;
};

TEST_F(Restructured, NewThingsStandBesideTheModelOnItsFloor) {
    change(&Restructuring::add_floor);
    EXPECT_NEAR(*ground_height(scene), 1, 1e-3);
    EXPECT_EQ(framing_bounds(scene).size(), vec3(2, 2, 1));
    for (const char* shape : {"box", "sphere", "cylinder", "torus"}) {
        const float right = framing_bounds(scene).max.x;
        change([&](Restructuring& next) { next.add_shape(shape, {.position = {0, 0, 9}}); });
        Scene alone = scene;
        alone.instances = {scene.instances.back()};
        EXPECT_GT(bounds_of(alone).min.x, right) << shape;
        EXPECT_NEAR(bounds_of(alone).min.y, *ground_height(scene), 1e-5) << shape;
    }
    change([&](Restructuring& next) { next.add_model(folder / "sofa.gltf", {.position = {99, 0, 0}}); });
    EXPECT_EQ(scene.objects.size(), 7);
    EXPECT_LT(scene.instances.back().transform[3].z, -1);
}

TEST_F(Restructured, AModelThatMovesAsOneKeepsOneTransform) {
    const mat4 motion = glm::translate(vec3(1, 2, 3)) * glm::rotate(pi / 2, vec3(0, 1, 0));
    for (Instance& instance : scene.instances) instance.transform = motion * instance.transform;
    change([](Restructuring& next) { next.duplicate(0); });
    EXPECT_THAT(source.text->bytes,
                testing::AllOf(HasSubstr("translate = [1, 2, 3]"), testing::Not(HasSubstr("move"))));
    ASSERT_EQ(scene.instances.size(), 4);
    EXPECT_EQ(scene.instances[3].transform[3], vec4(1, 2, 3, 1));
}

TEST_F(Restructured, PartsAndObjectsAreHiddenAndComeBack) {
    change([](Restructuring& next) { next.set_parts_hidden(0, {0}, true); });
    EXPECT_THAT(instance_names(scene), testing::ElementsAre("seat"));
    EXPECT_THAT(scene.objects[0].hidden_parts, testing::ElementsAre(testing::Pair(0, "legs")));
    change([](Restructuring& next) { next.set_hidden(0, true); });
    EXPECT_TRUE(scene.instances.empty());
    change([](Restructuring& next) {
        next.set_hidden(0, false);
        next.set_parts_hidden(0, {0}, false);
        next.duplicate(0, {1});
    });
    EXPECT_THAT(instance_names(scene), testing::ElementsAre("legs", "seat", "seat"));
}

TEST_F(Restructured, TexturesAndOverridesFollowTheirModel) {
    change(
        [&](Restructuring& next) { next.set_texture(material_index(1), TextureSlot::base_color, folder / "map.png"); });
    EXPECT_EQ(material_of(1).base_color, vec3(1));
    EXPECT_EQ(scene.images.at(material_of(1).texture(TextureSlot::base_color)->image).size(), ivec2(2));

    create_directory(folder / "elsewhere");
    save_scene(folder / "elsewhere/a.toml", source, scene);
    EXPECT_EQ(load_scene(folder / "elsewhere/a.toml").images.size(), 1);

    change([&](Restructuring& next) { next.replace_material(material_index(1), {.metallic = 1}); });
    EXPECT_TRUE(scene.images.empty());
    EXPECT_EQ(material_of(1).metallic, 1);
    change([](Restructuring& next) { next.remove(0); });
    EXPECT_THAT(source.text->bytes, testing::Not(HasSubstr("sofa")));
}

TEST_F(Restructured, OnlyOneCopyIsHiddenFromTheCameraAndItsEditsAreSaved) {
    change([](Restructuring& next) {
        next.duplicate(0);
        next.set_visible_to_camera(0, false);
    });
    EXPECT_TRUE(material_of(0).hidden_from_camera && !material_of(2).hidden_from_camera);
    scene.materials[material_index(0)].roughness = 0.125f;
    change([](Restructuring&) {});
    EXPECT_EQ(material_of(0).roughness, 0.125f);
}

TEST_F(Restructured, AnAreaLightFacesItsTargetAndIsSavedWhereItWasMoved) {
    change([](Restructuring& next) {
        next.add_area_light({.position = {0, 0, 4}, .size = {2, 1}, .radiance = {8, 4, 2}});
    });
    AreaLight& light = scene.area_lights.at(0);
    EXPECT_LT(glm::distance(transform_point(scene.instances[light.instance].transform, {0.5, 0, 0}), vec3(-1, 0, 4)),
              1e-6);
    light.position = {3, 0, 0};
    place_area_light(light, scene);
    const AreaLight moved = light;
    save_scene(folder / "lit.toml", source, scene);
    const Scene saved = load_scene(folder / "lit.toml");
    EXPECT_EQ(saved.area_lights.at(0), moved);
    EXPECT_LT(glm::distance(glm::normalize(vec3(saved.instances.back().transform[1])), vec3(-1, 0, 0)), 1e-6);
    change([](Restructuring& next) { next.remove_area_light(0); });
    EXPECT_EQ(scene.instances.size(), 2);
}

}  // namespace
}  // namespace rayscope::test
