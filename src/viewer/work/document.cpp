#include "viewer/work/document.hpp"

#include <utility>

#include "scene/animation.hpp"
#include "viewer/controls/camera_moves.hpp"

namespace rayscope::viewer {
namespace {

template <class Value>
std::function<void()> swapping(Value& target, Value value) {
    return [&target, held = std::move(value)]() mutable { std::swap(target, held); };
}

/// Moves a vector's items out for as long as it lives. The items keep their addresses, so other threads can go on
/// reading them through spans.
template <class Item>
class SetAside {
public:
    explicit SetAside(std::vector<Item>& home) : home_(home) { home_.swap(items_); }
    ~SetAside() { home_.swap(items_); }
    SetAside(const SetAside&) = delete;
    SetAside& operator=(const SetAside&) = delete;

private:
    std::vector<Item>& home_;
    std::vector<Item> items_;
};

Scene copy_without_geometries_and_images(Scene& scene) {
    const SetAside geometries(scene.geometries);
    const SetAside images(scene.images);
    return scene;
}

}  // namespace

Scene SceneSnapshot::assemble() const {
    Scene scene = editable_;
    scene.images.assign(images_.begin(), images_.end());
    scene.geometries.assign(geometries_.begin(), geometries_.end());
    pose_vertices(scene);
    return scene;
}

Document::Document(std::optional<std::filesystem::path> source, Scene scene, std::filesystem::file_time_type read_at)
    : source_(std::move(source)),
      scene_(std::make_shared<Scene>(std::move(scene))),
      read_at_(read_at),
      triangles_(triangle_count(*scene_)),
      bounds_(framing_bounds(*scene_)) {}

std::shared_ptr<const SceneSnapshot> Document::snapshot() {
    const auto snapshot = std::make_shared<SceneSnapshot>();
    snapshot->owner_ = scene_;
    snapshot->geometries_ = scene_->geometries;
    snapshot->images_ = scene_->images;
    snapshot->editable_ = copy_without_geometries_and_images(*scene_);
    return snapshot;
}

SceneChanges Document::changes_since(uint64_t version) const {
    if (version == version_) return {};
    SceneChanges changes{.pose = changed_at_.pose > version,
                         .materials = changed_at_.materials > version,
                         .lights = changed_at_.lights > version,
                         .environment_map = changed_at_.environment_map > version};
    for (const auto& [instance, changed_at] : changed_at_.instances) {
        if (changed_at > version) changes.instances.push_back(instance);
    }
    return changes;
}

void Document::perform(Edit& edit) {
    edit.swap();
    ++version_;
    const SceneChanges& changes = edit.changes;
    for (const uint32_t instance : changes.instances) changed_at_.instances[instance] = version_;
    if (changes.materials) changed_at_.materials = version_;
    if (changes.lights) changed_at_.lights = version_;
    if (changes.environment_map) changed_at_.environment_map = version_;
    // The value that was swapped in may have been posed at another time.
    if (changes.lights || !changes.instances.empty()) set_time(time_);
}

void Document::add_edit(const void* subject, std::string_view description, SceneChanges changes,
                        std::function<void()> swap) {
    Edit edit{description, std::move(changes), std::move(swap)};
    perform(edit);
    undone_.clear();
    if (std::exchange(gesture_subject_, subject) != subject) done_.push_back(std::move(edit));
    done_.back().revision = ++last_revision_;
}

void Document::set_material(size_t index, Material material) {
    Material& target = scene_->materials.at(index);
    add_edit(&target, "the material", {.materials = true}, swapping(target, std::move(material)));
}

void Document::set_transform(uint32_t instance, const mat4& transform) {
    // An animated instance gets a new transform with every pose, so the value to undo is its placement.
    const auto moving = scene_->animation.find_instance(instance);
    mat4& target = moving ? scene_->animation.instances[*moving].placement : scene_->instances.at(instance).transform;
    const mat4 before = target;
    move_instance(*scene_, instance, transform);
    const mat4 after = std::exchange(target, before);
    add_edit(&target, "the transform", {.instances = {instance}}, swapping(target, after));
}

void Document::set_lights(std::vector<Light> lights) {
    add_edit(&scene_->lights, "the lights", {.lights = true}, swapping(scene_->lights, std::move(lights)));
}

void Document::set_cameras(std::vector<Camera> cameras) {
    add_edit(&scene_->cameras, "the views", {}, swapping(scene_->cameras, std::move(cameras)));
}

void Document::set_environment(Environment environment) {
    Environment& target = scene_->environment;
    add_edit(&target, "the environment", {.environment_map = true}, swapping(target, std::move(environment)));
}

void Document::turn_and_scale_environment(float rotation, float intensity) {
    Environment& target = scene_->environment;
    const auto swap = [&target, rotation, intensity]() mutable {
        std::swap(target.rotation, rotation);
        std::swap(target.intensity, intensity);
    };
    add_edit(&target.rotation, "the environment", {.lights = true}, swap);
}

void Document::set_viewpoint(Camera& viewpoint, Camera next) {
    add_edit(&viewpoint, "the camera", {}, swapping(viewpoint, std::move(next)));
}

std::string_view Document::move_last_edit(std::vector<Edit>& from, std::vector<Edit>& to) {
    if (from.empty()) return {};
    end_gesture();
    Edit& edit = to.emplace_back(std::move(from.back()));
    from.pop_back();
    perform(edit);
    return edit.description;
}

std::string_view Document::undo() {
    return move_last_edit(done_, undone_);
}

std::string_view Document::redo() {
    return move_last_edit(undone_, done_);
}

void Document::prepare_to_save(const Camera& viewpoint, const Settings& settings) {
    scene_->settings = settings;
    std::vector<Camera> cameras = scene_->cameras;
    if (viewpoint != levelled(cameras[0])) {
        Camera view = viewpoint;
        view.name = "last view";
        view.mount.reset();
        std::erase_if(cameras, [&](const Camera& camera) { return camera.name == view.name; });
        cameras.insert(cameras.begin(), view);
        end_gesture();
        set_cameras(std::move(cameras));
    }
    end_gesture();
}

void Document::note_saved(const std::filesystem::path& file, uint64_t saved_revision) {
    // The scene no longer depends on the scene file that it came from, but it does still depend on a model.
    if (source_ && source_->extension() == ".toml" && !scene_->files.empty())
        scene_->files.erase(scene_->files.begin());
    scene_->files.insert(scene_->files.begin(), file);
    source_ = file;
    saved_revision_ = saved_revision;
}

void Document::set_time(float seconds) {
    time_ = seconds;
    if (scene_->animation.duration == 0) return;
    pose_without_vertices(*scene_, seconds);
    changed_at_.pose = ++version_;
}

std::string name_of_source(const std::optional<std::filesystem::path>& source) {
    return source ? source->filename().string() : "the default scene";
}

}  // namespace rayscope::viewer
