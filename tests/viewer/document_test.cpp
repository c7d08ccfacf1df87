#include "viewer/work/document.hpp"

#include <glm/gtx/transform.hpp>

#include "import/load.hpp"
#include "support/files.hpp"

namespace rayscope::viewer {
namespace {

TEST(Document, ADragIsOneEditAndUndoingItLeavesNothingToSave) {
    Document document({}, load_default_scene());
    const Material original = document.scene().materials[0];
    Material material = original;
    for (const float roughness : {0.11f, 0.22f, 0.33f}) {
        material.roughness = roughness;
        document.set_material(0, material);
    }
    EXPECT_TRUE(document.has_unsaved_edits());
    EXPECT_EQ(document.changes(), SceneChanges{.materials = true});
    EXPECT_EQ(document.undo(), "the material");
    EXPECT_EQ(document.scene().materials[0], original);
    EXPECT_FALSE(document.has_unsaved_edits());
    EXPECT_EQ(document.undo(), "");
    document.redo();
    EXPECT_EQ(document.scene().materials[0].roughness, 0.33f);
}

TEST(Document, AMoveOfAnAnimatedInstanceIsUndoneAtAnyTime) {
    SKIP_WITHOUT_DATA();
    Document document({}, load_scene(test::data_file("gltf/BoxAnimated/glTF-Binary/BoxAnimated.glb")));
    const mat4& transform = document.scene().instances[1].transform;
    document.set_transform(1, glm::translate(vec3(5, 0, 0)) * transform);
    document.set_time(2);
    EXPECT_LT(glm::distance(vec3(transform[3]), vec3(5, 2.52, 0)), 1e-5);
    document.undo();
    EXPECT_LT(glm::distance(vec3(transform[3]), vec3(0, 2.52, 0)), 1e-5);
}

}  // namespace
}  // namespace rayscope::viewer
