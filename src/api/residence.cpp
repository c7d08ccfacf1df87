// Keeps the scenes of the public Renderer on its device, and up to date.

#include <numeric>

#include "api/arguments.hpp"
#include "api/state.hpp"
#include "core/log.hpp"
#include "import/load.hpp"

namespace rayscope::api {
namespace {

/// An image may have other pixels at the same address, so it never counts as the same.
bool is_same(const std::optional<Environment>& a, const std::optional<Environment>& b) {
    if (!a || !b) return !a && !b;
    const auto equals = [&]<class Value>(const Value& value) {
        if constexpr (std::is_same_v<Value, Image>) {
            return false;
        } else {
            return std::holds_alternative<Value>(*b) && std::get<Value>(*b) == value;
        }
    };
    return std::visit(equals, *a);
}

/// Changes when a path comes to mean another file, or the file is written.
std::string stamp_of(const std::optional<Environment>& environment) {
    const std::string* path = environment ? std::get_if<std::string>(&*environment) : nullptr;
    if (!path) return "";
    std::error_code missing;
    return fmt::format("{} {} {}", std::filesystem::canonical(*path, missing).string(),
                       std::filesystem::last_write_time(*path, missing).time_since_epoch().count(),
                       std::filesystem::file_size(*path, missing));
}

/// Gives the resident's copy of the scene the environment and the time of this call.
SceneChanges apply_options(const Options& options, const rayscope::Scene& source, ResidentScene& resident) {
    SceneChanges changes;
    const float intensity = in_range(
        "env_intensity", options.env_intensity.value_or(options.env ? 1 : source.environment.intensity), 0, 1e12);
    const float rotation = options.env_rotation ? in_range("env_rotation", *options.env_rotation, -720, 720)
                           : options.env        ? 0
                                                : source.environment.rotation;
    if (options.time) in_range("time", *options.time, 0, 1e6);

    Backdrop backdrop = source.environment.backdrop;
    if (const auto* color = options.backdrop ? std::get_if<Vector>(&*options.backdrop) : nullptr) {
        backdrop = {Backdrop::Kind::color, in_range("backdrop", *color, 0, max_radiance)};
    } else if (options.backdrop) {
        backdrop = naming("backdrop", [&] { return parse_backdrop(std::get<std::string>(*options.backdrop)); });
    }

    rayscope::Environment& environment = resident.scene.environment;
    const std::string stamp = stamp_of(options.env);
    if (!is_same(options.env, resident.environment) || stamp != resident.environment_stamp) {
        environment = options.env ? to_environment(*options.env) : source.environment;
        resident.environment = options.env;
        resident.environment_stamp = stamp;
        changes.environment_map = true;
    }
    changes.environment_map |= environment.backdrop.kind != backdrop.kind;
    changes.lights = std::exchange(environment.backdrop, backdrop) != backdrop;
    changes.lights |= std::exchange(environment.intensity, intensity) != intensity;
    changes.lights |= std::exchange(environment.rotation, rotation) != rotation;
    changes.pose = std::exchange(resident.time, options.time) != options.time;
    if (changes.pose) pose_without_vertices(resident.scene, static_cast<float>(*options.time));
    return changes;
}

void build(const RendererState& state, ResidentScene& resident) {
    rayscope::Scene& scene = resident.scene;
    RenderOptions options = state.render_options;
    options.movers = resident.takes_time ? movers_of(scene) : Movers();
    if (resident.takes_poses) {
        options.movers->instances.resize(scene.instances.size());
        std::iota(options.movers->instances.begin(), options.movers->instances.end(), 0);
    }
    if (resident.takes_time) pose_vertices(scene);
    Strategy strategy = strategy_for(state.context.device());
    if (!resident.is_prepared) {
        strategy.kernels = Kernels::general;
        if (device_builds_sooner(state.context.device(), scene, options)) strategy.builder = Builder::device;
    }
    resident.renderer.reset();
    resident.renderer = std::make_unique<rayscope::Renderer>(
        state.context, scene, state.fixed_strategy.value_or(strategy), TraceSettings{.guiding = false}, options);
    std::ranges::for_each(resident.renderer->warnings(), log::warning);
}

}  // namespace

RendererState::RendererState(Context opened) : context(std::move(opened)) {
    context.programs().keep_all();
    render_options.buffer_pool = std::make_shared<BufferPool>();
}

ResidentScene& RendererState::make_resident(const std::shared_ptr<SceneState>& source, const Options& options,
                                            bool takes_poses) {
    std::erase_if(prepared, [](const auto& scene) { return scene.expired(); });
    const bool is_prepared = std::ranges::any_of(prepared, [&](const auto& scene) { return scene.lock() == source; });
    const std::scoped_lock lock(source->mutex);
    std::erase_if(scenes, [&](const std::unique_ptr<ResidentScene>& resident) {
        const std::shared_ptr<SceneState> own = resident->source.lock();
        return !own ||
               (own == source && (resident->revision != source->revision || resident->is_prepared != is_prepared));
    });
    const bool takes_time = options.time.has_value();
    const auto found = std::ranges::find_if(scenes, [&](const std::unique_ptr<ResidentScene>& resident) {
        return resident->source.lock() == source && resident->takes_poses == takes_poses &&
               resident->takes_time == takes_time;
    });
    // It is out of the list meanwhile, so that an error cannot leave it there half changed.
    std::unique_ptr<ResidentScene> resident;
    if (found != scenes.end()) {
        resident = std::move(*found);
        scenes.erase(found);
    } else {
        resident = std::make_unique<ResidentScene>(
            ResidentScene{source, source->revision, takes_poses, takes_time, is_prepared, source->scene});
    }
    const SceneChanges changes = apply_options(options, source->scene, *resident);
    if (!resident->renderer || (changes.environment_map && !resident->renderer->can_follow(resident->scene))) {
        build(*this, *resident);
    } else if (changes != SceneChanges()) {
        resident->renderer->update(resident->scene, changes);
        if (const auto repair = resident->renderer->tree_repair(false)) repair();
    }
    return *scenes.emplace_back(std::move(resident));
}

}  // namespace rayscope::api
