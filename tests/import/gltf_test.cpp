#include "core/files.hpp"
#include "gltf_fixture.hpp"

namespace rayscope::test {
namespace {
using enum TextureSlot;

constexpr std::string_view textured = R"("pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})";

TEST_F(Gltf, CornersThatMakeNoTriangleCostOnlyAWarning) {
    add<uint32_t>({0, 1, 2, 2, 1}, "SCALAR", 5125);
    primitive += R"(, "indices": 1)";
    const Scene scene = build();
    EXPECT_EQ(triangle_count(scene), 1);
    EXPECT_THAT(scene.warnings, ElementsAre(HasSubstr("fewer than 3 corners")));
}

TEST_F(Gltf, InterleavedAndNormalisedAttributes) {
    add_view(bytes_of<float>({0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 1, 0, 0, 3, 0, 1, 0, 0}), R"(, "byteStride": 24)");
    accessors.emplace_back(R"({"bufferView": 1, "count": 3, "type": "VEC3", "componentType": 5126})");
    accessors.push_back(replaced(accessors.back(), "{", R"({"byteOffset": 12, )"));
    add<glm::u8vec4>({red, red, {0, 51, 0, 102}}, "VEC4", unsigned_byte, R"(, "normalized": true)");
    add<glm::vec<2, uint16_t>>({{0, 0}, {65535, 0}, {0, 13107}}, "VEC2", unsigned_short, R"(, "normalized": true)");
    primitive = R"("attributes": {"POSITION": 1, "NORMAL": 2, "COLOR_0": 3, "TEXCOORD_1": 4})";
    const Geometry geometry = build().geometries.at(0);
    EXPECT_THAT(geometry.positions, ElementsAre(vec3(0), vec3(2, 0, 0), vec3(0, 3, 0)));
    EXPECT_THAT(geometry.normals, ElementsAre(vec3(0, 0, 1), vec3(0, 1, 0), vec3(1, 0, 0)));
    EXPECT_THAT(geometry.colors.at(2), is_near(vec4(0, 0.2, 0, 0.4)));
    EXPECT_THAT(geometry.uvs[1], ElementsAre(vec2(0), vec2(1, 0), is_near(vec2(0, 0.2))));
}

TEST_F(Gltf, ASparseAccessorNeedsNoView) {
    add_view(bytes_of<uint8_t>({1, 2}));
    add_view(bytes_of<vec3>({{4, 0, 0}, {0, 5, 0}}));
    accessors[0] = R"({"count": 3, "type": "VEC3", "componentType": 5126, "sparse": {"count": 2,
        "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 2}}})";
    EXPECT_THAT(build().geometries.at(0).positions, ElementsAre(vec3(0), vec3(4, 0, 0), vec3(0, 5, 0)));
}

