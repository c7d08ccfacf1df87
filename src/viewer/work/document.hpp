#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "export/save.hpp"
#include "render/interface.hpp"
#include "viewer/work/selection.hpp"

namespace rayscope::viewer {

/// A document's scene as it was at one moment. Any thread may read it, however the document is edited afterwards, and
/// also after the document has been closed.
///
/// Nearly all of a large scene's bytes are its images and its geometry. An edit that changes those replaces the whole
/// scene, so a snapshot only refers to them, and taking one is cheap for the window's thread. Everything else is
/// copied.
class SceneSnapshot {
public:
    /// Puts the two parts together. This copies and poses the geometry, so it is meant for a background task.
    Scene assemble() const;

private:
    friend class Document;

    Scene editable_;  ///< has no images and no geometries
    std::span<const Geometry> geometries_;
    std::span<const TextureImage> images_;
    std::shared_ptr<const void> owner_;  ///< keeps the two spans alive
};

/// A scene, with what takes a while to find out about it.
struct MeasuredScene {
    explicit MeasuredScene(Scene loaded);

    std::shared_ptr<Scene> scene;
    uint64_t triangles;
    Box bounds;
    std::optional<SceneText> text;  ///< the scene file's text, after objects have been added or removed
};

/// The settings that decide how the finished picture looks, as opposed to how it is sampled.
struct Look {
    DisplaySettings display;
    bool transparent_background = false, transparent_glass = false;
    PixelFilter filter{};

    bool operator==(const Look&) const = default;
};

/// The open scene, with the edits that can be undone. Only the window's thread uses it: other threads get a snapshot.
///
/// Each edit swaps one value of the scene with a value that the edit holds, so doing it again undoes it. Two counters
/// describe the document. The revision names a point in the undo history, returns to its old value after an undo, and
/// tells whether there is anything to save. The version rises with every change, and tells a renderer what it lacks.
class Document {
public:
    /// `source` is the scene's file, or nothing for the default scene. `read_at` is when reading the file began.
    Document(std::optional<std::filesystem::path> source, Scene scene, std::filesystem::file_time_type read_at = {});
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    const Scene& scene() const { return *current_.scene; }
    std::shared_ptr<const SceneSnapshot> snapshot();

    const std::optional<std::filesystem::path>& source() const { return source_; }
    std::filesystem::file_time_type read_at() const { return read_at_; }
    uint64_t triangles() const { return current_.triangles; }
    const Box& bounds() const { return current_.bounds; }

    /// `options` are those with which the source was opened.
    SceneSource scene_source(const LoadOptions& options) const { return {source_, options, current_.text}; }

    /// Consecutive edits of the same value are undone as one until `end_gesture` is called, so a drag is one step.
    void set_material(size_t index, Material material);
    void set_transform(uint32_t instance, const mat4& transform) { arrange({{{instance, transform}}}); }
    void arrange(Arrangement arrangement);
    void set_area_lights(std::vector<AreaLight> lights) { arrange({.area_lights = std::move(lights)}); }
    void set_lights(std::vector<Light> lights);
    void set_cameras(std::vector<Camera> cameras);
    void set_environment(Environment environment);
    void turn_and_scale_environment(float rotation, float intensity);
    void set_backdrop(const Backdrop& backdrop);
    void set_fog(const Fog& fog);
    void end_gesture() { gesture_subject_ = nullptr; }

    /// Replaces the scene with the result of a Restructuring. `before` is the text of the present one.
    void restructure(std::string_view description, SceneText before, MeasuredScene next);

    /// Changes the viewer's own camera as an edit that can be undone. `viewpoint` must outlive the document.
    void set_viewpoint(Camera& viewpoint, Camera next);

    /// The same for the viewer's own settings.
    void set_look(TraceSettings& trace, DisplaySettings& display, const Look& next);

    /// Each returns what it has changed, such as "the lights", or an empty string if there was nothing to do.
    std::string_view undo();
    std::string_view redo();
    bool can_undo() const { return !done_.empty(); }
    bool can_redo() const { return !undone_.empty(); }

    /// Poses the scene's animation, but leaves its vertices to the renderer. This is not an edit.
    float time() const { return time_; }
    void set_time(float seconds);

    uint64_t revision() const { return done_.empty() ? oldest_revision_ : done_.back().revision; }
    bool has_unsaved_edits() const { return revision() != saved_revision_; }

    /// Stores the view and the settings in the scene, so that the saved file opens with them.
    void prepare_to_save(const Camera& viewpoint, const Settings& settings);

    /// Records that `file` now holds the scene as it was at `saved_revision`. Later edits remain unsaved.
    void note_saved(const std::filesystem::path& file, uint64_t saved_revision);

    /// A new document has version 0.
    uint64_t version() const { return version_; }
    SceneChanges changes_since(uint64_t version) const;

    /// The version at which the scene was last replaced. A renderer from before that cannot follow the edits.
    uint64_t structure_version() const { return changed_at_.structure; }

private:
    struct Edit {
        std::string_view description;
        SceneChanges changes;
        std::function<void()> swap;
        uint64_t revision = 0;
        uint64_t held_bytes = 0;  ///< about the size of the scene that it keeps, if it replaces one
    };

    /// The version at which each part of the scene last changed.
    struct ChangeVersions {
        uint64_t pose = 0, materials = 0, lights = 0, environment_map = 0, structure = 0;
        std::map<uint32_t, uint64_t> instances;
    };

    void add_edit(const void* subject, std::string_view description, SceneChanges changes, std::function<void()> swap);
    void forget_old_edits();
    void perform(Edit& edit);
    std::string_view move_last_edit(std::vector<Edit>& from, std::vector<Edit>& to);

    std::optional<std::filesystem::path> source_;
    MeasuredScene current_;
    std::filesystem::file_time_type read_at_;
    float time_ = 0;

    std::vector<Edit> done_, undone_;
    const void* gesture_subject_ = nullptr;  ///< the address of the value that the current gesture edits
    uint64_t last_revision_ = 0, saved_revision_ = 0, oldest_revision_ = 0;
    uint64_t version_ = 0;
    ChangeVersions changed_at_;
};

/// Puts the view first among the cameras, as "last view", unless it is the first camera's.
std::vector<Camera> starting_with(Camera viewpoint, std::vector<Camera> cameras);

/// Returns the name by which messages and the window's title call a document's source.
std::string name_of_source(const std::optional<std::filesystem::path>& source);

}  // namespace rayscope::viewer
