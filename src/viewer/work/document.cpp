#include "viewer/work/document.hpp"

#include <utility>

#include "scene/animation.hpp"
#include "scene/staging.hpp"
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

uint64_t bytes_of(const Scene& scene) {
    constexpr uint64_t bytes_per_triangle = 40, bytes_per_texel = 4;
    uint64_t bytes = scene.instances.size() * sizeof(Instance);
    for (const Geometry& geometry : scene.geometries) bytes += bytes_per_triangle * geometry.triangles.size();
    for (const TextureImage& image : scene.images) bytes += bytes_per_texel * image.size().x * image.size().y;
    if (const auto* map = std::get_if<FloatImage>(&scene.environment.source))
        bytes += map->pixels.size() * sizeof(vec4);
    return bytes;
}

}  // namespace

Scene SceneSnapshot::assemble() const {
    Scene scene = editable_;
    scene.images.assign(images_.begin(), images_.end());
    scene.geometries.assign(geometries_.begin(), geometries_.end());
    pose_vertices(scene);
    return scene;
}

MeasuredScene::MeasuredScene(Scene loaded)
    : scene(std::make_shared<Scene>(std::move(loaded))),
      triangles(triangle_count(*scene)),
      bounds(framing_bounds(*scene)) {}

Document::Document(std::optional<std::filesystem::path> source, Scene scene, std::filesystem::file_time_type read_at)
    : source_(std::move(source)), current_(std::move(scene)), read_at_(read_at) {}

std::shared_ptr<const SceneSnapshot> Document::snapshot() {
    const auto snapshot = std::make_shared<SceneSnapshot>();
    snapshot->owner_ = current_.scene;
    snapshot->geometries_ = current_.scene->geometries;
    snapshot->images_ = current_.scene->images;
    snapshot->editable_ = copy_without_geometries_and_images(*current_.scene);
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
    Material& target = current_.scene->materials.at(index);
    add_edit(&target, "the material", {.materials = true}, swapping(target, std::move(material)));
}

void Document::arrange(Arrangement arrangement) {
    Scene& scene = *current_.scene;
    SceneChanges changes{.lights = !arrangement.lights.empty()};
    std::vector<std::pair<mat4*, mat4>> transforms;
    for (const auto& [instance, transform] : arrangement.instances) {
        // An animated instance gets a new transform with every pose, so the value to undo is its placement.
        const auto moving = scene.animation.find_instance(instance);
        mat4& target = moving ? scene.animation.instances[*moving].placement : scene.instances.at(instance).transform;
        const mat4 before = target;
        move_instance(scene, instance, transform);
        transforms.emplace_back(&target, std::exchange(target, before));
        changes.instances.push_back(instance);
    }
    for (size_t i = 0; i < arrangement.area_lights.size(); ++i) {
        const AreaLight &before = scene.area_lights.at(i), &after = arrangement.area_lights[i];
        if (after != before) changes.instances.push_back(after.instance);
        changes.materials |= after.radiance != before.radiance || after.visible_to_camera != before.visible_to_camera ||
                             after.is_hidden != before.is_hidden;
    }
    const std::string_view description = transforms.empty() ? "the lights" : "the transform";
    add_edit(&scene.instances, description, std::move(changes),
             [&scene, held = std::move(transforms), lights = std::move(arrangement.lights),
              panels = std::move(arrangement.area_lights)]() mutable {
                 for (auto& [target, transform] : held) std::swap(*target, transform);
                 if (!lights.empty()) scene.lights.swap(lights);
                 if (panels.empty()) return;
                 scene.area_lights.swap(panels);
                 for (const AreaLight& light : scene.area_lights) place_area_light(light, scene);
             });
}

void Document::set_lights(std::vector<Light> lights) {
    add_edit(&current_.scene->lights, "the lights", {.lights = true},
             swapping(current_.scene->lights, std::move(lights)));
}

void Document::set_cameras(std::vector<Camera> cameras) {
    add_edit(&current_.scene->cameras, "the views", {}, swapping(current_.scene->cameras, std::move(cameras)));
}

void Document::set_environment(Environment environment) {
    Environment& target = current_.scene->environment;
    add_edit(&target, "the environment", {.environment_map = true}, swapping(target, std::move(environment)));
}