TEST_F(Gltf, StripsAndFansKeepOneWinding) {
    add<vec3>({{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}, "VEC3");
    add<uint8_t>({0, 1, 3, 2}, "SCALAR", unsigned_byte);
    for (const char* form : {R"("mode": 5, "indices": 2)", R"("mode": 6)"}) {
        primitive = fmt::format(R"("attributes": {{"POSITION": 1}}, {})", form);
        EXPECT_THAT(area_vectors(build()), ElementsAre(vec3(0, 0, 0.5), vec3(0, 0, 0.5)));
    }
}

TEST_F(Gltf, NodesScaleThenTurnThenMoveTheirChildren) {
    nodes = R"({"children": [1], "translation": [10, 0, 0], "rotation": [0, 0, 0.70710678, 0.70710678],
                "scale": [2, 3, 1]}, {"mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,7,1]})";
    EXPECT_THAT(build(), spans({7, 0, 7}, {10, 2, 7}));
}

TEST_F(Gltf, AFlattenedNodeStaysAndAVanishedOneGoes) {
    nodes = R"({"mesh": 0, "scale": [2, 2, 0]}, {"mesh": 0, "scale": [0, 0, 0]})";
    const Scene scene = build();
    EXPECT_THAT(area_vectors(scene), ElementsAre(vec3(0, 0, 2)));
    EXPECT_EQ(glm::determinant(scene.instances.at(0).transform), 1);
}

TEST_F(Gltf, ASceneIsChosenByIndexOrName) {
    nodes = R"({"mesh": 0}, {"mesh": 0, "translation": [0, 0, 1]})";
    const char* scenes = R"("scene": 1, "scenes": [{"name": "near", "nodes": [0]}, {"nodes": [1]}])";
    EXPECT_EQ(bounds_of(build(scenes)).min.z, 1);
    EXPECT_EQ(bounds_of(build(scenes, {"0"})).min.z, 0);
    EXPECT_EQ(bounds_of(build(scenes, {"near"})).min.z, 0);
    EXPECT_THAT([&] { build(scenes, {"far"}); }, fails_with("no scene \"far\"", "0 \"near\""));
}

TEST_F(Gltf, ANodesMorphWeightsReplaceItsMeshs) {
    add<vec3>({{0, 0, 0}, {4, 0, 0}, {0, 0, 0}}, "VEC3");
    primitive += R"(, "targets": [{"POSITION": 1}])";
    nodes = R"({"mesh": 0}, {"mesh": 0, "weights": [0.25]})";
    const Scene scene = load("a.gltf", replaced(text(), R"("primitives")", R"("weights": [0.5], "primitives")"));
    EXPECT_THAT(area_vectors(scene), ElementsAre(vec3(0, 0, 1.5), vec3(0, 0, 1)));
}

TEST_F(Gltf, ASkinFollowsItsJointsAndNotItsNode) {
    add<glm::u8vec4>({{0, 1, 0, 0}, {0, 1, 0, 0}, {0, 1, 0, 0}}, "VEC4", unsigned_byte);
    add<vec4>({{1, 0, 0, 0}, {0.5, 0.5, 0, 0}, {0, 1, 0, 0}}, "VEC4");
    add<mat4>({mat4(1), mat4({1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, -1, 1})}, "MAT4");
    primitive = R"("attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2})";
    nodes = R"({"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {}, {"translation": [0, 0, 5]})";
    EXPECT_THAT(build(R"("skins": [{"joints": [1, 2], "inverseBindMatrices": 3}])").geometries.at(0).positions,
                ElementsAre(vec3(0), vec3(1, 0, 2), vec3(0, 1, 4)));
    EXPECT_THAT(build(R"("skins": [{"joints": [1, 2]}])"), spans(vec3(0), {1, 1, 5}));
}

TEST_F(Gltf, LightsFollowTheirNodes) {
    nodes += R"(, {"translation": [1, 2, 3], "rotation": [-0.70710678, 0, 0, 0.70710678],
                   "extensions": {"KHR_lights_punctual": {"light": 0}}},
                  {"extensions": {"KHR_lights_punctual": {"light": 1}}})";
    const Scene scene = build(R"("extensions": {"KHR_lights_punctual": {"lights": [
        {"type": "spot", "color": [1, 0.5, 0], "intensity": 8, "range": 6,
         "spot": {"innerConeAngle": 0.25, "outerConeAngle": 0.5}}, {"type": "directional"}]}})");
    ASSERT_EQ(scene.lights.size(), 2);
    EXPECT_THAT(scene.lights[0],
                testing::FieldsAre(LightType::spot, vec3(8, 4, 0), vec3(1, 2, 3), is_near(vec3(0, -1, 0)), 0.25f, 0.5f,
                                   6, 0, false, std::nullopt, nullptr));
    EXPECT_EQ(scene.lights[1].type, LightType::directional);
    EXPECT_EQ(scene.lights[1].intensity, vec3(1));
    EXPECT_EQ(scene.lights[1].direction, vec3(0, 0, -1));
}

TEST_F(Gltf, MeshoptCompressionGivesTheUncompressedMesh) {
    const Scene packed = load_scene(project_file("tests/import/files/wedge_meshopt.glb"));
    const Scene plain = load_scene(project_file("tests/import/files/wedge.obj"));
    EXPECT_THAT(packed, spans(vec3(0), {1, 2, 3}, 1e-3f));
    std::vector<testing::Matcher<vec3>> faces;
    for (const vec3 area : area_vectors(plain)) faces.push_back(is_near(area, 1e-3f));
    EXPECT_THAT(area_vectors(packed), testing::UnorderedElementsAreArray(faces));
    EXPECT_THAT(packed.geometries.at(0).normals, testing::Contains(is_near(vec3(6, 3, 2) / 7.0f, 0.02f)));
}

