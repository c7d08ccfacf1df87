#pragma once

#include <mutex>

#include "compute/cuda.hpp"
#include "job/batch.hpp"
#include "rayscope/rayscope.hpp"

/// What lies behind the public classes. The command line loads scenes and opens devices in its own way, and uses these
/// records to hand them to the library.
namespace rayscope::api {

struct SceneState {
    std::mutex mutex;
    rayscope::Scene scene;
    uint64_t revision = 0;  ///< rises with each change

    static Scene wrap(rayscope::Scene loaded);
    static const std::shared_ptr<SceneState>& of(const Scene& scene) { return scene.state_; }
};

/// A scene on the device. It is built anew for calls that pose every instance, and for calls that give a time, because
/// what cannot move is traced faster.
struct ResidentScene {
    std::weak_ptr<SceneState> source;
    uint64_t revision = 0;
    bool takes_poses = false, takes_time = false, is_prepared = false;

    rayscope::Scene scene;                   ///< with the environment and the time of the last call
    std::optional<Environment> environment;  ///< that replaces the source's
    std::string environment_stamp;
    std::optional<double> time;
    std::unique_ptr<rayscope::Renderer> renderer;
    bool has_shown_picture = false;
};

struct RendererState {
    explicit RendererState(Context opened);

    /// `options` applies to all its scenes.
    static Renderer wrap(const Context& context, RenderOptions options);
    static RendererState& of(const Renderer& renderer) { return *renderer.state_; }

    /// Brings the scene on the device up to date with the source and the options.
    ResidentScene& make_resident(const std::shared_ptr<SceneState>& source, const Options& options, bool takes_poses);

    std::mutex mutex;
    Context context;
    RenderOptions render_options;
    std::optional<Strategy> fixed_strategy;  ///< for the next scenes, whether or not they are prepared
    std::vector<std::weak_ptr<SceneState>> prepared;
    ReadBackMemory read_back;
    std::shared_ptr<cuda::MemoryPool> cuda_memory;
    std::vector<std::unique_ptr<ResidentScene>> scenes;
};

}  // namespace rayscope::api
