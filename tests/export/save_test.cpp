#include "export/save.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include <random>

#include "core/files.hpp"
#include "import/gltf_fixture.hpp"
#include "scene/animation.hpp"
#include "scene/material.hpp"

namespace rayscope::test {
namespace {

void expect_same_instance(const Scene& actual, const Scene& expected, size_t index) {
    SCOPED_TRACE(fmt::format("instance {}", index));
    const Instance &a = actual.instances[index], &b = expected.instances[index];
    for (int i = 0; i < 4; ++i) {
        EXPECT_THAT(a.transform[i], is_near(b.transform[i], 2e-5f * std::max(1.0f, glm::length(b.transform[i]))));
    }
    for (size_t i = 0; i < expected.meshes[b.mesh].parts.size(); ++i) {
        const Part in_actual = actual.meshes[a.mesh].parts.at(i), in_expected = expected.meshes[b.mesh].parts[i];
        const Geometry &geometry = actual.geometries[in_actual.geometry],
                       &own = expected.geometries[in_expected.geometry];
        EXPECT_TRUE(at_corners(geometry, geometry.positions) == at_corners(own, own.positions));
        Material material = actual.materials[in_actual.material];
        material.name = expected.materials[in_expected.material].name;
        EXPECT_TRUE(material == expected.materials[in_expected.material]);
    }
}

/// Clears the values that have no effect on the picture.
Light visible(Light light) {
    if (light.type == LightType::directional) light.position = vec3(0);
    light.mount.reset();
    return light;
}

Camera visible(Camera camera) {
    camera.mount.reset();
    return camera;
}

/// Compares the scenes at a time at which no test edits them.
void expect_same_scene(Scene actual, Scene expected) {
    pose(actual, 2.75f);
    pose(expected, 2.75f);
    ASSERT_EQ(actual.instances.size(), expected.instances.size());
    for (size_t i = 0; i < actual.instances.size(); ++i) expect_same_instance(actual, expected, i);
    const auto look_alike = [](const auto& a, const auto& b) { return visible(a) == visible(b); };
    EXPECT_TRUE(std::ranges::equal(actual.lights, expected.lights, look_alike));
    EXPECT_TRUE(std::ranges::equal(actual.cameras, expected.cameras, look_alike));
    EXPECT_EQ(actual.path, expected.path);
    EXPECT_EQ(actual.settings, expected.settings);
    const Environment &a = actual.environment, &b = expected.environment;
    EXPECT_EQ(vec3(a.source.index(), a.intensity, a.rotation), vec3(b.source.index(), b.intensity, b.rotation));
    if (const auto* sky = std::get_if<Sky>(&b.source)) {
        EXPECT_THAT(a.source, testing::VariantWith<Sky>(*sky));
    }
    if (const auto* color = std::get_if<vec3>(&b.source)) {
        EXPECT_THAT(a.source, testing::VariantWith<vec3>(*color));
    }
    EXPECT_EQ(a.file.filename(), b.file.filename());
}

void shift(Scene& scene, size_t instance, vec3 step) {
    move_instance(scene, instance, glm::translate(mat4(1), step) * scene.instances.at(instance).transform);
}

class Saving : public AnimatedGltf {
protected:
    Saving() { write_lit_slider(); }

    /// Saves the scene, checks that the file loads as that scene, and returns the file's text.
    std::string save(const Scene& scene, const std::string& source = "a.toml", const std::string& target = "a.toml") {
        save_scene(folder / target, {folder / source}, scene);
        std::string saved = read_file(folder / target);
        SCOPED_TRACE(saved);
        expect_same_scene(load_scene(folder / target), scene);
        return saved;
    }
};

constexpr std::string_view hand_written = R"(# Café
version = 1  # for now

render.samples = 16

[camera]  # the "main" one
position = [0, 1.0, 5]
name = 'vue d’été'  # ünïcode

[material.red]
# As bright as it gets.
base_color = "#ff0000"
emission_strength = 2  # glows
textures = { normal = "maps/a.png", roughness.file = "maps/a.png" }

[[object]]
shape = "box"
material = "red"
rotate = [0, 120.0, 0]

[material."a] #b"]  # next to its object
opacity = 0.5

[[object]]
shape = "quad"
material = "a] #b"
scale = 2
instances = [
    # The left one.
    { translate = [-1, 0, 0] },  # west
    { matrix = [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0]] },
]

[[light]]
type = "spot"
position = [0, 3, 0]
inner_angle = 0
# The end.
)";