TEST_F(Gltf, MaterialFactors) {
    const Material material = with_material(R"("doubleSided": true, "alphaMode": "MASK", "alphaCutoff": 0.25,
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 0.75], "metallicFactor": 0, "roughnessFactor": 0.125},
        "emissiveFactor": [1, 0, 0.5], "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
            "KHR_materials_ior": {"ior": 2},
            "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [2, 1, 0.5]},
            "KHR_materials_transmission": {"transmissionFactor": 1.0},
            "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 3, "attenuationColor": [0, 1, 0]},
            "KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.25},
            "KHR_materials_sheen": {"sheenColorFactor": [0, 0, 1], "sheenRoughnessFactor": 0.75},
            "KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": -1}})")
                                  .materials.at(0);
    EXPECT_TRUE(material.double_sided && material.solid && !material.unlit);
    EXPECT_EQ(material.alpha_mode, AlphaMode::mask);
    EXPECT_EQ(vec4(material.base_color, material.opacity), vec4(1, 0.5, 0, 0.75));
    EXPECT_EQ(vec4(material.alpha_cutoff, material.metallic, material.roughness, material.ior),
              vec4(0.25, 0, 0.125, 2));
    EXPECT_EQ(material.emission, vec3(4, 0, 2));
    EXPECT_EQ(vec4(material.specular_color, material.specular), vec4(2, 1, 0.5, 0.5));
    EXPECT_EQ(vec4(material.attenuation_color, material.attenuation_distance), vec4(0, 1, 0, 3));
    EXPECT_EQ(vec3(material.transmission, material.clearcoat, material.clearcoat_roughness), vec3(1, 0.5, 0.25));
    EXPECT_EQ(vec4(material.sheen_color, material.sheen_roughness), vec4(0, 0, 1, 0.75));
    EXPECT_EQ(vec2(material.anisotropy, material.anisotropy_rotation), vec2(0.5, -1));
    EXPECT_TRUE(with_material(R"("extensions": {"KHR_materials_unlit": {}})").materials.at(0).unlit);
}

TEST_F(Gltf, OneImageServesSlotsThroughTheirOwnChannelsAndTransforms) {
    write_png("a.png");
    const Scene scene = with_material(R"("pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0},
        "baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform":
            {"offset": [10, 20], "rotation": 1.57079633, "scale": [2, 3], "texCoord": 1}}}})");
    const Material& material = scene.materials.at(0);
    EXPECT_EQ(scene.images.size(), 1);
    EXPECT_EQ(material.texture(roughness), (Texture{0, 0, 1, Wrap::clamp, Wrap::mirror, true}));
    EXPECT_EQ(material.texture(metallic).value().channel, 2);
    EXPECT_EQ(material.texture(base_color).value().uv_set, 1);
    EXPECT_THAT(material.texture(base_color)->transform * vec3(1), is_near(vec2(13, 18)));
    EXPECT_FALSE(material.texture(opacity)) << "OPAQUE ignores alpha";
}

TEST_F(Gltf, SpecularGlossinessBecomesSpecularColourAndRoughness) {
    write_png("a.png", {10, 20, 30, 200});
    const Scene scene = with_material(R"("extensions": {"KHR_materials_pbrSpecularGlossiness": {
        "diffuseFactor": [0.5, 0.25, 0, 1], "specularFactor": [1, 0.5, 0.25], "glossinessFactor": 0.5,
        "specularGlossinessTexture": {"index": 0}}})");
    const Material& material = scene.materials.at(0);
    EXPECT_EQ(material.base_color, vec3(0.5, 0.25, 0));
    EXPECT_EQ(material.specular_color, vec3(1, 0.5, 0.25));
    EXPECT_EQ(vec3(material.metallic, material.ior, material.roughness), vec3(0, 0, 1));
    EXPECT_EQ(texel(scene, material, specular_color), glm::u8vec4(10, 20, 30, 200));
    EXPECT_EQ(texel(scene, material, roughness).r, 155);
}

TEST_F(Gltf, WebpIsPreferredToItsFallback) {
    folder.write("a.webp", read_file(project_file("tests/image/files/two_pixels.webp")));
    primitive += R"(, "material": 0)";
    const Scene scene = build(fmt::format(R"("extensionsRequired": ["EXT_texture_webp"], "materials": [{{{}}}],
        "images": [{{"uri": "absent.png"}}, {{"uri": "a.webp"}}],
        "textures": [{{"source": 0, "extensions": {{"EXT_texture_webp": {{"source": 1}}}}}}])",
                                          textured));
    EXPECT_EQ(texel(scene, scene.materials.at(0), base_color), red);
    EXPECT_THAT(scene.warnings, IsEmpty());
}

