#include "viewer/work/renderer_builder.hpp"

#include <utility>

#include "core/cancellation.hpp"
#include "render/kernel_library.hpp"
#include "scene/animation.hpp"

namespace rayscope::viewer {
namespace {

std::shared_ptr<Renderer> build_renderer(const Scene& scene, const BuildTarget& target, const TraceSettings& trace,
                                         RenderOptions options, TaskStatus& status) {
    status.phase = ": building its BVH";
    options.movers = movers_of(scene);
    return std::make_shared<Renderer>(target.presentation->context(), scene, target.strategy, trace, options);
}

}  // namespace

FutureDocument read_document(const ViewerOptions& options, const std::optional<std::filesystem::path>& file) {
    const auto is_cancelled = std::make_shared<std::atomic<bool>>(false);
    const auto read = [&options, file, is_cancelled] {
        const CancellationScope scope(is_cancelled.get());
        const auto start = std::filesystem::file_time_type::clock::now();
        return std::make_shared<Document>(file, options.load(file), start);
    };
    return {is_cancelled, in_background(read)};
}

RendererBuilder::RendererBuilder(const ViewerOptions& options, const State& state, BackgroundTasks& tasks,
                                 BackgroundTasks::FailureHandler on_failure)
    : state_(state), tasks_(tasks), on_failure_(std::move(on_failure)), options_(options.render) {
    // Every renderer starts from the kernel files as they are now. Later edits may not compile, and reach a renderer
    // only through the KernelReloader.
    if (options_.kernel_folder) options_.kernel_sources = read_kernel_sources(options_.kernel_folder);
}

RenderOptions RendererBuilder::next_options(const BuildTarget& target) {
    RenderOptions options = options_;
    options.starts_quickly = true;
    // Later there is a picture to show meanwhile, and to go back to if the kernels do not build.
    options.may_draft = !std::exchange(has_built_, true);
    options.denoises = state_.denoises;
    options.denoiser =
        state_.denoiser.value_or(target.presentation->device().is_cpu ? Denoiser::filter : Denoiser::network);
    return options;
}

void RendererBuilder::load(std::string description, const FutureDocument& document, const BuildTarget& target,
                           const std::optional<TraceSettings>& trace, const OnLoaded& on_loaded) {
    const auto work = [=, options = next_options(target)](TaskStatus& status) -> BackgroundTasks::Completion {
        while (!is_ready(document.result, std::chrono::milliseconds(10)))
            *document.is_cancelled = status.is_cancelled.load();
        // Nothing can edit this document before the completion has run, so it needs no snapshot.
        const std::shared_ptr<Document>& loaded = document.result.get();
        stop_if_cancelled();
        const Scene& scene = loaded->scene();
        const BuiltRenderer built{build_renderer(scene, target, trace.value_or(scene.settings.trace), options, status),
                                  target, loaded->version()};
        return [=] { on_loaded(loaded, built); };
    };
    tasks_.cancel(BackgroundTasks::Kind::rebuild);
    tasks_.start(BackgroundTasks::Kind::load, std::move(description), work, on_failure_);
}

void RendererBuilder::rebuild(std::string description, Document& document, const BuildTarget& target,
                              const OnRebuilt& on_rebuilt) {
    const auto work = [=, snapshot = document.snapshot(), version = document.version(), trace = state_.trace,
                       options = next_options(target)](TaskStatus& status) -> BackgroundTasks::Completion {
        const BuiltRenderer built{build_renderer(snapshot->assemble(), target, trace, options, status), target,
                                  version};
        return [=] { on_rebuilt(built); };
    };
    tasks_.cancel(BackgroundTasks::Kind::load);
    tasks_.start(BackgroundTasks::Kind::rebuild, std::move(description), work, on_failure_);
}

bool RendererBuilder::is_building() const {
    return tasks_.is_running(BackgroundTasks::Kind::load) || tasks_.is_running(BackgroundTasks::Kind::rebuild);
}

}  // namespace rayscope::viewer