TEST_F(Saving, AnUnchangedSceneKeepsItsText) {
    write_png("maps/a.png");
    EXPECT_EQ(save(load("a.toml", hand_written)), hand_written);
    save_scene(folder / "b.toml", {}, load_default_scene());
    EXPECT_EQ(read_file(folder / "b.toml"), read_file(project_file("scenes/default.toml")));
}

TEST_F(Saving, AnEditedListKeepsItsComments) {
    Scene scene = load("a.toml", R"(version = 1
[object]
shape = "box"
instances = [ # the row
    { translate = [1, 0, 0] },
    # { translate = [2, 0, 0] },
])");
    shift(scene, 0, {0, 3, 0});
    EXPECT_THAT(save(scene),
                HasSubstr("[ # the row\n    { translate = [1, 3, 0] },\n    # { translate = [2, 0, 0] },\n]"));
}

TEST_F(Saving, AMoveThatFlattensLosesItsOldKeys) {
    Scene scene = load("a.toml", "version = 1\nobject = { shape = 'box', move.scale = [0, 1, 2] }");
    shift(scene, 0, {1, 2, 3});
    EXPECT_THAT(save(scene), testing::Not(testing::HasSubstr("scale")));
}

TEST_F(Saving, EditsChangeOnlyTheirOwnLines) {
    write_png("maps/a.png");
    Scene scene = load("a.toml", hand_written);
    scene.settings.trace.bounces = 3;
    scene.cameras[0].fov = 30;
    scene.materials[0].opacity = 1;
    scene.materials[1].emission = {3, 2, 0.1f};
    scene.lights[0].type = LightType::point;
    shift(scene, 0, {0, 0.1f, 0});
    shift(scene, 2, {0.5f, 0, 0});
    std::string expected(hand_written);
    for (const auto& [from, to] : std::initializer_list<std::pair<const char*, const char*>>{
             {"= 16\n", "= 16\nrender.bounces = 3\n"},
             {"ünïcode\n", "ünïcode\nfov = 30\n"},
             {"emission_strength = 2  # glows\n", ""},
             {"a.png\" }\n", "a.png\" }\nemission = [3, 2, 0.1]\n"},
             {"120.0, 0]\n", "120.0, 0]\ntranslate = [0, 0.1, 0]\n"},
             {"opacity = 0.5\n", "opacity = 1\nalpha_mode = \"blend\"\n"},
             {"matrix = [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0]]", "translate = [1.5, 0, 0]"},
             {"spot", "point"},
             {"inner_angle = 0\n", ""}}) {
        expected = replaced(expected, from, to);
    }
    EXPECT_EQ(save(scene), expected);
}

TEST_F(Saving, AModelBecomesASceneFileAndLaterSavesReuseItsEntries) {
    Scene scene = load_scene(folder / "a.gltf");
    pose(scene, 2);
    scene.materials[0].roughness = 0.25f;
    scene.lights[0].intensity = {8, 4, 2};
    scene.lights.pop_back();
    scene.cameras.insert(scene.cameras.begin(), {.position = {0, 0, 9}});
    shift(scene, 0, {0, 2, 0});
    folder.write("out/a.toml", "");
    const std::string expected = R"(version = 1

[render]
auto_exposure = true

[[camera]]
position = [0, 0, 9]
target = [0, 0, 0]

[[light]]
type = "spot"
follow = { object = 0, copy = 0, index = 0 }
color = [1, 0.5, 0.25]
intensity = 8

[[object]]
model = "../a.gltf"
lights = false

[[object.move]]
node = "slider"
translate = [0, 2, 0]

[[override]]
model = "../a.gltf"
material = "default"
roughness = 0.25
)";
    EXPECT_EQ(save(scene, "a.gltf", "out/a.toml"), expected);
    EXPECT_EQ(save(scene, "out/a.toml", "out/a.toml"), expected);
    scene.materials[0].roughness = 0.75f;
    shift(scene, 0, {0, -2, 0});
    EXPECT_EQ(save(scene, "out/a.toml", "out/a.toml"),
              replaced(replaced(expected, "s = 0.25", "s = 0.75"),
                       "[[object.move]]\nnode = \"slider\"\ntranslate = [0, 2, 0]\n\n", ""));
}

