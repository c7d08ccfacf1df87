#include "scene/animation.hpp"

#include "gltf_fixture.hpp"

namespace rayscope::test {
namespace {

mat4 transform_at(Scene& scene, float seconds, size_t instance = 0) {
    pose(scene, seconds);
    return scene.instances.at(instance).transform;
}

vec3 place_at(Scene& scene, float seconds, size_t instance = 0) {
    return transform_at(scene, seconds, instance)[3];
}

TEST_F(AnimatedGltf, StepAndLinearKeysHoldAtTheirEnds) {
    nodes = R"({"mesh": 0, "translation": [0, 9, 0]}, {"mesh": 0}, {"mesh": 0})";
    Scene scene = build(animations({slide(0), animate<vec3>(2, "translation", {vec3(0), {4, 0, 0}}, "STEP")}));
    EXPECT_EQ(scene.instances[0].transform[3].y, 9) << "as loaded, it is in the default pose";
    EXPECT_EQ(duration_of(scene), 3);
    EXPECT_THAT(movers_of(scene), testing::FieldsAre(ElementsAre(0, 2), IsEmpty()));
    for (const auto& [seconds, linear, step] : {std::array{0.f, 0.f, 0.f}, {1.5, 1, 0}, {3, 4, 4}, {99, 4, 4}}) {
        EXPECT_EQ(place_at(scene, seconds), vec3(linear, 0, 0));
        EXPECT_EQ(place_at(scene, seconds, 2), vec3(step, 0, 0));
    }
    EXPECT_EQ(duration_of(build()), 0);
}

TEST_F(AnimatedGltf, ASplinesTangentsAreScaledByItsInterval) {
    const std::vector<vec3> keys = {vec3(99), vec3(0), {0, 1, 0}, {0, 0, 1}, {1, 0, 0}, vec3(99)};
    Scene scene = build(animations({animate(0, "translation", keys, "CUBICSPLINE")}));
    EXPECT_THAT(place_at(scene, 1.5f), is_near(vec3(10, 2 * 9, 2 * -3) / 64.0f));
    EXPECT_EQ(place_at(scene, 3), vec3(1, 0, 0));
}

TEST_F(AnimatedGltf, RotationsTakeTheShortArcAtConstantSpeed) {
    const vec4 third_of_a_turn(0, 0, std::sin(pi / 3), std::cos(pi / 3));
    for (const float sign : {1.0f, -1.0f}) {
        Scene scene = build(animations({animate<vec4>(0, "rotation", {{0, 0, 0, 1}, sign * third_of_a_turn})}));
        EXPECT_THAT(vec3(transform_at(scene, 1.5f)[0]), is_near(vec3(std::sqrt(0.75f), 0.5, 0)));
    }
}

TEST_F(AnimatedGltf, ChildrenAndTheirGpuInstancesMoveWithTheirParents) {
    nodes = R"({"mesh": 0, "translation": [0, 0, 1], "extensions": {"EXT_mesh_gpu_instancing":
                {"attributes": {"TRANSLATION": 0}}}}, {"children": [0]}, {"children": [1], "scale": [2, 2, 2]})";
    Scene scene = build(animations({slide(1)}));
    EXPECT_EQ(place_at(scene, 2, 0), vec3(4, 0, 2));
    EXPECT_EQ(place_at(scene, 2, 2), vec3(4, 2, 2));
}

TEST_F(AnimatedGltf, WhatCollapsesOrFliesAwayStaysUsable) {
    nodes = R"({"mesh": 0, "scale": [0, 0, 0]}, {"mesh": 0, "name": "grows", "scale": [0, 0, 0]})";
    for (const vec3 scale : {vec3(0), vec3(2, 2, 0), vec3(2, 0, 0), vec3(1e30f), vec3(std::nanf(""))}) {
        Scene scene = build(animations({animate<vec3>(1, "scale", {vec3(1), scale})}));
        EXPECT_THAT(movers_of(scene).instances, ElementsAre(0)) << "the still one is left out";
        EXPECT_EQ(name_of_instance(scene, 0), "grows");
        EXPECT_EQ(transform_at(scene, 1), mat4(1));
        EXPECT_TRUE(std::isnormal(glm::determinant(transform_at(scene, 3)))) << scale;
        EXPECT_THAT(scene, spans(vec3(0), scale.y == 2 ? scale : vec3(0)));
    }
}

