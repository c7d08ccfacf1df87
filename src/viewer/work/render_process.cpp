#include "viewer/work/render_process.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/system.hpp"
#include "job/video.hpp"
#include "scene/animation.hpp"

namespace rayscope::viewer {

std::vector<std::string> render_arguments(const State& state, const Document& document, const Device& device) {
    const RenderChoices& choices = state.render;
    const std::string file = choices.path_for(document);
    std::vector<std::string> words{"-o", file.starts_with('-') ? "./" + file : file, "--size",
                                   fmt::format("{}x{}", choices.size.x, choices.size.y)};
    const auto add = [&](const char* option, auto value) {
        words.insert(words.end(), {option, fmt::to_string(value)});
    };
    choices.has_time_limit ? add("--time-limit", choices.seconds) : add("--spp", choices.samples);
    if (choices.denoises) words.emplace_back("--denoise");
    if (choices.is_turntable) add("--turntable", choices.turn_seconds);
    if (document.scene().animation.duration > 0 && document.time() > 0) add("--time", document.time());
    // With a camera named, the scene's camera path does not move the view.
    if (!document.scene().path.empty()) add("--camera", 0);
    if (state.trace.layer != Layer::picture) add("--aov", "picture");
    add("--device", device.index);
    return words;
}

std::string command_line_of(const std::vector<std::string>& words) {
    std::string line;
    for (const std::string& word : words) {
        const auto is_plain = [](unsigned char letter) {
            return std::isalnum(letter) || std::string_view("-_./").find(letter) != std::string_view::npos;
        };
        std::string quoted = "'";
        for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
        line +=
            (line.empty() ? "" : " ") + (!word.empty() && std::ranges::all_of(word, is_plain) ? word : quoted + "'");
    }
    return line;
}

RenderProcess::RenderProcess(const State& state, Document& document, const SceneSource& source, const Device& device)
    : output_(absolute(state.render.path_for(document))),
      arguments_(render_arguments(state, document, device)),
      owns_frames_(is_video(output_) && !exists(frames_of_video(output_).parent_path())) {
    const auto folder = system::make_temporary_folder("rayscope-render");
    if (!folder) throw Error("cannot make a temporary folder for the scene: {}", system::last_error().message());
    folder_ = *folder;
    const std::filesystem::path copy = folder_ / "scene.toml";
    arguments_.insert(arguments_.begin(), {"render", copy.string(), "--progress", "--end-with-parent"});
    saving_ = in_background([=, snapshot = document.snapshot(), camera = state.camera,
                             settings = state.settings_over(document.scene().settings)] {
        Scene scene = snapshot->assemble();
        scene.cameras = starting_with(camera, scene.cameras);
        scene.settings = settings;
        save_scene(copy, source, scene);
    });
}

RenderProcess::~RenderProcess() {
    if (saving_.valid()) saving_.wait();
    const bool is_cancelled = process_ && !process_->follow(messages_, {});
    process_.reset();
    std::error_code ignored;
    remove_all(folder_, ignored);
    if (is_cancelled && owns_frames_) remove_all(frames_of_video(output_).parent_path(), ignored);
}

std::string RenderProcess::describe_progress() const {
    if (progress_ == 0) return "starting";
    return progress_ > 0.995f ? "writing the file" : fmt::format("{:.0f}%", 100 * progress_);
}

bool RenderProcess::poll() {
    if (!process_) {
        if (!is_ready(saving_)) return false;
        saving_.get();
        process_.emplace(system::own_program(), arguments_, system::ChildProcess::Sends::standard_error);
    }
    const bool has_ended = process_->follow(messages_, {});
    for (size_t end = 0; (end = messages_.find('\n')) != std::string::npos; messages_.erase(0, end + 1)) {
        const std::string line = messages_.substr(0, end);
        constexpr std::string_view percent = "Rendering: ", error = "rayscope: error: ";
        if (line.starts_with(percent)) {
            progress_ = 0.01f * std::stof(line.substr(percent.size()));
        } else if (line.starts_with(error)) {
            error_ = line.substr(error.size());
        } else {
            log::raw(line + "\n");
        }
    }
    if (has_ended && !process_->has_succeeded()) throw Error("{}", error_.empty() ? "the render was killed" : error_);
    return has_ended;
}

}  // namespace rayscope::viewer