TEST_F(Saving, PathsFollowTheFileToAnotherFolder) {
    write_png("maps/a.png");
    Scene scene = load("a.toml", hand_written);
    scene.environment = load_environment((folder / "maps/a.png").string(), scene.warnings);
    EXPECT_THAT(save(scene, "a.toml", "maps/b.toml"),
                AllOf(HasSubstr(R"({ normal = "a.png", roughness = { file = "a.png" } })"),
                      HasSubstr("[environment]\ntype = \"image\"\nfile = \"a.png\"\n")));
}

TEST_F(Saving, NearPlanesCullingAndMipMapsAreKept) {
    write_png("a.png");
    Scene scene = load("a.toml", R"(version = 1
        material.m.textures.base_color = { file = "a.png", mipmaps = false }
        object = [{ shape = "quad", material = "m" }, { model = "a.gltf" }])");
    scene.settings.trace.cull = false;
    scene.cameras.at(0).fov = 20;
    scene.cameras.push_back({.near_distance = 0.25f});
    scene.materials.at(0).roughness = 1;
    EXPECT_THAT(save(scene), AllOf(HasSubstr("cull = false"), HasSubstr("near_distance = 1"),
                                   HasSubstr("near_distance = 0.25"), HasSubstr("mipmaps = false")));
    scene.settings.trace.cull.reset();
    EXPECT_THAT(save(scene), testing::Not(HasSubstr("cull")));
}

TEST_F(Saving, AModelKeepsItsVariant) {
    primitive += R"(, "extensions": {"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}})";
    nodes = R"({"mesh": 0})";
    const LoadOptions options{.variant = "Sea"};
    Scene scene = build(R"("materials": [{"name": "blue", "emissiveFactor": [0, 0, 1]}],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "Sea"}]}})",
                        options);
    scene.materials.at(0).roughness = 0.25f;
    save_scene(folder / "a.toml", {folder / "a.gltf", options}, scene);
    const Material saved = load_scene(folder / "a.toml").materials.at(0);
    EXPECT_EQ(vec4(saved.emission, saved.roughness), vec4(0, 0, 1, 0.25));
}

TEST_F(Saving, NamesStayText) {
    folder.write("b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl 1\nf 1 2 3\nusemtl caf\xe9\nf 3 2 1");
    Scene scene = load_scene(folder / "b.obj");
    for (const char* name : {"12", "true", "a\"\n[[object]]\n#", "back\\slash\t\x7f\x01", "''' 🙂"}) {
        scene.cameras.push_back({.name = name});
    }
    scene.materials[0].metallic = 0.5f;
    scene.materials[1].metallic = 1;
    EXPECT_THAT(save(scene, "b.obj"), AllOf(HasSubstr("material = \"1\""), HasSubstr("material = 1\n")));
}

TEST_F(Saving, AFailureLeavesTheFileAsItWas) {
    const std::string before = "version = 1\nobject = { shape = 'quad' }\n";
    Scene scene = load("a.toml", before);
    scene.settings.trace.bounces = -1;
    EXPECT_THAT([&] { save(scene); }, fails_with("a.toml: not saved", "render.bounces is -1"));
    EXPECT_THAT([&] { save(Scene()); }, fails_with("a.toml", "changed since it was opened"));
    EXPECT_THAT([&] { save(scene, "a.toml", "a.gltf"); }, fails_with("a.gltf", "must end in .toml"));
    EXPECT_THAT([&] { save(scene, "a.toml", "absent/a.toml"); }, fails_with("cannot write"));
    EXPECT_EQ(read_file(folder / "a.toml"), before);
}

TEST_F(Saving, FaultyChangesToAModelAreRefusedByName) {
    const std::string start = "version = 1\n[[object]]\nmodel = 'a.gltf'\n";
    for (const auto& [rest, cause] : std::initializer_list<std::pair<const char*, const char*>>{
             {"move = { node = 'slidr' }", "did you mean \"slider\""},
             {"move = { node = 2 }", "from 0 to 1"},
             {"move = { node = 0, copy = 1 }", "object.move.copy is 1"},
             {"move = {}", "needs the key \"node\""},
             {"[[override]]\nmodel = 'b.gltf'\nmaterial = 0", "is in no object"},
             {"[[light]]\ntype = 'spot'\nfollow = { object = 0, index = 2 }", "light.follow.index is 2"},
             {"[[camera]]\nfollow.object = 0\nposition = [1, 2, 3]", "position is not a key here"}}) {
        expect_refusal("a.toml", start + rest, cause);
    }
}