TEST_F(AnimatedGltf, MorphWeightsBelongToTheirNode) {
    add<vec3>({vec3(0), {2, 0, 0}, vec3(0)}, "VEC3");
    add<vec3>({vec3(0), vec3(0), {0, 1e30f, 0}}, "VEC3");
    primitive += R"(, "targets": [{"POSITION": 2}, {"POSITION": 3}])";
    nodes = R"({"mesh": 0, "weights": [1, 0], "scale": [0, 0, 0]}, {"mesh": 0}, {"mesh": 0})";
    Scene scene = build(animations({animate<float>(2, "weights", {1, 0, 3, 1e-30f})}));
    EXPECT_THAT(movers_of(scene), testing::FieldsAre(IsEmpty(), ElementsAre(1)));
    pose(scene, 2);
    EXPECT_THAT(area_vectors(scene), ElementsAre(vec3(0, 0, 0.5), is_near(vec3(0, 0, 5 * 1.5 / 2))));

    scene = build(animations({animate<float>(2, "weights", {0, 0, 0, 1e30f})}));
    pose(scene, 3);
    EXPECT_TRUE(is_usable(bounds_of(scene).max));
}

TEST_F(AnimatedGltf, GeneratedTangentsFollowASkinAcrossSplitVertices) {
    // Two triangles lie on top of each other with mirrored UVs. They share vertex 0, and each has its own joint at its
    // other vertices.
    add<vec3>({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 0, 0}, {0, 1, 0}}, "VEC3");
    add<vec2>({{0, 0}, {1, 0}, {0, -1}, {-1, 0}, {0, -1}}, "VEC2");
    add(std::vector<glm::u8vec4>(5, {0, 1, 0, 0}), "VEC4", unsigned_byte);
    add<vec4>({{1, 0, 0, 0}, {1, 0, 0, 0}, {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 1, 0, 0}}, "VEC4");
    add<uint8_t>({0, 1, 2, 0, 3, 4}, "SCALAR", unsigned_byte);
    add(std::vector<vec3>(5, {0, 0, 1}), "VEC3");
    primitive = R"("attributes": {"POSITION": 2, "TEXCOORD_0": 3, "JOINTS_0": 4, "WEIGHTS_0": 5, "NORMAL": 7},
                   "indices": 6, "material": 0)";
    nodes = R"({"mesh": 0, "skin": 0}, {}, {})";
    const std::string turn = animate<vec4>(1, "rotation", {{0, 0, 0, 1}, {0, 1, 0, 0}});
    Scene scene = build(animations({turn}) + R"(, "skins": [{"joints": [1, 2]}], "materials":
        [{"extensions": {"KHR_materials_anisotropy": {"anisotropyStrength": 1}}}])");
    const Geometry &geometry = scene.geometries.at(0), before = geometry;
    EXPECT_EQ(geometry.positions.size(), 6);
    pose(scene, 2);
    EXPECT_EQ(geometry.triangles, before.triangles);
    EXPECT_THAT(area_vectors(scene), ElementsAre(is_near(vec3(0.5, 0, 0)), vec3(0, 0, 0.5)));
    EXPECT_THAT(at_corners(geometry, geometry.normals)[1], is_near(vec3(1, 0, 0)));
    const auto turned = is_near(vec4(0, 0, -1, 1)), still = is_near(vec4(-1, 0, 0, -1));
    EXPECT_THAT(at_corners(geometry, geometry.tangents),
                ElementsAre(turned, turned, turned, is_near(vec4(0, 0, 1, -1)), still, still));
}

TEST_F(AnimatedGltf, AnimationsThatOverlapAreAlternatives) {
    const std::string both = animations({slide(0), animate<vec3>(0, "translation", {vec3(0), {0, 8, 0}})});
    for (const auto& [choice, end] : std::vector<std::pair<std::optional<std::string>, vec3>>{
             {std::nullopt, {4, 0, 0}}, {"1", {0, 8, 0}}, {"clip 1", {0, 8, 0}}}) {
        Scene scene = build(both, {.animation = choice});
        EXPECT_EQ(place_at(scene, 3), end);
    }
    EXPECT_THAT([&] { build(both, {.animation = "run"}); }, fails_with("no animation \"run\"", "1 \"clip 1\""));
    Scene scene = load("a.toml",
                       "version = 1\n[[object]]\nmodel = 'a.gltf'\nanimation = 1\n"
                       "[[object]]\nmodel = 'a.gltf'\nanimation = 'clip 0'");
    EXPECT_EQ(place_at(scene, 3, 0), vec3(0, 8, 0));
    EXPECT_EQ(place_at(scene, 3, 1), vec3(4, 0, 0));
}

