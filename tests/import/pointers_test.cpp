// KHR_animation_pointer.

#include "gltf_fixture.hpp"
#include "scene/animation.hpp"

namespace rayscope::test {
namespace {

class Pointers : public AnimatedGltf {
protected:
    template <class Value>
    std::string pointing(std::string_view pointer, const std::vector<Value>& values,
                         std::string_view interpolation = "LINEAR") {
        return replaced(animate(0, "pointer", values, interpolation), R"("node": 0)",
                        fmt::format(R"("extensions": {{"KHR_animation_pointer": {{"pointer": "{}"}}}})", pointer));
    }
};

TEST_F(Pointers, AnimateAMaterialAndItsTextures) {
    write_png("a.png");
    primitive = R"("attributes": {"POSITION": 0}, "material": 0)";
    Scene scene = build(
        animations(
            {pointing<vec4>("/materials/0/pbrMetallicRoughness/baseColorFactor", {{1, 0, 0, 1}, {0, 0, 1, 0}}),
             pointing<vec3>("/materials/0/emissiveFactor", {vec3(0), {1, 0.5f, 0}}),
             pointing<vec2>("/materials/0/emissiveTexture/extensions/KHR_texture_transform/offset", {vec2(0), {4, 2}}),
             pointing<float>("/materials/0/pbrMetallicRoughness/roughnessFactor", {0, 3})}) +
        R"(,
        "materials": [{"alphaMode": "BLEND", "emissiveTexture": {"index": 0},
                       "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 10}}}],
        "images": [{"uri": "a.png"}], "textures": [{"source": 0}])");
    const Material& material = scene.materials.at(0);
    EXPECT_TRUE(material.emits()) << "a renderer must know from the start that it will";
    EXPECT_EQ(duration_of(scene), 3);
    pose(scene, 2);
    EXPECT_EQ(vec4(material.base_color, material.opacity), vec4(0.5f, 0, 0.5f, 0.5f));
    EXPECT_THAT(material.emission, is_near(vec3(5, 2.5f, 0), 1e-4f));
    EXPECT_EQ(material.texture(TextureSlot::emission).value().transform[2], vec2(2, 1));
    EXPECT_EQ(material.roughness, 1);
}

TEST_F(Pointers, AnimateALightACameraAndANode) {
    nodes = R"({"mesh": 0, "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}})";
    Scene scene = build(animations({pointing<float>("/extensions/KHR_lights_punctual/lights/0/intensity", {2, 6}),
                                    pointing<float>("/cameras/0/perspective/yfov", {0, pi / 2}),
                                    pointing<vec3>("/nodes/0/translation", {vec3(0), {4, 0, 0}}),
                                    pointing<float>("/materials/0/occlusionTexture/strength", {0, 1})}) +
                        R"(,
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "color": [1, 0.5, 0]}]}})");
    pose(scene, 2);
    EXPECT_EQ(scene.lights.at(0).intensity, vec3(4, 2, 0));
    EXPECT_FLOAT_EQ(scene.cameras.at(0).fov, 45);
    EXPECT_THAT(scene, spans({2, 0, 0}, {3, 1, 0}));
    EXPECT_THAT(scene.warnings, ElementsAre(HasSubstr("occlusionTexture/strength is left out")));
}

TEST_F(Pointers, ShowANodeThatStartsHidden) {
    nodes = R"({"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}})";
    Scene scene =
        build(animations({pointing<float>("/nodes/0/extensions/KHR_node_visibility/visible", {0, 1}, "STEP")}));
    EXPECT_LT(max_component(bounds_of(scene).size()), 1e-5f);
    pose(scene, 3);
    EXPECT_THAT(scene, spans(vec3(0), {1, 1, 0}));
}

}  // namespace
}  // namespace rayscope::test
