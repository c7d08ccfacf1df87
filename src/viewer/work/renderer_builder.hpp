#pragma once

#include "render/renderer.hpp"
#include "viewer/background.hpp"
#include "viewer/present/presentation.hpp"
#include "viewer/state.hpp"
#include "viewer/viewer.hpp"

namespace rayscope::viewer {

/// A document that another thread is reading.
struct FutureDocument {
    std::shared_ptr<std::atomic<bool>> is_cancelled;
    std::shared_future<std::shared_ptr<Document>> result;
};

/// Starts to read a scene file on another thread. That needs no device, so it can overlap with opening one.
FutureDocument read_document(const ViewerOptions& options, const std::optional<std::filesystem::path>& file);

/// The device that a renderer is to run on, and the strategy whose kernels it is to start with.
struct BuildTarget {
    std::shared_ptr<const Presentation> presentation;
    Strategy strategy;
};

struct BuiltRenderer {
    std::shared_ptr<Renderer> renderer;
    BuildTarget target;
    uint64_t scene_version = 0;  ///< the Document's version that it was built from
};

/// Builds renderers as background tasks, each with its BVH and its kernels. Only one build counts at a time: starting
/// another cancels it.
class RendererBuilder {
public:
    using OnLoaded = std::function<void(const std::shared_ptr<Document>&, const BuiltRenderer&)>;
    using OnRebuilt = std::function<void(const BuiltRenderer&)>;

    RendererBuilder(const ViewerOptions& options, const State& state, BackgroundTasks& tasks,
                    BackgroundTasks::FailureHandler on_failure);

    /// Builds a renderer for a document that is still being read. Without `trace`, it takes the scene's own settings.
    void load(std::string description, const FutureDocument& document, const BuildTarget& target,
              const std::optional<TraceSettings>& trace, const OnLoaded& on_loaded);

    /// Builds a renderer from a snapshot of the open document, which can be edited meanwhile.
    void rebuild(std::string description, Document& document, const BuildTarget& target, const OnRebuilt& on_rebuilt);

    bool is_building() const;

private:
    RenderOptions next_options(const BuildTarget& target);

    const State& state_;
    BackgroundTasks& tasks_;
    BackgroundTasks::FailureHandler on_failure_;
    RenderOptions options_;
    bool has_built_ = false;
};

}  // namespace rayscope::viewer
