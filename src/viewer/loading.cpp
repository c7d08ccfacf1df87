#include "viewer/loading.hpp"

namespace rayscope::viewer {
namespace {

template <class Future>
bool is_ready(const Future& future, std::chrono::milliseconds patience = {}) {
    return future.wait_for(patience) == std::future_status::ready;
}

}  // namespace

Loading::Loading(const ViewerOptions& options, const std::optional<std::filesystem::path>& path)
    : name_(path ? path->filename().string() : "the default scene"),
      render_options_(options.render),
      scene_(std::async(std::launch::async, options.load, path)) {}

void Loading::start_building(const Context& context, const Strategy& strategy) {
    loaded_ =
        std::async(std::launch::async, [context, strategy, name = name_, options = render_options_, read = scene_] {
            const Scene& scene = read.get();
            LoadedScene loaded{
                {name, triangle_count(scene), bounds_of(scene), scene.cameras, scene.settings, scene.warnings},
                std::make_unique<Renderer>(context, scene, strategy, scene.settings.trace, options)};
            std::ranges::copy(loaded.renderer->warnings(), std::back_inserter(loaded.summary.warnings));
            return loaded;
        });
}

const Scene* Loading::wait_for_scene(std::chrono::milliseconds patience) const {
    return is_ready(scene_, patience) ? &scene_.get() : nullptr;
}

std::string Loading::activity() const {
    return "Loading " + name_ + (is_ready(scene_) ? ": building its BVH and kernels" : "");
}

bool Loading::is_done() const {
    return is_ready(loaded_);
}

}  // namespace rayscope::viewer
