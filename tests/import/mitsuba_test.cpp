#include <fmt/format.h>
#include <zlib.h>

#include "fixture.hpp"

namespace rayscope::test {
namespace {

class Mitsuba : public Loading {
protected:
    static std::string scene_of(std::string_view elements, std::string_view version = "3.0.0") {
        return fmt::format("<scene version=\"{}\">\n{}</scene>", version, elements);
    }

    Scene read(std::string_view elements, std::string_view version = "3.0.0") const {
        return load("a.xml", scene_of(elements, version));
    }

    Material material_of(std::string_view bsdf) const {
        return read(fmt::format(R"(<shape type="rectangle">{}</shape>)", bsdf)).materials.back();
    }
};

TEST_F(Mitsuba, TheCameraTheFilmAndTheDepthAreTheFilesOwnInEitherSpelling) {
    const std::string modern = R"(<default name="w" value="400"/>
        <integrator type="path"><integer name="max_depth" value="5"/></integrator>
        <sensor type="perspective"><float name="fov" value="90"/>
          <transform name="to_world"><lookat origin="1, 2, 3" target="1, 2, -7" up="0, 1, 0"/></transform>
          <sampler type="independent"><integer name="sample_count" value="12"/></sampler>
          <film type="hdrfilm"><integer name="width" value="$w"/><integer name="height" value="200"/><rfilter type="tent"/></film>
        </sensor><shape type="cube"/>)";
    const std::string old = replaced(replaced(replaced(modern, "max_depth", "maxDepth"), "to_world", "toWorld"),
                                     "sample_count", "sampleCount");
    for (const Scene& scene : {read(modern), read(old, "0.6.0")}) {
        EXPECT_THAT(scene.warnings, IsEmpty());
        EXPECT_EQ(scene.settings, (Settings{ivec2(400, 200), 12, {.bounces = 4, .filter = PixelFilter::tent}}));
        EXPECT_NEAR(scene.cameras.at(0).fov, 53.130f, 1e-3);
        EXPECT_THAT(scene.cameras[0].position, is_near(vec3(1, 2, 3)));
        EXPECT_THAT(axes_of(scene.cameras[0]).forward, is_near(vec3(0, 0, -1)));
        EXPECT_EQ(std::get<vec3>(scene.environment.source), vec3(0));
    }
}

TEST_F(Mitsuba, TransformsApplyInTheOrderWrittenAndInstancesShareTheirGroup) {
    const Scene scene = read(R"(
        <shape type="shapegroup" id="g">
          <shape type="rectangle"><transform name="to_world"><scale x="-2"/><translate z="1"/></transform></shape></shape>
        <shape type="instance"><ref id="g"/></shape>
        <shape type="instance"><ref id="g"/><transform name="to_world"><translate x="10"/><rotate z="1" angle="90"/></transform></shape>)");
    EXPECT_THAT(scene, spans({-2, -1, 1}, {2, 12, 1}));
    EXPECT_EQ(scene.geometries.size(), 1);
    EXPECT_THAT(area_vectors(scene), Each(is_near(vec3(0, 0, 4))));
}

TEST_F(Mitsuba, RoundShapesHaveTheirAreaAndFaceOutwards) {
    const auto flux = [&](std::string_view shape, auto direction_at) {
        const Scene scene = read(shape);
        const std::vector<vec3> areas = area_vectors(scene);
        const Geometry& geometry = scene.geometries[0];
        double sum = 0;
        for (size_t i = 0; i < areas.size(); ++i)
            sum += glm::dot(areas[i], direction_at(geometry.positions[geometry.triangles[i].x]));
        return sum / pi;
    };
    EXPECT_NEAR(flux(R"(<shape type="sphere"><float name="radius" value="2"/></shape>)", std::identity()), 16, 0.02);
    EXPECT_NEAR(flux(R"(<shape type="disk"/>)", [](vec3) { return vec3(0, 0, 1); }), 1, 1e-3);
    EXPECT_NEAR(flux(R"(<shape type="cylinder"><boolean name="flip_normals" value="true"/></shape>)", std::identity()),
                -2, 2e-3);
}

TEST_F(Mitsuba, MaterialsKeepTheirModels) {
    const Material metal =
        material_of(R"(<bsdf type="twosided"><bsdf type="roughconductor"><string name="material" value="Au"/>
        <float name="alpha_u" value="0.04"/><float name="alpha_v" value="0.28"/></bsdf></bsdf>)");
    EXPECT_TRUE(metal.beckmann && metal.is_conductor());
    EXPECT_FLOAT_EQ(metal.roughness, 0.2f);
    EXPECT_FLOAT_EQ(metal.anisotropy, 0.5f);
    EXPECT_FLOAT_EQ(metal.anisotropy_rotation, pi / 2);
    EXPECT_NEAR(
        material_of(
            R"(<bsdf type="dielectric"><string name="int_ior" value="water"/><float name="ext_ior" value="1.5"/></bsdf>)")
            .ior,
        0.8887f, 1e-4);
    EXPECT_THAT(material_of(R"(<bsdf type="diffuse"><spectrum name="reflectance" value="300:0.4, 900:0.4"/></bsdf>)")
                    .base_color,
                is_near(vec3(0.4f)));
    EXPECT_EQ(
        material_of(
            R"(<bsdf type="blendbsdf"><float name="weight" value="0.25"/><bsdf type="null"/><bsdf type="diffuse"/></bsdf>)")
            .opacity,
        0.25f);
}

TEST_F(Mitsuba, ABlendKeepsItsSecondMaterialAlsoInASceneFile) {
    read(
        R"(<bsdf type="diffuse" id="unused"/><shape type="rectangle"><bsdf type="blendbsdf"><float name="weight" value="0.25"/>
        <bsdf type="diffuse"/><bsdf type="dielectric"/></bsdf></shape>)");
    const Scene scene = load("a.toml", "version = 1\nmaterial.other.metallic = 1\nobject.model = 'a.xml'");
    ASSERT_EQ(scene.materials.size(), 2);
    const Material& glass = scene.materials[scene.meshes[0].parts[0].material];
    EXPECT_TRUE(glass.bounds_solid());
    EXPECT_EQ(glass.blend, 0.75f);
    EXPECT_EQ(scene.materials[glass.blend_with.value()].base_color, vec3(0.5f));
}

TEST_F(Mitsuba, TheCamerasMediumIsFogAndAGridHasItsPlace) {
    folder.write("a.vol", "VOL\3" + bytes_of<int32_t>({1, 2, 1, 1, 1}) + bytes_of<float>({0, 0, 0, 1, 1, 1, 3, 5}));
    const Scene scene = read(R"(<medium type="homogeneous" id="air"><float name="sigma_t" value="2"/></medium>
        <sensor type="perspective"><ref id="air"/></sensor>
        <shape type="cube"><bsdf type="null"/><medium type="heterogeneous" name="interior"><float name="albedo" value="1"/>
          <volume type="gridvolume" name="sigma_t"><string name="filename" value="a.vol"/>
            <transform name="to_world"><scale value="2"/></transform></volume></medium></shape>)");
    EXPECT_EQ(scene.fog.scattering, vec3(1.5f));
    EXPECT_EQ(scene.fog.absorption, vec3(0.5f));
    EXPECT_THAT(scene, spans(vec3(0), vec3(2)));
    EXPECT_EQ(scene.materials.at(0).density_grid->peak(), 5);
}

TEST_F(Mitsuba, AMediumThatIsOnlyRepeatedIsNotLeftOut) {
    const auto warnings_for = [&](int outside) {
        return read(fmt::format(R"(
            <shape type="cube"><bsdf type="null"/><medium type="homogeneous" name="interior"><float name="sigma_t" value="2"/></medium></shape>
            <shape type="disk"><medium type="homogeneous" name="exterior"><float name="sigma_t" value="{}"/></medium></shape>)",
                                outside))
            .warnings;
    };
    const auto leaves_out = testing::Contains(testing::HasSubstr("a medium that is not inside"));
    EXPECT_THAT(warnings_for(2), testing::Not(leaves_out));
    EXPECT_THAT(warnings_for(3), leaves_out);
}

