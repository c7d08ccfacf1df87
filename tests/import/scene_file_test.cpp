#include "core/files.hpp"
#include "fixture.hpp"
#include "image/io.hpp"

namespace rayscope::test {
namespace {
using testing::FieldsAre;

class SceneFile : public Loading {
protected:
    Scene read(const std::string& text) const { return load("a.toml", "version = 1\n" + text); }
    Scene object(const std::string& keys) const { return read("object = [{" + keys + "}]"); }
};

/// The signed volume, which is positive if the faces of a closed surface point outwards.
float volume_of(const Geometry& geometry) {
    const std::vector<vec3> at = at_corners(geometry, geometry.positions);
    double volume = 0;
    for (size_t i = 0; i < at.size(); i += 3) volume += glm::determinant(mat3(at[i], at[i + 1], at[i + 2])) / 6;
    return static_cast<float>(volume);
}

TEST_F(SceneFile, TheProjectsScenesAndTheManualsExampleLoadWithoutWarnings) {
    const std::string manual = read_file(project_file("docs/scene-format.md"));
    const size_t start = manual.find("version = 1");
    std::vector<Scene> scenes{load("example.toml", manual.substr(start, manual.find("```", start) - start))};
    for (const auto& entry : std::filesystem::directory_iterator(project_file("scenes"))) {
        scenes.push_back(load_scene(entry.path()));
    }
    for (const Scene& scene : scenes) {
        EXPECT_THAT(scene.warnings, IsEmpty());
        EXPECT_GT(triangle_count(scene), 0);
        EXPECT_FALSE(scene.cameras.empty());
    }
    EXPECT_EQ(area_vectors(load_default_scene()), area_vectors(load_scene(project_file("scenes/default.toml"))));
}

TEST_F(SceneFile, AVersionAloneIsAnEmptyBlackScene) {
    const Scene scene = read("");
    EXPECT_THAT(scene.instances, IsEmpty());
    EXPECT_EQ(std::get<vec3>(scene.environment.source), vec3(0));
    EXPECT_EQ(scene.settings.trace, TraceSettings());
    EXPECT_EQ(scene.settings.display, DisplaySettings());
}

TEST_F(SceneFile, SettingsAndCameras) {
    const Scene scene = read(R"(
        [render]
        size = [17, 13]
        samples = 5
        bounces = 0
        seed = 4294967295
        integrator = "preview"
        layer = "depth"
        sampling = "lights"
        guiding = false
        transparent_background = true
        cull = false
        auto_exposure = true
        exposure = -1.5
        tone_map = "agx"
        [[camera]]
        name = "lens"
        position = [1, 2, 3]
        target = [4, 5, 6]
        up = [0, 0, 1]
        fov = 20
        aperture = 0.5
        focus_distance = 7
        near_distance = 0.25
        aspect = 2
        [[camera]]
        position = [0, 0, 1]
        orthographic_height = 3)");
    EXPECT_THAT(scene.settings, FieldsAre(ivec2(17, 13), 5,
                                          TraceSettings{Integrator::preview, 0, UINT32_MAX, Layer::depth,
                                                        Sampling::lights, false, true, false},
                                          DisplaySettings{true, -1.5, ToneMap::agx}));
    EXPECT_THAT(scene.cameras, ElementsAre(Camera{"lens", {1, 2, 3}, {4, 5, 6}, {0, 0, 1}, 20, 0, 0.5, 7, 0.25, 2},
                                           Camera{.orthographic_height = 3}));
}

TEST_F(SceneFile, Environments) {
    EXPECT_THAT(std::get<vec3>(read("environment = {type = 'color', color = '#ff8000'}").environment.source),
                is_near(vec3(1, 0.21586, 0)));
    const Scene sky = read("environment = {type = 'sky', sun_elevation = 10, sun_azimuth = -20, haze = 3}");
    EXPECT_THAT(std::get<Sky>(sky.environment.source), FieldsAre(10, -20, 3, true));
    write_image(folder / "a.exr", FloatImage(2, 1, vec4(5)));
    const Environment map =
        read("environment = {type = 'image', file = 'a.exr', intensity = 2, rotation = 90}").environment;
    EXPECT_EQ(std::get<FloatImage>(map.source).at(1, 0), vec4(5, 5, 5, 1));
    EXPECT_EQ(vec2(map.intensity, map.rotation), vec2(2, 90));
}

TEST_F(SceneFile, Lights) {
    const Scene scene = read(R"(light = [
        {type = "point", position = [1, 2, 3], color = [1, 0.5, 0], intensity = 4, range = 9},
        {type = "spot", position = [0, 0, 0], direction = [0, 0, 5], inner_angle = 45, outer_angle = 90},
        {type = "directional", angular_radius = 45}])");
    const vec3 down(0, -1, 0);
    EXPECT_THAT(scene.lights, ElementsAre(FieldsAre(LightType::point, vec3(4, 2, 0), vec3(1, 2, 3), down, 0, pi / 4, 9,
                                                    0, false, std::nullopt, nullptr),
                                          FieldsAre(LightType::spot, vec3(1), vec3(0), vec3(0, 0, 1), pi / 4, pi / 2,
                                                    infinity, 0, false, std::nullopt, nullptr),
                                          FieldsAre(LightType::directional, vec3(1), vec3(0), down, 0, pi / 4, infinity,
                                                    pi / 4, false, std::nullopt, nullptr)));
}

TEST_F(SceneFile, ATextureStandsAloneUnlessItsNumberIsGiven) {
    write_png("a.png");
    const Scene scene = read(R"(
        object = [{shape = "quad", material = "it"}]
        [material.it]
        metallic = 0.5
        emission = [1, 0.5, 0]
        emission_strength = 4
        [material.it.textures]
        base_color = "a.png"
        opacity = "a.png"
        metallic = "a.png"
        roughness = {file = "a.png", channel = "g", wrap = ["clamp", "mirror"], nearest = true, mipmaps = false, uv_set = 1, scale = 2})");
    const Material& material = scene.materials.at(0);
    EXPECT_EQ(scene.images.size(), 1);
    EXPECT_EQ(material.base_color, vec3(1));
    EXPECT_EQ(material.emission, vec3(4, 2, 0));
    EXPECT_EQ(vec2(material.roughness, material.metallic), vec2(1, 0.5));
    EXPECT_EQ(material.alpha_mode, AlphaMode::blend);
    EXPECT_EQ(material.texture(TextureSlot::opacity).value().channel, 3);
    EXPECT_EQ(material.texture(TextureSlot::roughness),
              (Texture{0, 1, 1, Wrap::clamp, Wrap::mirror, true, false, glm::mat3x2(2)}));
}

TEST_F(SceneFile, SolidShapesHaveTheirSizeAndVolumeAndFaceOutwards) {
    const std::tuple<std::string, vec3, float> shapes[] = {
        {"'box', size = [2, 4, 6]", {1, 2, 3}, 48},
        {"'box', size = 4, bevel = 1", vec3(2), 8 + 24 + 6 * pi + 4 * pi / 3},
        {"'sphere', radius = 2", vec3(2), 32 * pi / 3},
        {"'cylinder', height = 4", {1, 2, 1}, 4 * pi},
        {"'cylinder', radius = 2, top_radius = 0, height = 6", {2, 3, 2}, 8 * pi},
        {"'torus', radius = 2, tube_radius = 1", {3, 1, 3}, 4 * pi * pi},
        // A rounded corner loses a sixth of its square, whose centroid is a fifth of the way in.
        {"'lathe', profile = [[0, -1], [2, -1], [2, 1, 1], [0, 1]]", {2, 1, 2}, 8 * pi - 2 * pi * 1.8f / 6},
    };
    for (const auto& [keys, reach, volume] : shapes) {
        SCOPED_TRACE(keys);
        const Scene scene = object("detail = 128, shape = " + keys);
        const Geometry& geometry = scene.geometries.at(0);
        EXPECT_THAT(scene, spans(-reach, reach));
        EXPECT_NEAR(volume_of(geometry), volume, 0.003 * volume);
        const std::vector<vec3> faces = area_vectors(scene), normals = at_corners(geometry, geometry.normals);
        float agreement = 1;
        for (size_t i = 0; i < normals.size(); ++i) {
            agreement = std::min(agreement, glm::dot(normals[i], glm::normalize(faces[i / 3])));
        }
        EXPECT_GT(agreement, 0.99);
    }
}

TEST_F(SceneFile, FlatShapesFaceUp) {
    EXPECT_THAT(area_vectors(object("shape = 'quad', size = [2, 3]")), ElementsAre(vec3(0, 3, 0), vec3(0, 3, 0)));
    EXPECT_EQ(area_vectors(object("shape = 'disc', radius = 2, detail = 4")), std::vector(4, vec3(0, 2, 0)));
}

TEST_F(SceneFile, ObjectsScaleThenTurnThenMove) {
    EXPECT_THAT(object("shape = 'box', scale = [2, 4, 6], rotate = [90, 90, 0], translate = [10, 0, 0]"),
                spans({8, -3, -1}, {12, 3, 1}, 0));
    EXPECT_THAT(area_vectors(object("shape = 'quad', rotate = [90, 0, 0]")), Each(vec3(0, 0, 0.5)));
    EXPECT_THAT(object("shape = 'box', matrix = [[2, 0, 0, 5], [0, 2, 0, 6], [0, 0, 2, 7]]"),
                spans({4, 5, 6}, {6, 7, 8}));
}

TEST_F(SceneFile, InstancesAndGridsShareOneMesh) {
    const Scene scene = object(
        "shape = 'box', translate = [1, 0, 0], instances = [{}, {scale = 2}], "
        "grid = {count = [1, 2, 3], step = 10}");
    EXPECT_EQ(scene.geometries.size(), 1);
    EXPECT_EQ(scene.instances.size(), 12);
    EXPECT_THAT(scene, spans({0.5, -1, -1}, {3, 11, 21}));
}

TEST_F(SceneFile, AModelIsLoadedOnceAndMayChangeItsMaterials) {
    folder.write("parts/a.mtl", "newmtl body\nnewmtl trim\n");
    folder.write("parts/a.obj",
                 "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl body\nf 1 2 3\nusemtl trim\nf 3 2 1\n");
    const Scene scene = read(R"(material.gold = {}
        object = [{model = "parts/a.obj"}, {model = "parts/a.obj", material = "gold", translate = [0, 0, 4]},
                  {model = "./parts/a.obj", replace_materials = {trim = "gold"}}])");
    std::vector<std::string> names;
    for (const Instance& instance : scene.instances) {
        for (const Part& part : scene.meshes[instance.mesh].parts) names.push_back(scene.materials[part.material].name);
    }
    EXPECT_THAT(names, ElementsAre("body", "trim", "gold", "gold", "body", "gold"));
    EXPECT_EQ(scene.geometries.size(), 2);
    EXPECT_THAT(scene, spans(vec3(0), {1, 1, 4}));
}

TEST_F(SceneFile, FaultsGiveFileLineAndCause) {
    const std::pair<std::string, std::string> faults[] = {
        {"[render]\nsamples = = 4", "3: not valid TOML"},
        {"[render]\nsample = 4", "3: render.sample is not a key here; did you mean \"samples\"?"},
        {"[render]\nsamples = 1.5", "3: render.samples is 1.5, and must be a whole number"},
        {"[render]\nsize = [40000, 1]", "3: render.size[0] is 40000, and must be a whole number from 1 to 32768"},
        {"[render]\ntone_map = 'filmic'", "3: render.tone_map is \"filmic\", and must be neutral, agx, aces or none"},
        {"\n[[objects]]", "3: objects is not a key here; did you mean \"object\"?"},
        {"\n[camera]", "3: camera needs the key \"position\""},
        {"[camera]\nposition = [0, 1]", "3: camera.position is a list of 2, and must be a list of 3"},
        {"[camera]\nposition = [0, 0, 0]", "3: camera.position must differ from the target"},
        {"[material.a]\nroughness = '0.5'", "3: material.a.roughness is \"0.5\", and must be a number from 0 to 1"},
        {"[material.a]\nroughness = nan", "3: material.a.roughness is nan"},
        {"[material.a]\nbase_color = [255, 0, 0]", "3: material.a.base_color[0] is 255"},
        {"[material.gold]\n[[object]]\nshape = 'box'\nmaterial = 'golf'", "5: object.material is \"golf\""},
        {"[[path]]\nname = 'a'", "2: path needs the key \"time\""},
        {"[[object]]\nshape = 'box'\nradius = 1", "4: object.radius is not a key here"},
        {"[[object]]\nmodel = 'absent.glb'", "3: " + (folder / "absent.glb").string() + ": cannot read"},
        {"[[object]]\nmodel = 'a.toml'", "3: " + (folder / "a.toml").string() + ": unknown kind of file"},
        {"[[object]]\nshape = 'box'\ngrid = {count = [999, 999, 999], step = 1}",
         "4: object.grid.count makes 997002999"},
        {"[environment]\ntype = 'image'\nfile = 'absent.hdr'", "4: " + (folder / "absent.hdr").string()},
    };
    for (const auto& [text, cause] : faults) expect_refusal("a.toml", "version = 1\n" + text, "a.toml:" + cause);
    expect_refusal("a.toml", "", "a.toml:1: the file must start with \"version = 1\"");
    expect_refusal("a.toml", "version = 2", "a.toml:1: version 2 needs a newer rayscope");
}

TEST_F(SceneFile, TextWithoutQuotesGetsAHint) {
    const auto reading = [&](const std::string& text) {
        return [=, this] { load_scene(folder.write("a.toml", "version = 1\n" + text)); };
    };
    for (const char* text :
         {"[[object]]\nshape = torus\r\n", "object = { size = 1, shape = box }", "a.color = #ff0000"})
        EXPECT_THAT(reading(text), fails_with("text needs \"quotes\"")) << text;
    for (const char* text : {"a = { b = true,, }", "a = 'b = c' 1 # d = ef", "a ="})
        EXPECT_THAT(reading(text), AllOf(fails_with("not valid TOML"), testing::Not(fails_with("quotes")))) << text;
}

TEST_F(Loading, ACameraPathHasRisingTimesAndGivesTheFirstCamera) {
    const std::string text =
        "version = 1\n[[path]]\ntime = 1\nposition = [0, 0, 5]\n"
        "[[path]]\ntime = 3\nposition = [4, 0, 5]\nfov = 20\n";
    const Scene scene = load("a.toml", text);
    EXPECT_EQ(scene.path, (CameraPath{{1, {.position = {0, 0, 5}}}, {3, {.position = {4, 0, 5}, .fov = 20}}}));
    EXPECT_THAT(scene.cameras, ElementsAre(scene.path[0].camera));
    EXPECT_THAT(load("a.toml", text + "[camera]\nposition = [0, 0, 1]").cameras, ElementsAre(Camera()));
    expect_refusal("a.toml", replaced(text, "time = 3", "time = 1"), ":6: path.time must be later");
}

TEST_F(Loading, AWrongFolderDoesNotFindAnotherFile) {
    folder.write("chair.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    EXPECT_THAT([&] { load_scene(folder.write("a.toml", "version = 1\nobject.model = 'v2/chair.obj'")); },
                fails_with("a.toml", "v2/chair.obj: cannot read"));
}

TEST_F(Loading, TheStatedLimitOfANumberIsAllowed) {
    const auto file = folder.write("a.toml", "version = 1\nlight = { type = 'point', position = [1e12, 0, 0] }");
    EXPECT_EQ(load_scene(file).lights.at(0).position.x, max_coordinate);
}

}  // namespace
}  // namespace rayscope::test