void Document::turn_and_scale_environment(float rotation, float intensity) {
    Environment& target = current_.scene->environment;
    const auto swap = [&target, rotation, intensity]() mutable {
        std::swap(target.rotation, rotation);
        std::swap(target.intensity, intensity);
    };
    add_edit(&target.rotation, "the environment", {.lights = true}, swap);
}

void Document::set_fog(const Fog& fog) {
    add_edit(&current_.scene->fog, "the fog", {.materials = true}, swapping(current_.scene->fog, fog));
}

void Document::set_backdrop(const Backdrop& backdrop) {
    Backdrop& target = current_.scene->environment.backdrop;
    add_edit(&target, "the backdrop", {.lights = true, .environment_map = target.kind != backdrop.kind},
             swapping(target, backdrop));
}

void Document::restructure(std::string_view description, SceneText before, MeasuredScene next) {
    // A save may overwrite the file, which could then no longer serve the scene that an undo brings back.
    current_.text = std::move(before);
    next.scene->framed_bounds = scene().framed_bounds;
    if (source_ && extension_of(*source_) == ".toml") next.scene->files.insert(next.scene->files.begin(), *source_);
    const uint64_t bytes = bytes_of(scene());
    end_gesture();
    add_edit(this, description, {.lights = true}, [this, held = std::move(next)]() mutable {
        std::swap(current_, held);
        changed_at_ = {.structure = version_ + 1};
    });
    end_gesture();
    done_.back().held_bytes = bytes;
    forget_old_edits();
}

/// The latest edit can always be undone.
void Document::forget_old_edits() {
    constexpr uint64_t max_held_bytes = uint64_t{2} << 30;
    auto first_kept = done_.end() - 1;
    for (uint64_t bytes = first_kept->held_bytes; first_kept != done_.begin(); --first_kept) {
        bytes += first_kept[-1].held_bytes;
        if (bytes > max_held_bytes) break;
    }
    if (first_kept != done_.begin()) oldest_revision_ = first_kept[-1].revision;
    done_.erase(done_.begin(), first_kept);
}

void Document::set_viewpoint(Camera& viewpoint, Camera next) {
    add_edit(&viewpoint, "the camera", {}, swapping(viewpoint, std::move(next)));
}

void Document::set_look(TraceSettings& trace, DisplaySettings& display, const Look& next) {
    add_edit(&display, "the picture's settings", {}, [&trace, &display, held = next]() mutable {
        std::swap(display, held.display);
        std::swap(trace.transparent_background, held.transparent_background);
        std::swap(trace.transparent_glass, held.transparent_glass);
        std::swap(trace.filter, held.filter);
    });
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
    current_.scene->settings = settings;
    end_gesture();
    if (auto cameras = starting_with(viewpoint, current_.scene->cameras); cameras != current_.scene->cameras)
        set_cameras(std::move(cameras));
    end_gesture();
}

void Document::note_saved(const std::filesystem::path& file, uint64_t saved_revision) {
    // The scene no longer depends on the scene file that it came from, but it does still depend on a model.
    if (source_ && extension_of(*source_) == ".toml" && !current_.scene->files.empty())
        current_.scene->files.erase(current_.scene->files.begin());
    current_.scene->files.insert(current_.scene->files.begin(), file);
    source_ = file;
    saved_revision_ = saved_revision;
}

void Document::set_time(float seconds) {
    time_ = seconds;
    if (current_.scene->animation.duration == 0) return;
    pose_without_vertices(*current_.scene, seconds);
    changed_at_.pose = ++version_;
}

std::vector<Camera> starting_with(Camera viewpoint, std::vector<Camera> cameras) {
    if (viewpoint == levelled(cameras[0])) return cameras;
    viewpoint.name = "last view";
    stop_animating(viewpoint);
    std::erase_if(cameras, [&](const Camera& camera) { return camera.name == viewpoint.name; });
    cameras.insert(cameras.begin(), viewpoint);
    return cameras;
}

std::string name_of_source(const std::optional<std::filesystem::path>& source) {
    return source ? source->filename().string() : "the default scene";
}

}  // namespace rayscope::viewer