TEST_F(AnimatedGltf, EachCopyInASceneFileMovesWithItsLightAndCamera) {
    write_lit_slider();
    Scene scene = load("a.toml", R"(version = 1
        object = [{ shape = "quad", name = "floor" },
                  { model = "a.gltf", rotate = [0, 90, 0], grid = { count = [1, 2, 1], step = 10 } }])");
    EXPECT_THAT(movers_of(scene).instances, ElementsAre(1, 3));
    EXPECT_EQ(name_of_instance(scene, 0), "floor");
    EXPECT_EQ(name_of_instance(scene, 3), "slider");
    EXPECT_EQ(place_at(scene, 2, 3), vec3(0, 10, -2));
    ASSERT_EQ(scene.lights.size(), 4);
    EXPECT_EQ(scene.lights[2].position, vec3(0, 10, -2));
    EXPECT_EQ(scene.lights[2].direction, vec3(-1, 0, 0));
    EXPECT_EQ(scene.cameras.at(0).position, vec3(0, 0, -2));
    EXPECT_THAT(axes_of(scene.cameras[0]).forward, is_near(vec3(-1, 0, 0)));

    scene.lights[0].position = vec3(7);
    scene.lights[2].intensity = vec3(5);
    scene.lights.erase(scene.lights.begin() + 1);
    pose(scene, 3);
    EXPECT_EQ(scene.lights[0].position, vec3(7)) << "a light that was moved by hand stays";
    EXPECT_EQ(scene.lights[1].position, vec3(0, 10, -4));
}

TEST_F(AnimatedGltf, AMovedInstanceKeepsItsOffset) {
    Scene scene = build(animations({slide(0)}));
    mat4 lifted = transform_at(scene, 2);
    lifted[3].y = 5;
    move_instance(scene, 0, lifted);
    EXPECT_EQ(scene.instances[0].transform, lifted);
    EXPECT_EQ(place_at(scene, 3), vec3(4, 5, 0));
}

TEST_F(AnimatedGltf, FaultyAnimationsAreRefusedByName) {
    add<float>({2, 1}, "SCALAR");
    const std::string good = text(animations({slide(0)}));
    const std::array<std::string_view, 3> faults[] = {
        {R"("input": 1)", R"("input": 2)", "accessors[2] must hold times that are finite and rise"},
        {R"("input": 1)", R"("input": 9)", "accessors[9] is out of range"},
        {R"("output": 3)", R"("output": 0)", "3 elements does not fit its 2 times"},
        {R"("node": 0)", R"("node": 5)", "nodes[5] is out of range"},
        {R"("sampler": 0)", R"("sampler": 1)", "samplers[1] is out of range"},
        {"LINEAR", "BOUNCY", "BOUNCY"},
        {"translation", "rotation", "holds rotations or colours, which must be VEC4"},
    };
    for (const auto& [from, to, cause] : faults) expect_refusal("a.gltf", replaced(good, from, to), std::string(cause));
    EXPECT_EQ(duration_of(load("a.gltf", replaced(good, R"("node": 0,)", ""))), 0) << "an extension's channel";
}

TEST_F(Gltf, EveryFileThatWasReadOrSoughtIsListedOnce) {
    with_material(R"("emissiveTexture": {"index": 0})", "absent.png");
    write_png("sky.png");
    folder.write("b.mtl", "newmtl m\nmap_Kd sky.png");
    folder.write("b.obj", "mtllib b.mtl c.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3");
    const Scene scene = load("a.toml", R"(version = 1
        environment = { type = "image", file = "sky.png" }
        material.m.textures.normal = "n.png"
        object = [{ model = "a.gltf" }, { model = "b.obj" }])");
    std::vector<std::filesystem::path> files;
    for (const char* name :
         {"a.toml", "sky.png", "n.png", "a.gltf", "a.bin", "absent.png", "b.obj", "b.mtl", "c.mtl"}) {
        files.push_back(folder / name);
    }
    EXPECT_EQ(scene.files, files);
    EXPECT_EQ(scene.environment.file, folder / "sky.png");
    EXPECT_EQ(name_of_instance(scene, 1), "b");
    EXPECT_THAT(load_default_scene().files, IsEmpty());
}

}  // namespace
}  // namespace rayscope::test
