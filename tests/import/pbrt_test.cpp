#include "fixture.hpp"
#include "image/io.hpp"

namespace rayscope::test {
namespace {

using Pbrt = Loading;

const std::string one_triangle = R"(Shape "trianglemesh" "point3 P" [0 0 0  1 0 0  0 1 0])"
                                 "\n";

TEST_F(Pbrt, WhatIsOnTheRightInPbrtStaysOnTheRight) {
    // pbrt is left-handed, so a camera that looks along +Z has +X on its right, unless its transform mirrors.
    for (const auto& [mirror, side] : {std::pair("", 1), {"Scale -1 1 1\n", -1}}) {
        const Scene scene = load("a.pbrt", mirror + std::string(R"(LookAt 0 0 -5  0 0 0  0 1 0
            Camera "perspective" "float fov" 90
            Film "rgb" "integer xresolution" [100] "integer yresolution" [200]
            WorldBegin
            LightSource "point" "point3 from" [3 0 0]
            Translate 3 0 0 Shape "sphere")"));
        const vec3 right = axes_of(scene.cameras.at(0)).right;
        EXPECT_NEAR(glm::dot(right, bounds_of(scene).center()), 3 * side, 1e-5);
        EXPECT_NEAR(glm::dot(right, scene.lights.at(0).position), 3 * side, 1e-5);
        EXPECT_NEAR(scene.cameras[0].fov, 126.87f, 0.01) << "the angle is that of the shorter side";
        EXPECT_FALSE(scene.settings.display.auto_exposure);
    }
}

TEST_F(Pbrt, BlocksRestoreTheStateAndObjectsAreInstanced) {
    folder.write("parts/b.pbrt", one_triangle);
    const Scene scene = load("a.pbrt", R"(WorldBegin
        MakeNamedMaterial "red" "string type" "diffuse" "rgb reflectance" [1 0 0]
        AttributeBegin NamedMaterial "red" ReverseOrientation AreaLightSource "diffuse" "blackbody L" 6500 "float scale" 2
          Translate 5 0 0 Scale 2 2 2 Include "parts/b.pbrt"
        AttributeEnd  # a comment
        ObjectBegin "one" Translate 0 0 1 Include "parts/b.pbrt" ObjectEnd
        ObjectInstance "one" Translate 0 -4 0 ObjectInstance "one")");
    EXPECT_THAT(scene.warnings, IsEmpty());
    EXPECT_THAT(scene, spans({0, -4, 0}, {7, 2, 1}));
    EXPECT_THAT(area_vectors(scene), ElementsAre(vec3(0, 0, -2), vec3(0, 0, 0.5f), vec3(0, 0, 0.5f)));
    EXPECT_THAT(material_names(scene), ElementsAre("red", "diffuse"));
    EXPECT_THAT(scene.materials[0].emission, is_near(vec3(2), 0.12f)) << "6500 K is nearly white";
    EXPECT_FALSE(scene.materials[1].emits());
}

TEST_F(Pbrt, RoughnessIsRemappedUnlessTheFileSaysNot) {
    const auto roughness = [&](const std::string& more) {
        return load("a.pbrt", R"(Material "conductor" "spectrum eta" "metal-Au-eta" "float roughness" 0.0625 )" + more +
                                  one_triangle)
            .materials[0]
            .roughness;
    };
    EXPECT_FLOAT_EQ(roughness(""), 0.5f);
    EXPECT_FLOAT_EQ(roughness("\"bool remaproughness\" false "), 0.25f);
}

TEST_F(Pbrt, AnEqualAreaMapBecomesOurs) {
    // The middle of the square is +Z, its corners are -Z, and the middle of its right side is +X.
    FloatImage square(32, 32, vec4(0, 0, 0, 1));
    for (int y = 12; y < 20; ++y) {
        for (int x = 12; x < 20; ++x) square.at(x, y).r = square.at(x + 12, y).g = 1;
    }
    write_image(folder / "sky.pfm", square);
    const Scene scene =
        load("a.pbrt", R"(Rotate -90 1 0 0 LightSource "infinite" "string filename" "sky.pfm" "float scale" 3)");
    const auto& map = std::get<FloatImage>(scene.environment.source);
    EXPECT_EQ(map.at(5, 0), vec4(3, 0, 0, 1));
    EXPECT_EQ(map.at(48, 15), vec4(0, 3, 0, 1));
    EXPECT_EQ(map.at(16, 15), vec4(0, 0, 0, 1));

    const Scene saved = load("a.toml", "version = 1\nenvironment = { type = 'image', file = 'a.pbrt' }");
    EXPECT_EQ(std::get<FloatImage>(saved.environment.source).pixels, map.pixels);
}

TEST_F(Pbrt, NamesMayBeDefinedAfterTheirUse) {
    const Scene scene = load("a.pbrt", R"(WorldBegin
        NamedMaterial "glass" MediumInterface "tea" "" Shape "sphere"
        MediumInterface "" "" Material "diffuse" "texture reflectance" "paint" Shape "disk"
        MakeNamedMaterial "glass" "string type" "dielectric"
        MakeNamedMedium "tea" "string type" "homogeneous" "rgb sigma_a" [1 2 3]
        Texture "paint" "spectrum" "constant" "rgb value" [1 0 0]
        Texture "paint" "float" "constant" "float value" 0.1)");
    EXPECT_THAT(scene.warnings, IsEmpty());
    EXPECT_EQ(scene.materials.at(0).absorption, vec3(1, 2, 3));
    EXPECT_EQ(scene.materials.at(1).base_color, vec3(1, 0, 0)) << "a number's texture has a name of its own";
}

TEST_F(Pbrt, ALightWithAnAlphaOfZeroStillShines) {
    const Scene scene = load("a.pbrt", R"(WorldBegin AreaLightSource "diffuse" Shape "disk" "float alpha" 0)");
    EXPECT_TRUE(scene.materials.at(0).hidden_from_camera);
    EXPECT_EQ(scene.materials[0].opacity, 1);
    EXPECT_EQ(scene.materials[0].emission, vec3(1));
}

TEST_F(Pbrt, AHoleLeavesTheCamerasFogAroundIt) {
    const Scene scene = load("a.pbrt", R"(MakeNamedMedium "mist" "string type" "homogeneous" "rgb sigma_a" [1 2 3]
        MediumInterface "" "mist" Camera "perspective" WorldBegin Material "interface" Shape "sphere")");
    EXPECT_EQ(scene.fog.absorption, vec3(1, 2, 3));
    EXPECT_TRUE(scene.materials.at(0).volume);
    EXPECT_EQ(scene.materials[0].absorption, vec3(0));
}

TEST_F(Pbrt, AMediumThatNothingHoldsGivesAWarning) {
    const Scene scene = load("a.pbrt", R"(WorldBegin MakeNamedMedium "tea" "string type" "homogeneous"
        MediumInterface "" "tea" Material "dielectric" Shape "sphere")");
    EXPECT_THAT(scene.warnings, ElementsAre(HasSubstr("a medium that is not inside glass")));
}

TEST_F(Pbrt, ALongChainOfTexturesIsRefused) {
    std::string text = R"(WorldBegin Texture "t" "spectrum" "checkerboard")";
    for (int i = 0; i < 33; ++i) text += R"( Texture "t" "spectrum" "mix" "texture tex1" "t")";
    expect_refusal("a.pbrt", text, "more than the limit of 32");
}

TEST_F(Pbrt, AMediumFillsTheSideThatItsInterfaceNames) {
    const std::string start = R"(MakeNamedMedium "gas" "string type" "homogeneous" "rgb sigma_s" [1 2 3] "float scale" 2
        Material "interface" MediumInterface )";
    const Scene inside = load("a.pbrt", start + R"("gas" "" )" + one_triangle),
                outside = load("a.pbrt", start + R"("" "gas" )" + one_triangle);
    EXPECT_TRUE(inside.materials.at(0).is_boundary());
    EXPECT_EQ(inside.materials[0].scattering, vec3(2, 4, 6));
    EXPECT_EQ(area_vectors(inside)[0], -area_vectors(outside)[0]);
}

TEST_F(Pbrt, ErrorsHaveTheirFileAndLine) {
    expect_refusal("a.pbrt", "WorldBegin\r\n\r\nShap \"sphere\"", ":3: \"Shap\" is no statement");
    expect_refusal("a.pbrt", "WorldBegin\nTranslate 1 2\nWorldBegin", ":3: expected a finite number");
    expect_refusal("a.pbrt", "WorldBegin\nNamedMaterial \"x\"", ":2: no material is called");
    expect_refusal("a.pbrt", "WorldBegin\nAttributeBegin\n" + one_triangle, ":2: this block has no end");
    expect_refusal("a.pbrt", one_triangle + "\"integer indices\" [0 1 3]", ":1: the index 3 is out of range");
    expect_refusal("a.pbrt", "\nInclude \"a.pbrt\"", "a.pbrt includes itself");
    folder.write("b.pbrt", "\nShape \"sphere\" \"float radius\" [1 2]");
    expect_refusal("a.pbrt", "Include \"b.pbrt\"", "b.pbrt:2: \"radius\" needs 1 number");
}

TEST_F(Pbrt, AnIncludedFileOfAnotherKindIsNotQuoted) {
    folder.write("password", "swordfish");
    EXPECT_THAT(
        [&] { load("a.pbrt", "Include \"password\""); },
        testing::ThrowsMessage<Error>(AllOf(HasSubstr("not a pbrt file"), testing::Not(HasSubstr("swordfish")))));
}

TEST_F(Pbrt, PublishedScenesHaveTheSameShapeAndCameraInBothForms) {
    SKIP_WITHOUT_DATA();
    for (const std::string name : {"cornell-box", "staircase2", "veach-bidir", "veach-mis"}) {
        const Scene ours = load_scene(data_file("pbrt/" + name + "/scene-v4.pbrt")),
                    other = load_scene(data_file("mitsuba/" + name + "/scene.xml"));
        EXPECT_THAT(ours, spans(bounds_of(other).min, bounds_of(other).max, 1e-3f)) << name;
        EXPECT_EQ(triangle_count(ours), triangle_count(other)) << name;
        EXPECT_NEAR(ours.cameras.at(0).fov, other.cameras.at(0).fov, 1e-3) << name;
        EXPECT_THAT(axes_of(ours.cameras[0]).right, is_near(axes_of(other.cameras[0]).right, 1e-4f)) << name;
    }
}

}  // namespace
}  // namespace rayscope::test