class RandomEditor {
public:
    RandomEditor(Scene& scene, unsigned seed) : scene_(scene), random_(seed) {}

    void edit() {
        pose(scene_, 3 * number());
        static constexpr std::array edits = {&RandomEditor::edit_material, &RandomEditor::edit_instance,
                                             &RandomEditor::edit_instance, &RandomEditor::edit_lights,
                                             &RandomEditor::edit_cameras,  &RandomEditor::edit_surroundings};
        (this->*pick(edits))();
    }

private:
    float number() { return std::uniform_real_distribution<float>(0.1f, 1)(random_); }
    vec3 vector() { return vec3{number(), number(), number()}; }
    bool coin() { return random_() % 2 == 0; }
    auto pick(auto& items) -> decltype(items[0]) { return items[random_() % std::size(items)]; }

    void edit_material() {
        Material& material = pick(scene_.materials);
        const auto& field = pick(material_numbers);
        material.*field.member = field.name.ends_with("ior") ? 1 + number() : number();
        material.*pick(material_colors).member = vector();
        material.*pick(material_flags).member = coin();
        if (material.opacity < 1) material.alpha_mode = coin() ? AlphaMode::mask : AlphaMode::blend;
    }

    void edit_instance() {
        const size_t index = random_() % scene_.instances.size();
        mat4 change = glm::translate(mat4(1), vector());
        if (coin()) change = glm::rotate(change, 6 * number(), vector());
        if (coin()) change = glm::scale(change, (vector() + 0.5f) * (coin() ? 1.0f : -1.0f));
        const mat4 transform = scene_.instances[index].transform;
        move_instance(scene_, index, coin() ? change * transform : transform * change);
    }

    /// Makes one random edit to the list: it inserts `added`, removes an item, or calls `change` with an item.
    template <class Item, class Change>
    void edit_list(std::vector<Item>& items, const Item& added, Change change) {
        const size_t index = random_() % (items.size() + 1);
        if (index == items.size() || items.size() == 1) {
            items.insert(items.begin() + random_() % (items.size() + 1), added);
        } else if (coin()) {
            items.erase(items.begin() + index);
        } else {
            change(items[index]);
            if (coin()) items[index].position += vector();
        }
    }

    void edit_lights() {
        edit_list(scene_.lights, {.intensity = 50.0f * vector(), .position = vector(), .range = number()},
                  [&](Light& light) { light.intensity *= number(); });
    }

    void edit_cameras() {
        edit_list(scene_.cameras, {.name = "view", .position = vector(), .aperture = number()},
                  [&](Camera& camera) { camera.fov = 90 * number(); });
    }

    void edit_surroundings() {
        scene_.environment = {.source = vector(), .intensity = number()};
        if (coin()) scene_.environment = {.source = Sky{.haze = number()}, .rotation = number()};
        scene_.settings.samples = coin() ? std::optional(9) : std::nullopt;
        scene_.settings.display.tone_map = coin() ? ToneMap::agx : ToneMap::neutral;
    }

    Scene& scene_;
    std::mt19937 random_;
};

TEST_F(Saving, RandomEditsSurviveSaveAfterSave) {
    write_png("maps/a.png");
    const std::string sources[] = {std::string(hand_written), R"(version = 1
        path = [{ time = 0, position = [1, 2, 3] }]
        light = { type = "spot", follow = { object = 2, index = 1 } }
        material = { default = { metallic = 1 } }
        object = [{ shape = "box", grid = { count = [2, 1, 1], step = 3 } }, { shape = "box", scale = [1, 0, 1] },
                  { model = "a.gltf", rotate = [10, 20, 30], instances = [{}, { scale = 2 }] },
                  { model = "a.gltf", material = "default" }, { model = "a.gltf", animation = 0 }])",
                                   "version = 1\r\ncamera.position = [1, 1, 1]\r\n[object]\r\nmodel = 'a.gltf'"};
    for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        Scene scene = load("a.toml", sources[seed % std::size(sources)]);
        RandomEditor editor(scene, seed);
        for (int round = 0; round < 5 && !HasFailure(); ++round) {
            for (int i = 0; i < 4; ++i) editor.edit();
            const std::string saved = save(scene);
            EXPECT_EQ(std::ranges::count(save(scene), '\n'), std::ranges::count(saved, '\n')) << saved;
        }
    }
}

}  // namespace
}  // namespace rayscope::test