TEST_F(Mitsuba, ASerializedFileGivesTheMeshOfItsIndex) {
    const auto mesh = [](float size) {
        const std::string plain = bytes_of<uint32_t>({0x1000}) + '\0' + bytes_of<uint64_t>({3, 1}) +
                                  bytes_of<float>({0, 0, 0, size, 0, 0, 0, size, 0}) + bytes_of<uint32_t>({0, 1, 2});
        std::string packed(200, 0);
        uLongf length = packed.size();
        compress(reinterpret_cast<Bytef*>(packed.data()), &length, reinterpret_cast<const Bytef*>(plain.data()),
                 plain.size());
        return bytes_of<uint16_t>({0x041C, 4}) + packed.substr(0, length);
    };
    folder.write("a.serialized", mesh(1) + mesh(7) + bytes_of<uint64_t>({0, mesh(1).size()}) + bytes_of<uint32_t>({2}));
    const std::string shape =
        R"(<shape type="serialized"><string name="filename" value="a.serialized"/><integer name="shape_index" value="1"/></shape>)";
    EXPECT_THAT(read(shape), spans(vec3(0), {7, 7, 0}));
    expect_refusal("a.xml", scene_of(replaced(shape, "\"1\"", "\"2\"")), "no mesh with the index 2");
}

