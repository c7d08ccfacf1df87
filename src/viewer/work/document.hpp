#pragma once

#include <functional>
#include <optional>

#include "render/scene_changes.hpp"
#include "scene/scene.hpp"

namespace rayscope::viewer {

/// The open scene, and its edits.
class Document {
public:
    /// Without a `source` it is the default scene.
    Document(std::optional<std::filesystem::path> source, Scene scene, std::filesystem::file_time_type read_at = {});

    const Scene& scene() const { return scene_; }
    const std::optional<std::filesystem::path>& source() const { return source_; }
    /// When the reading began.
    std::filesystem::file_time_type read_at() const { return read_at_; }
    uint64_t triangles() const { return triangles_; }
    const Box& bounds() const { return bounds_; }

    /// Each can be undone. Edits of one thing count as one until `end_gesture`.
    void set_material(size_t index, Material material);
    void set_transform(uint32_t instance, const mat4& transform);
    void set_lights(std::vector<Light> lights);
    void set_cameras(std::vector<Camera> cameras);
    void set_environment(Environment environment);
    void turn_and_scale_environment(float rotation, float intensity);
    void end_gesture() { last_subject_ = nullptr; }

    /// `viewpoint` is the viewer's own camera, and outlives this.
    void set_viewpoint(Camera& viewpoint, Camera next);

    /// Each returns what it has changed, such as "the lights", or nothing.
    std::string_view undo();
    std::string_view redo();
    bool can_undo() const { return !done_.empty(); }
    bool can_redo() const { return !undone_.empty(); }

    /// The same number means the same edits.
    uint64_t revision() const { return done_.empty() ? 0 : done_.back().revision; }
    bool has_unsaved_edits() const { return revision() != saved_revision_; }

    /// Makes the scene open with this view and these settings.
    void prepare_to_save(const Camera& viewpoint, const Settings& settings);
    void note_saved(const std::filesystem::path& file);

    float time() const { return time_; }
    void set_time(float seconds);

    /// Those that the renderer has yet to follow.
    const SceneChanges& changes() const { return changes_; }
    void note_followed() { changes_ = {}; }

private:
    struct Edit {
        std::string_view what;
        SceneChanges changes;
        std::function<void()> swap;  ///< between the scene's value and the one that it holds
        uint64_t revision = 0;
    };

    void apply(const void* subject, std::string_view what, SceneChanges changes, std::function<void()> swap);
    void perform(Edit& edit);
    std::string_view move_last(std::vector<Edit>& from, std::vector<Edit>& to);

    std::optional<std::filesystem::path> source_;
    Scene scene_;
    std::filesystem::file_time_type read_at_;
    uint64_t triangles_;
    Box bounds_;
    float time_ = 0;
    SceneChanges changes_;
    std::vector<Edit> done_, undone_;
    const void* last_subject_ = nullptr;
    uint64_t revisions_ = 0, saved_revision_ = 0;
};

/// What the user knows it by.
std::string name_of_source(const std::optional<std::filesystem::path>& source);

}  // namespace rayscope::viewer
