#include <glm/gtc/matrix_transform.hpp>

#include "core/files.hpp"
#include "export/save.hpp"
#include "import/far_fixture.hpp"
#include "scene/animation.hpp"

namespace rayscope::test {
namespace {

class SavingFarScenes : public Gltf {
protected:
    /// Checks that the saved file has every instance in its place, and returns the file's text.
    std::string save(const Scene& scene, const std::string& source) const {
        save_scene(folder / "saved.toml", {folder / source}, scene);
        std::string saved = read_file(folder / "saved.toml");
        const Scene loaded = load_scene(folder / "saved.toml");
        for (size_t i = 0; i < scene.instances.size(); ++i) {
            EXPECT_THAT(corners_in_file(loaded, i), are_near(corners_in_file(scene, i))) << saved;
        }
        return saved;
    }
};

TEST_F(SavingFarScenes, PositionsAreInTheFilesCoordinates) {
    Scene scene = load("a.obj", obj_at(site));
    const auto at = [&](glm::dvec3 point) { return to_scene_space(point, scene.world_offset); };
    scene.cameras.push_back({.position = at({500'000.1, 300.5, 5'400'002.3}), .target = at(site)});
    scene.lights.push_back({.position = at({499'999.9, 302, 5'400'000.7})});
    move_instance(scene, 0, glm::translate(mat4(1), vec3(0.1f, 0, 0)));
    EXPECT_THAT(
        save(scene, "a.obj"),
        AllOf(HasSubstr("position = [500000.1, 300.5, 5400002.3]"), HasSubstr("target = [500000.01, 300, 5400000.1]"),
              HasSubstr("position = [499999.9, 302, 5400000.7]"), HasSubstr("translate = [0.1, 0, 0]")));
}

TEST_F(SavingFarScenes, TurnedAndShearedInstancesStayInPlace) {
    folder.write("a.obj", obj_at(site));
    nodes = fmt::format(R"({{"translation": {}, "children": [1, 2]}}, {{"mesh": 0}}, {{"mesh": 0}})", list_of(site));
    build();
    folder.write("tiles.toml", "version = 1\nobject = [{ model = 'a.obj' }, { model = 'a.gltf' }]");
    folder.write("back.toml", "version = 1\nobject = { model = 'a.obj', translate = " + list_of(-site) + " }");
    const mat4 turn = glm::rotate(glm::translate(mat4(1), vec3(3.3f, 0, 1)), 0.7f, vec3(1, 2, 3));
    for (std::string source : {"a.obj", "a.gltf", "tiles.toml", "back.toml"}) {
        Scene scene = load_scene(folder / source);
        for (const mat4& change : {turn, glm::scale(mat4(1), vec3(1, 1.3f, 1))}) {
            for (size_t i = 0; i < scene.instances.size(); ++i) {
                move_instance(scene, i, change * scene.instances[i].transform);
            }
            save(scene, std::exchange(source, "saved.toml"));
        }
    }
}

TEST_F(SavingFarScenes, WhatWasNotEditedKeepsItsText) {
    const std::string text =
        "version = 1\n\n[camera]\nposition = [500000.10, 300, 5400003.123456789]\n"
        "target = [5e5, 300, 5.4e6]\n\n[[object]]\nshape = 'box'\ntranslate = [500000.01, 300, 5400000.1]\n";
    Scene scene = load("a.toml", text);
    EXPECT_EQ(save(scene, "a.toml"), text);
    move_instance(scene, 0, glm::translate(scene.instances[0].transform, vec3(0, 0, 1.2f)));
    EXPECT_EQ(save(scene, "a.toml"), replaced(text, "5400000.1]", "5400001.3]"));
}

}  // namespace
}  // namespace rayscope::test