TEST_F(Gltf, UrisLoadEscapedOrNot) {
    for (const char* name : {"a b.png", "100%.png", "a+b.png", "c%20d.png"}) write_png(name);
    for (const char* uri : {"a%20b.png", "a b.png", "100%25.png", "100%.png", "a+b.png", "c%20d.png"}) {
        EXPECT_EQ(with_material(textured, uri).images.size(), 1) << uri;
    }
}

TEST_F(Gltf, WhatIsLeftOutIsNamed) {
    const Scene scene = with_material(textured, "absent.png");
    EXPECT_THAT(scene.warnings, ElementsAre(HasSubstr("absent.png")));
    EXPECT_FALSE(scene.materials.at(0).texture(base_color));
    primitive = R"("attributes": {"POSITION": 0})";
    EXPECT_THAT(
        build(R"("extensionsUsed": ["VRM"], "extensions": {"VRM": {"version": "1.0", "mode": "any"}})").warnings,
        ElementsAre(HasSubstr("VRM")));
}

TEST_F(Gltf, ATriangleWithACornerThatIsNotFiniteIsLeftOut) {
    add<vec3>({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, std::nanf("")}}, "VEC3");
    primitive = R"("attributes": {"POSITION": 1}, "mode": 5)";
    const Scene scene = build();
    EXPECT_THAT(area_vectors(scene), ElementsAre(vec3(0, 0, 0.5)));
    EXPECT_THAT(scene.warnings, ElementsAre(HasSubstr("not finite")));
}

TEST_F(Gltf, FaultsAreRefusedByName) {
    add<uint8_t>({0, 1, 3}, "SCALAR", unsigned_byte);
    const std::string good = text();
    const std::string deep = R"("deep": )" + std::string(300, '[') + std::string(300, ']') + R"(, "asset")";
    const std::array<std::string_view, 3> faults[] = {
        {R"("2.0")", R"("1.0")", "glTF version 1.0"},
        {R"("asset")", R"("other")", "not a glTF file"},
        {R"("asset")", R"("extensionsRequired": ["KHR_texture_basisu"], "asset")", "KHR_texture_basisu"},
        {R"("asset")", deep, "nested deeper"},
        {"a.bin", "absent.bin", "absent.bin: cannot read"},
        {"a.bin", "data:,text", "base64"},
        {R"("byteLength": 36)", R"("byteLength": 3600)", "bufferViews[0] needs 3600 bytes"},
        {R"("count": 3)", R"("count": 4)", "accessors[0] needs 48 bytes"},
        {R"("count": 3)", R"("count": 4000000000)", "more than the limit"},
        {R"("VEC3")", R"("VEC2")", "2 components"},
        {R"("POSITION": 0})", R"("POSITION": 0}, "indices": 1)", "index 3 is out of range"},
        {R"("POSITION": 0})", R"("POSITION": 0}, "material": 2)", "materials[2]"},
        {R"("POSITION": 0)", R"("POSITION": 7)", "accessors[7]"},
        {R"("mesh": 0)", R"("mesh": 1)", "meshes[1]"},
        {R"("mesh": 0)", R"("mesh": "0")", "nodes[0].mesh"},
        {R"("mesh": 0)", R"("mesh": 0,)", "line 2"},
        {R"("mesh": 0)", R"("mesh": 0, "scale": [2])", "scale has 1 numbers"},
        {R"("mesh": 0)", R"("mesh": 0, "scale": 2)", "nodes[0].scale is 2, and must be a list of numbers"},
        {R"("mesh": 0)", R"("mesh": 0, "translation": ["n/a", 0, 0])", "nodes[0].translation is"},
        {R"("mesh": 0)", R"("mesh": 0.5)", "nodes[0].mesh is 0.5, and must be a whole number"},
        {R"("count": 3)", R"("count": 3, "normalized": 1)", "normalized is 1, and must be true or false"},
        {R"("mesh": 0)", R"("name": "loop", "children": [0])", "\"loop\" is its own ancestor"},
    };
    for (const auto& [from, to, cause] : faults) expect_refusal("a.gltf", replaced(good, from, to), std::string(cause));
    expect_refusal("a.gltf", good.substr(0, 100), "not valid JSON");
}

}  // namespace
}  // namespace rayscope::test
