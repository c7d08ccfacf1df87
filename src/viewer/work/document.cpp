#include "viewer/work/document.hpp"

#include <utility>

#include "scene/animation.hpp"
#include "viewer/controls/camera_moves.hpp"

namespace rayscope::viewer {
namespace {

template <class Value>
std::function<void()> swapping(Value& place, Value value) {
    return [&place, held = std::move(value)]() mutable { std::swap(place, held); };
}

}  // namespace

Document::Document(std::optional<std::filesystem::path> source, Scene scene, std::filesystem::file_time_type read_at)
    : source_(std::move(source)),
      scene_(std::move(scene)),
      read_at_(read_at),
      triangles_(triangle_count(scene_)),
      bounds_(bounds_of(scene_)) {}

void Document::perform(Edit& edit) {
    edit.swap();
    const SceneChanges& more = edit.changes;
    for (const uint32_t instance : more.instances) {
        if (std::ranges::count(changes_.instances, instance) == 0) changes_.instances.push_back(instance);
    }
    changes_.materials |= more.materials;
    changes_.lights |= more.lights;
    changes_.environment_map |= more.environment_map;
    // What was swapped in may have been posed at another time.
    if (more.lights || !more.instances.empty()) set_time(time_);
}

void Document::apply(const void* subject, std::string_view what, SceneChanges changes, std::function<void()> swap) {
    Edit edit{what, std::move(changes), std::move(swap)};
    perform(edit);
    undone_.clear();
    if (std::exchange(last_subject_, subject) != subject) done_.push_back(std::move(edit));
    done_.back().revision = ++revisions_;
}

void Document::set_material(size_t index, Material material) {
    Material& place = scene_.materials.at(index);
    apply(&place, "the material", {.materials = true}, swapping(place, std::move(material)));
}

void Document::set_transform(uint32_t instance, const mat4& transform) {
    const auto moving = scene_.animation.find_instance(instance);
    mat4& place = moving ? scene_.animation.instances[*moving].placement : scene_.instances.at(instance).transform;
    const mat4 before = place;
    move_instance(scene_, instance, transform);
    const mat4 after = std::exchange(place, before);
    apply(&place, "the transform", {.instances = {instance}}, swapping(place, after));
}

void Document::set_lights(std::vector<Light> lights) {
    apply(&scene_.lights, "the lights", {.lights = true}, swapping(scene_.lights, std::move(lights)));
}

void Document::set_cameras(std::vector<Camera> cameras) {
    apply(&scene_.cameras, "the views", {}, swapping(scene_.cameras, std::move(cameras)));
}

void Document::set_environment(Environment environment) {
    Environment& place = scene_.environment;
    apply(&place, "the environment", {.environment_map = true}, swapping(place, std::move(environment)));
}

void Document::turn_and_scale_environment(float rotation, float intensity) {
    Environment& place = scene_.environment;
    const auto swap = [&place, rotation, intensity]() mutable {
        std::swap(place.rotation, rotation);
        std::swap(place.intensity, intensity);
    };
    apply(&place.rotation, "the environment", {.lights = true}, swap);
}

void Document::set_viewpoint(Camera& viewpoint, Camera next) {
    apply(&viewpoint, "the camera", {}, swapping(viewpoint, std::move(next)));
}

std::string_view Document::move_last(std::vector<Edit>& from, std::vector<Edit>& to) {
    if (from.empty()) return {};
    end_gesture();
    Edit& edit = to.emplace_back(std::move(from.back()));
    from.pop_back();
    perform(edit);
    return edit.what;
}

std::string_view Document::undo() {
    return move_last(done_, undone_);
}

std::string_view Document::redo() {
    return move_last(undone_, done_);
}

void Document::prepare_to_save(const Camera& viewpoint, const Settings& settings) {
    scene_.settings = settings;
    std::vector<Camera> cameras = scene_.cameras;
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

void Document::note_saved(const std::filesystem::path& file) {
    if (source_ && source_->extension() == ".toml" && !scene_.files.empty()) scene_.files.erase(scene_.files.begin());
    scene_.files.insert(scene_.files.begin(), file);
    source_ = file;
    saved_revision_ = revision();
}

void Document::set_time(float seconds) {
    time_ = seconds;
    if (scene_.animation.duration == 0) return;
    pose(scene_, seconds);
    changes_.pose = true;
}

std::string name_of_source(const std::optional<std::filesystem::path>& source) {
    return source ? source->filename().string() : "the default scene";
}

}  // namespace rayscope::viewer
