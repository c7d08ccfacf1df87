#include "viewer/work/workspace.hpp"

#include "core/error.hpp"
#include "core/log.hpp"
#include "scene/staging.hpp"

namespace rayscope::viewer {
namespace {

constexpr double file_polling_ms = 200;

}  // namespace

Workspace::Workspace(const ViewerOptions& options, State& state, Notices& notices, const OpenDevice& device,
                     const FutureDocument& first_scene)
    : options_(options),
      state_(state),
      notices_(notices),
      devices_(device.all_devices),
      presentation_(std::make_shared<Presentation>(device)),
      store_(options, state, notices, tasks_),
      kernels_(options.render.kernel_folder, viewport_, state, notices, tasks_),
      builder_(options, state, tasks_, [this](const std::exception& error) { report_failure(error); }) {
    state_.use_device(*presentation_, options.strategy(presentation_->device()), options.present, options.side_b);
    start_opening(options.scene, first_scene);
}

/// Must be called while `error` is being handled. Without a first scene there is nothing to show, so it is thrown on.
void Workspace::report_failure(const std::exception& error) {
    if (!document_) throw;
    notices_.fail(error.what());
}

// Replacing the document

void Workspace::open(const std::optional<std::filesystem::path>& file) {
    start_opening(file, read_document(options_, file));
}

void Workspace::start_opening(const std::optional<std::filesystem::path>& file, const FutureDocument& document) {
    const auto on_loaded = [this, revision = document_ ? document_->revision() : 0](auto& loaded, auto& built) {
        if (!has_unsaved_edits_after(revision)) return show_opened(loaded, built);
        held_scene_ = [=, this] { show_opened(loaded, built); };
    };
    held_scene_ = nullptr;
    // The load cancels any rebuild, which is needed again if the load fails.
    attempted_revision_.reset();
    builder_.load("Loading " + name_of_source(file), document, current_target(), std::nullopt, on_loaded);
}

void Workspace::reload() {
    if (is_building_or_saving()) return;
    const auto on_loaded = [this, revision = document_->revision()](auto& loaded, auto& built) {
        if (!has_unsaved_edits_after(revision)) return show_reloaded(loaded, built);
        notices_.fail("the scene was not reloaded, because you edited it meanwhile. Ctrl+R drops your edits");
    };
    const auto& file = document_->source();
    builder_.load("Reloading " + name_of_source(file), read_document(options_, file), current_target(), state_.trace,
                  on_loaded);
}

bool Workspace::has_unsaved_edits_after(uint64_t revision) const {
    return document_ && document_->has_unsaved_edits() && document_->revision() != revision;
}

void Workspace::show_opened(const std::shared_ptr<Document>& document, const BuiltRenderer& built) {
    state_.use_camera(*document, 0);
    state_.use_settings(document->scene().settings);
    state_.region.reset();
    state_.is_playing = false;
    state_.render.file.clear();
    replace_document(document, built);
    if (options_.adds_floor && !ground_height(document->scene())) restructure("the floor", &Restructuring::add_floor);
}

void Workspace::show_reloaded(const std::shared_ptr<Document>& document, const BuiltRenderer& built) {
    const Scene& scene = document->scene();
    // With another world offset, the viewpoint's coordinates would mean another place.
    const bool has_same_offset = scene.world_offset == document_->scene().world_offset;
    if (!has_same_offset || scene.cameras[0] != store_.stored_camera()) state_.use_camera(*document, 0);
    // Unsaved edits are dropped, and may have been to the settings.
    if (scene.settings != store_.stored_settings() || document_->has_unsaved_edits())
        state_.use_settings(scene.settings);
    document->set_time(document_->time());
    replace_document(document, built);
    notices_.note("reloaded " + name_of_source(document->source()));
}

void Workspace::replace_document(const std::shared_ptr<Document>& document, const BuiltRenderer& built) {
    // These were started for the previous document.
    using Kind = BackgroundTasks::Kind;
    for (const Kind kind : {Kind::load, Kind::rebuild, Kind::environment, Kind::restructure}) tasks_.cancel(kind);
    notices_.clear();
    state_.selection = {};
    document_ = document;
    store_.attach(document);
    use_renderer(built);
}

void Workspace::restructure(std::string_view description, const StructureEdit& edit, const Selector& select) {
    if (is_restructuring()) return notices_.note("the last edit is still being made; try again");
    const auto work = [=, this, source = store_.scene_source(), snapshot = document_->snapshot(),
                       revision = document_->revision(),
                       structure = document_->structure_version()](TaskStatus&) -> BackgroundTasks::Completion {
        const Scene edited = snapshot->assemble();
        Restructuring restructuring(source, edited);
        edit(restructuring);
        MeasuredScene next(restructuring.load());
        next.text = restructuring.text();
        return [=, this, before = restructuring.before()] {
            if (document_->structure_version() != structure) return;
            // The new scene lacks the edits that were made meanwhile.
            if (document_->revision() != revision) return restructure(description, edit, select);
            for (const std::string& warning : next.scene->warnings) {
                if (warning.find("a texture is left out") != std::string::npos &&
                    std::ranges::count(warnings_, warning) == 0)
                    notices_.fail(warning);
            }
            document_->restructure(description, before, next);
            if (select) state_.selection = select(document_->scene());
            state_.selection.keep_existing(document_->scene());
        };
    };
    tasks_.start(BackgroundTasks::Kind::restructure, "Changing the scene", work,
                 [this](const std::exception& error) { notices_.fail(error.what()); });
}

void Workspace::start_render() try {
    render_.emplace(state_, *document_, store_.scene_source(), presentation_->device());
} catch (const std::exception& error) {
    notices_.fail(error.what());
}

void Workspace::cancel_render() {
    render_.reset();
    notices_.note("the render was cancelled");
}

/// Returns whether it has ended.
bool Workspace::poll_render() {
    try {
        if (!render_ || !render_->poll()) return false;
        notices_.note("rendered " + render_->output().string());
    } catch (const std::exception& error) {
        notices_.fail(error.what());
    }
    render_.reset();
    return true;
}

void Workspace::load_environment(const std::filesystem::path& image) {
    const auto work = [this, image](TaskStatus&) -> BackgroundTasks::Completion {
        const auto environment = std::make_shared<Environment>(options_.load_environment(image));
        return [=, this] {
            environment->backdrop = document_->scene().environment.backdrop;
            document_->set_environment(std::move(*environment));
        };
    };
    tasks_.start(BackgroundTasks::Kind::environment, "Loading " + image.filename().string(), work,
                 [this](const std::exception& error) { report_failure(error); });
}

// Replacing the renderer

void Workspace::rebuild(std::string description, const BuildTarget& target) {
    attempted_revision_ = document_->revision();
    builder_.rebuild(std::move(description), *document_, target, [this](auto& built) { use_renderer(built); });
}

void Workspace::use_renderer(const BuiltRenderer& built) {
    const SidePair previous_sides = state_.sides;
    if (std::exchange(presentation_, built.target.presentation) != built.target.presentation) {
        state_.use_device(*presentation_, built.target.strategy, options_.present, {});
    }
    viewport_.add_stream(built, state_.active_side().present);
    kernels_.move_to_new_renderer(previous_sides);
    attempted_revision_.reset();

    warnings_ = document_->scene().warnings;
    for (const std::string& warning : built.renderer->warnings()) log::warning(warnings_.emplace_back(warning));
}

void Workspace::switch_device(const Device& device) {
    if (!next_device_) next_device_.emplace(options_, std::to_string(device.index));
}

void Workspace::finish_device_switch() {
    try {
        const auto presentation = std::make_shared<const Presentation>(next_device_->finish());
        const Device& device = presentation->device();
        rebuild("Moving the scene to " + device.name, {presentation, options_.strategy(device)});
    } catch (const Error& error) {
        notices_.fail(error.what());
    }
    next_device_.reset();
}

bool Workspace::can_cancel() const {
    return document_ && ((stream()->is_building_kernels() && !stream()->shows_draft()) || tasks_.can_cancel());
}

void Workspace::cancel() {
    if (stream()->is_building_kernels() && !stream()->shows_draft()) stream()->revert_to_built_kernels(state_);
    // Edits that were made during the rebuild must not start it again at once.
    if (tasks_.is_running(BackgroundTasks::Kind::rebuild)) attempted_revision_ = document_->revision();
    tasks_.cancel_all();
    notices_.note("cancelled");
}

// The two steps of each turn of the event loop

WorkspaceEvents Workspace::collect(const Screen& screen) {
    WorkspaceEvents events{.task_ended = tasks_.finish_next()};
    if (!document_) return events;
    if (next_device_ && next_device_->is_ready() && !builder_.is_building()) finish_device_switch();
    store_.resume_waiting_save();
    poll_files();
    events.task_ended |= poll_render();
    state_.yields_device = render_ || builder_.is_building();
    events.new_picture = viewport_.collect(screen);
    return events;
}

void Workspace::poll_files() {
    if (since_polling_files_.milliseconds() < file_polling_ms || is_building_or_saving()) return;
    since_polling_files_ = {};
    kernels_.poll();
    if (!store_.poll_for_changes()) return;
    if (!document_->has_unsaved_edits()) return reload();
    notices_.fail("the scene has changed on disk. Ctrl+R drops your edits, and saving over it drops those changes");
}

void Workspace::submit(ivec2 window_size, bool is_mid_gesture) {
    if (!document_) return;
    stream()->prefer_latency(is_mid_gesture);
    if (window_size != ivec2(0)) send_edits(is_mid_gesture);
    try {
        stream()->submit(state_, window_size);
    } catch (const BuildFailure& failure) {
        // While only a draft is shown, there are no earlier kernels to go back to.
        if (stream()->shows_draft() && !state_.denoises) throw Error("{}", failure.what());
        kernels_.report_failure(failure);
        stream()->revert_to_built_kernels(state_);
    }
}

void Workspace::send_edits(bool is_mid_gesture) {
    if (!is_mid_gesture) document_->end_gesture();
    if (!stream()->is_ready_for_edits()) return;
    state_.play(*document_);
    if (stream()->send_edits(*document_)) return;
    // A build that is running is left to finish. Its renderer then gets the edits made since its snapshot, and if it
    // cannot take them either, another rebuild starts then.
    if (is_mid_gesture || builder_.is_building() || attempted_revision_ == document_->revision()) return;
    rebuild("Applying the edit", current_target());
}

double Workspace::idle_seconds() const {
    if (document_ && stream()->is_busy()) return stream()->polling_seconds();
    const bool expects_more = !tasks_.is_empty() || next_device_ || viewport_.has_old_streams() || state_.is_playing;
    return expects_more ? 0.005 : file_polling_ms / 1000;
}

std::string Workspace::activity() const {
    const std::string work = describe_work(), compiling = presentation_->context().compile_clock()->describe_progress();
    return work.empty() || compiling.empty() ? work : fmt::format("{} ({})", work, compiling);
}

std::string Workspace::describe_work() const {
    if (std::string task = tasks_.activity(); !task.empty() || !document_) return task;
    if (render_)
        return fmt::format("Rendering {}: {}", render_->output().filename().string(), render_->describe_progress());
    if (next_device_) return "Opening the device";
    if (stream()->is_preparing_test()) return "Preparing the test";
    if (stream()->is_building_kernels()) return stream()->shows_draft() ? "Showing a draft" : "Building kernels";
    return stream()->has_picture() ? "" : "Rendering the first frame";
}

}  // namespace rayscope::viewer