TEST_F(Mitsuba, EachThingThatIsLeftOutGivesOneWarning) {
    const std::string twice =
        R"(<shape type="hair"/><shape type="cube"><float name="glow" value="1"/><bsdf type="ward"/></shape>)";
    EXPECT_THAT(read(R"(<integrator type="sppm"/>)" + twice + twice).warnings,
                ElementsAre(HasSubstr("\"sppm\" is replaced"), HasSubstr("paths end after 64 bounces"),
                            HasSubstr("\"hair\" is left out"), HasSubstr("\"ward\" is approximated"),
                            HasSubstr("\"glow\" of the shape \"cube\"")));
}

TEST_F(Mitsuba, ErrorsHaveTheirFileAndLine) {
    expect_refusal("a.xml", scene_of("\n<shape type='cube'>"), ":3: not valid XML");
    expect_refusal("a.xml", "<html/>", "not a Mitsuba scene");
    expect_refusal("a.xml", scene_of("<shape type='cube'>\n<ref id='x'/></shape>"),
                   ":3: nothing before this line has the id \"x\"");
    expect_refusal("a.xml", scene_of("<shape type='$kind'/>"), ":2: $kind has no <default>");
    expect_refusal("a.xml", scene_of("\n\n<shape type='obj'><string name='filename' value='gone.obj'/></shape>"),
                   ":4: " + (folder / "gone.obj").string());
    folder.write("b.xml", scene_of("\n<shape type='sphere'><float name='radius' value='big'/></shape>"));
    expect_refusal("a.xml", scene_of("<include filename='b.xml'/>"), "b.xml:3: \"big\" is not a finite number");
}

TEST_F(Mitsuba, IncludeCyclesAndIncludesWithoutEndAreRefused) {
    folder.write("b.xml", scene_of("<include filename='a.xml'/>"));
    expect_refusal("a.xml", scene_of("<include filename='b.xml'/>"), "a.xml includes itself");
    for (int i = 0; i < 30; ++i)
        folder.write(fmt::format("{}.xml", i),
                     scene_of(fmt::format("<include filename='{0}.xml'/><include filename='{0}.xml'/>", i + 1)));
    folder.write("30.xml", scene_of(""));
    expect_refusal("a.xml", scene_of("<include filename='0.xml'/>"), "includes are more than the limit");
}

TEST_F(Mitsuba, ConfinementCoversIncludesAndMeshes) {
    folder.write("secret.xml", scene_of(""));
    folder.write("secret.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    for (const char* element : {"<include filename='../secret.xml'/>",
                                "<shape type='obj'><string name='filename' value='../secret.obj'/></shape>"}) {
        EXPECT_NO_THROW(load("in/a.xml", scene_of(element)));
        EXPECT_THAT([&] { load("in/a.xml", scene_of(element), {.confine = true}); }, fails_with("a.xml:2:"));
    }
}

}  // namespace
}  // namespace rayscope::test
