#include "viewer/work/document.hpp"

#include <glm/gtx/transform.hpp>

#include <future>

#include "import/load.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "viewer/work/document_store.hpp"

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
    EXPECT_EQ(document.changes_since(0), SceneChanges{.materials = true});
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

void set_roughness(Document& document, float roughness) {
    Material material = document.scene().materials[0];
    material.roughness = roughness;
    document.set_material(0, material);
}

TEST(Document, ASnapshotKeepsItsSceneThroughEditsAndAfterTheDocumentIsClosed) {
    Scene original = load_default_scene();
    original.images.emplace_back(ByteImage(2, 2, glm::u8vec4(7)));
    std::optional<Document> document(std::in_place, std::nullopt, original);
    set_roughness(*document, 0.11f);
    const auto snapshot = document->snapshot();
    set_roughness(*document, 0.22f);
    document->set_transform(0, glm::translate(vec3(5, 0, 0)));
    document->set_lights({Light(), Light(), Light()});
    document.reset();

    const Scene scene = snapshot->assemble();
    EXPECT_EQ(scene.materials[0].roughness, 0.11f);
    EXPECT_EQ(scene.instances[0].transform, original.instances[0].transform);
    EXPECT_EQ(scene.lights, original.lights);
    EXPECT_EQ(scene.images.back().at(1, 1), original.images.back().at(1, 1));
    EXPECT_TRUE(
        std::ranges::equal(scene.geometries, original.geometries, {}, &Geometry::positions, &Geometry::positions));
}

TEST(Document, NeitherASnapshotNorAnEditCopiesGeometryOrImages) {
    Scene scene = load_default_scene();
    scene.images.emplace_back(ByteImage(2, 2));
    const vec3* positions = scene.geometries[0].positions.data();
    const AnyImage* pixels = &scene.images.back().pixels();
    Document document({}, std::move(scene));
    const auto snapshot = document.snapshot();
    set_roughness(document, 0.11f);
    document.set_transform(0, glm::translate(vec3(5, 0, 0)));
    EXPECT_EQ(document.scene().geometries[0].positions.data(), positions);
    EXPECT_EQ(&document.scene().images.back().pixels(), pixels);
    EXPECT_EQ(&snapshot->assemble().images.back().pixels(), pixels);
}

TEST(Document, ASnapshotKeepsItsPoseWhileTheAnimationPlays) {
    SKIP_WITHOUT_DATA();
    Document document({}, load_scene(test::data_file("gltf/CesiumMan/glTF-Binary/CesiumMan.glb")));
    document.set_time(0.5f);
    const std::vector<vec3> posed = posed_positions(document.scene(), 0);
    auto assembled = std::async(std::launch::async, [snapshot = document.snapshot()] { return snapshot->assemble(); });
    for (int step = 1; step <= 20; ++step) document.set_time(0.5f + 0.1f * step);
    ASSERT_NE(posed_positions(document.scene(), 0), posed);
    EXPECT_EQ(assembled.get().geometries[0].positions, posed);
}

TEST(Document, TellsEachRendererWhatHasChangedSinceItsOwnVersion) {
    Document document({}, load_default_scene());
    set_roughness(document, 0.11f);
    const uint64_t version = document.version();
    EXPECT_EQ(document.changes_since(version), SceneChanges());
    document.set_transform(1, glm::translate(vec3(5, 0, 0)));
    EXPECT_EQ(document.changes_since(version), SceneChanges{.instances = {1}});
    EXPECT_EQ(document.changes_since(0), (SceneChanges{.instances = {1}, .materials = true}));

    const uint64_t before_undo = document.version();
    document.undo();
    EXPECT_EQ(document.changes_since(before_undo), SceneChanges{.instances = {1}});
}

TEST(DocumentStore, AnEditDuringASaveIsNotWrittenAndStaysUnsaved) {
    std::promise<void> has_edited;
    float saved_roughness = 0;
    const ViewerOptions options{.save = [&](auto&, auto&, const Scene& scene) {
        has_edited.get_future().wait();
        saved_roughness = scene.materials[0].roughness;
    }};
    const auto document = std::make_shared<Document>(std::nullopt, load_default_scene());
    State state;
    Notices notices;
    BackgroundTasks tasks;
    DocumentStore store(options, state, notices, tasks);
    store.attach(document);

    set_roughness(*document, 0.11f);
    store.save("saved.toml");
    set_roughness(*document, 0.22f);
    has_edited.set_value();
    ASSERT_TRUE(test::eventually([&] { return tasks.finish_next(); }));

    EXPECT_EQ(saved_roughness, 0.11f);
    EXPECT_EQ(document->source(), "saved.toml");
    EXPECT_EQ(document->scene().materials[0].roughness, 0.22f);
    EXPECT_TRUE(document->has_unsaved_edits());
    document->undo();
    EXPECT_FALSE(document->has_unsaved_edits());
}

}  // namespace
}  // namespace rayscope::viewer
