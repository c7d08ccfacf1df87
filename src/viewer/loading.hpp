#pragma once

#include <chrono>
#include <future>
#include <memory>

#include "render/renderer.hpp"
#include "viewer/state.hpp"
#include "viewer/viewer.hpp"

namespace rayscope::viewer {

struct LoadedScene {
    SceneSummary summary;
    std::unique_ptr<Renderer> renderer;
};

/// A scene on its way to the device, on other threads. Destroying it waits for them.
class Loading {
public:
    /// Starts to read the file, which needs no device yet.
    Loading(const ViewerOptions& options, const std::optional<std::filesystem::path>& path);

    /// Builds the renderer once the file has been read.
    void start_building(const Context& context, const Strategy& strategy);

    /// Null if reading takes longer than `patience`. Throws what reading threw.
    const Scene* wait_for_scene(std::chrono::milliseconds patience) const;

    /// What it is doing, for the user.
    std::string activity() const;

    bool is_done() const;

    /// Throws what reading or building threw.
    LoadedScene finish() { return loaded_.get(); }

private:
    std::string name_;
    RenderOptions render_options_;
    std::shared_future<Scene> scene_;
    std::future<LoadedScene> loaded_;
};

}  // namespace rayscope::viewer
