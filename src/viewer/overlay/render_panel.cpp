#include <fmt/core.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include "core/files.hpp"
#include "job/job.hpp"
#include "viewer/overlay/editor/fields.hpp"
#include "viewer/overlay/panels.hpp"

namespace rayscope::viewer {
namespace {

/// A name beside the scene's file that no file has yet.
std::string unused_name(const Document& document, std::string_view extension) {
    const std::string stem = document.source().value_or("scene").replace_extension().string();
    return first_unused([&](int number) {
               return number == 1 ? stem + std::string(extension) : fmt::format("{}-{}{}", stem, number, extension);
           })
        .filename();
}

void choose_size(ivec2& size) {
    static constexpr std::string_view names[] = {"1280 × 720",  "1920 × 1080", "3840 × 2160", "1080 × 1080",
                                                 "2048 × 2048", "1080 × 1350", "other"};
    static constexpr ivec2 sizes[] = {{1280, 720},  {1920, 1080}, {3840, 2160},
                                      {1080, 1080}, {2048, 2048}, {1080, 1350}};
    size_t index = std::ranges::find(sizes, size) - sizes;
    if (choose(labelled("Size"), names, index) && index < std::size(sizes)) size = sizes[index];
    for (const int axis : {0, 1}) {
        ImGui::InputInt(labelled(axis == 0 ? "   width" : "   height").c_str(), &size[axis], 0);
        size[axis] = std::clamp(size[axis], 1, max_image_side);
    }
}

void choose_quality(RenderChoices& choices) {
    static constexpr std::string_view names[] = {"draft, 16 samples", "good, 128 samples", "best, 1024 samples",
                                                 "as time allows"};
    static constexpr int samples[] = {16, 128, 1024};
    size_t index = choices.has_time_limit ? std::size(samples) : std::ranges::find(samples, choices.samples) - samples;
    if (choose(labelled("Quality"), names, index)) {
        choices.has_time_limit = index == std::size(samples);
        if (!choices.has_time_limit) choices.samples = samples[index];
    }
    if (choices.has_time_limit) edit_number("   each picture", choices.seconds, 0.1f, 600, "%.1f s");
    edit_flag("Denoise", choices.denoises);
}

void show_choices(Document& document, State& state) {
    RenderChoices& choices = state.render;
    static constexpr std::string_view kinds[] = {"still", "turntable"};
    if (size_t kind = choices.is_turntable; choose(labelled("Kind"), kinds, kind)) {
        choices.is_turntable = kind == 1;
        choices.file = unused_name(document, choices.is_turntable ? ".mp4" : ".png");
    }
    if (choices.is_turntable) {
        const std::string format =
            fmt::format("%.1f s, {} frames", FrameRange{.loop_seconds = choices.turn_seconds}.loop_frames());
        edit_number("   one turn", choices.turn_seconds, 0.1f, 30, format.c_str());
    }
    choose_size(choices.size);
    choose_quality(choices);
    if (Look look = state.look(); edit_flag("Transparent", look.transparent_background))
        document.set_look(state.trace, state.display, look);
    if (choices.file.empty() && !ImGui::IsAnyItemActive())
        choices.file = unused_name(document, choices.is_turntable ? ".mp4" : ".png");
    ImGui::InputText(labelled("File name").c_str(), &choices.file, ImGuiInputTextFlags_AutoSelectAll);
    tooltip(choices.is_turntable ? "It may end in .mp4, .webm or .gif, or in .png for numbered frames."
                                 : "It may end in .png, .jpg or .exr.");
    const std::filesystem::path folder = absolute(choices.path_for(document)).lexically_normal().parent_path();
    wrapped_text("It goes into " + folder.string() + ", unless the name has a path.", colors::faint);
}

void show_command(const Workspace& workspace, const State& state) {
    const Document& document = *workspace.document();
    std::vector<std::string> words{"rayscope", "render",
                                   document.source().value_or("scene").replace_extension(".toml")};
    std::ranges::copy(render_arguments(state, document, workspace.presentation().device()), std::back_inserter(words));
    const std::string line = command_line_of(words);
    wrapped_text("Once the scene is saved, this command does the same:", colors::faint);
    // Each option gets a line, because ImGui would break a long one at a dot, even inside a number.
    std::string lines;
    for (const std::string& word : words)
        lines.append(1, word.starts_with('-') ? '\n' : ' ').append(command_line_of({word}));
    wrapped_text(lines.substr(1));
    if (button("Copy the command")) ImGui::SetClipboardText(line.c_str());
}

}  // namespace

void show_render_panel(Workspace& workspace, State& state) {
    ImGui::PushFont(large_font());
    text("Render");
    ImGui::PopFont();
    wrapped_text("The view is now framed as the file will be.", colors::faint);
    ImGui::BeginDisabled(workspace.render().has_value());
    show_choices(*workspace.document(), state);
    ImGui::EndDisabled();
    ImGui::Spacing();
    if (workspace.render()) {
        if (button("Cancel the render")) return workspace.cancel_render();
        ImGui::SameLine();
        ImGui::ProgressBar(workspace.render()->progress(), {-FLT_MIN, 0},
                           workspace.render()->describe_progress().c_str());
        if (workspace.render()->progress() == 0)
            wrapped_text("The first render on a device compiles its kernels, which takes a while.", colors::faint);
    } else {
        std::error_code missing;
        const bool exists = is_regular_file(state.render.path_for(*workspace.document()), missing);
        if (toggle_button(exists ? "Start, and replace the file" : "Start", !exists)) workspace.start_render();
        // It keeps its place when the other button grows.
        ImGui::SameLine(ImGui::GetContentRegionMax().x - em(3.6f));
        if (button("Close")) state.shows_render_panel = false;
    }
    ImGui::Spacing();
    ImGui::Separator();
    show_command(workspace, state);
}

}  // namespace rayscope::viewer
