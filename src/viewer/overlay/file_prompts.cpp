#include "viewer/overlay/file_prompts.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <utility>

#include "core/files.hpp"
#include "viewer/controls/arranging.hpp"
#include "viewer/overlay/widgets.hpp"

namespace rayscope::viewer {

namespace fs = std::filesystem;

FileDialog::FileDialog(Question question) : question_(std::move(question)) {
    std::error_code missing;
    const fs::path start = absolute(question_.start, missing);
    const bool is_folder = is_directory(start, missing);
    enter(is_folder ? start : start.parent_path());
    if (!is_folder) typed_ = start.filename();
    if (remark_.empty()) remark_ = question_.remark;
}

void FileDialog::enter(const fs::path& folder) {
    std::error_code failure, ignored;
    folder_ = weakly_canonical(folder, ignored);
    folders_ = {".."};
    files_.clear();
    for (fs::directory_iterator entry(folder_, failure), end; entry != end; entry.increment(failure)) {
        const fs::path name = entry->path().filename();
        if (name.native().starts_with('.')) continue;
        if (entry->is_directory(ignored)) {
            folders_.push_back(name);
        } else if (std::ranges::count(question_.extensions, extension_of(name)) > 0) {
            files_.push_back(name);
        }
    }
    std::sort(folders_.begin() + 1, folders_.end());
    std::ranges::sort(files_);
    remark_ = failure ? failure.message() : "";
}

void FileDialog::choose(fs::path path) {
    std::error_code missing;
    path = folder_ / path;
    wants_focus_ = true;
    if (is_directory(path, missing)) {
        typed_.clear();
        return enter(path);
    }
    if (question_.writes && extension_of(path) != question_.extensions[0]) path += question_.extensions[0];
    if (!question_.writes && !exists(path, missing)) {
        remark_ = "There is no such file.";
    } else if (question_.writes && exists(path, missing) && std::exchange(confirmed_, path) != path) {
        remark_ = path.filename().string() + " exists. Save again to replace it.";
    } else {
        choice_ = path;
    }
}

void FileDialog::show_list() {
    std::optional<fs::path> clicked;
    int id = 0;
    const auto list = [&](const std::vector<fs::path>& paths, const char* suffix) {
        for (const fs::path& path : paths) {
            if (selectable(path.string() + suffix, false, ++id)) clicked = path;
        }
    };
    ImGui::BeginChild("files", {em(36), em(20)}, true);
    if (!question_.recent.empty()) {
        text("Recent", colors::faint);
        list(question_.recent, "");
        ImGui::Separator();
    }
    wrapped_text(folder_.string(), colors::faint);
    list(folders_, "/");
    list(files_, "");
    ImGui::EndChild();
    if (!clicked) return;
    if (!question_.writes) return choose(*clicked);
    // When saving, a click only fills in the name. A double click would otherwise replace the file before the user
    // could read the warning.
    if (std::ranges::count(files_, *clicked) > 0) {
        typed_ = *clicked;
    } else {
        enter(folder_ / *clicked);
    }
}

bool FileDialog::show() {
    if (!begin_dialog(question_.title)) return false;
    show_list();
    ImGui::SetNextItemWidth(em(36));
    if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
    const bool enters =
        ImGui::InputTextWithHint("##path", "a name or a path", &typed_,
                                 ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    name_widget("File name");
    if (button(question_.verb.c_str(), !typed_.empty()) || enters) choose(typed_);
    ImGui::SameLine();
    const bool is_over = cancel_button() || choice_;
    ImGui::SameLine();
    text(remark_, colors::warning);
    end_dialog(is_over);
    return is_over;
}

namespace fs = std::filesystem;
namespace {

const std::vector<std::string> environment_extensions{".hdr", ".exr", ".pfm"};
const std::vector<std::string> texture_extensions{".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".hdr", ".exr"};

}  // namespace

void FilePrompts::ask(FileDialog::Question question, std::function<void(const fs::path&)> then) {
    dialog_.emplace(std::move(question));
    on_choice_ = std::move(then);
}

bool FilePrompts::has_unsaved_edits() const {
    return workspace_.document() && workspace_.document()->has_unsaved_edits();
}

void FilePrompts::after_saving(std::function<void()> action) {
    if (!has_unsaved_edits() && !workspace_.store().is_saving()) return action();
    waiting_ = std::move(action);
}

void FilePrompts::open(const fs::path& file) {
    if (!workspace_.document()) {
        after_first_scene_ = file;
    } else if (std::ranges::count(environment_extensions, extension_of(file)) > 0) {
        workspace_.load_environment(file);
    } else {
        after_saving([this, file] { workspace_.open(file); });
    }
}

void FilePrompts::save(bool asks_for_name) {
    fs::path file = workspace_.document()->source().value_or("scene");
    const bool is_changed = extension_of(file) == ".toml" && workspace_.store().is_changed_on_disk();
    if (!asks_for_name && extension_of(file) == ".toml" && !is_changed) return workspace_.store().save(file);
    ask({.title = "Save the scene",
         .verb = "Save",
         .extensions = {".toml"},
         .start = file.replace_extension(".toml"),
         .writes = true,
         .remark = is_changed ? "It has changed on disk since it was opened." : ""},
        [this](auto& chosen) { workspace_.store().save(chosen); });
}

void FilePrompts::follow(const Requests& requests) {
    const Document* document = workspace_.document();
    const fs::path folder = document ? document->source().value_or("scene").parent_path() / "." : ".";
    if (requests.open) {
        ask({"Open a model or a scene", "Open", options_.extensions, folder, preferences_.recent_files},
            [this](auto& file) { open(file); });
    }
    if (document && (requests.save || requests.save_as)) save(requests.save_as);
    if (!document) return;
    if (requests.reload) workspace_.reload();
    if (requests.choose_environment) {
        ask({"Choose an environment map", "Open", environment_extensions, folder},
            [this](auto& file) { workspace_.load_environment(file); });
    }
    if (requests.add_model) {
        std::vector<std::string> extensions = options_.extensions;
        std::erase(extensions, ".toml");
        ask({"Add a model", "Add", extensions, folder}, [this](auto& file) { add_model(workspace_, state_, file); });
    }
    if (const auto slot = requests.choose_texture) {
        ask({"Choose a texture", "Open", texture_extensions, folder}, [=, this](const fs::path& file) {
            workspace_.restructure("the texture", [=, material = state_.selection.material](Restructuring& next) {
                next.set_texture(material, *slot, file);
            });
        });
    }
}

void FilePrompts::ask_about_edits() {
    if (!begin_dialog("Unsaved edits")) return;
    text("The edits of " + name_of_source(workspace_.document()->source()) + " have not been saved.");
    const bool saves = button("Save");
    ImGui::SameLine();
    const bool discards = button("Discard them");
    ImGui::SameLine();
    const bool cancels = cancel_button();
    end_dialog(saves || discards || cancels);
    if (saves) save(false);
    if (discards) waiting_();
    if (discards || cancels) waiting_ = nullptr;
}

void FilePrompts::show() {
    if (after_first_scene_ && workspace_.document()) open(*std::exchange(after_first_scene_, std::nullopt));
    if (!waiting_ && !dialog_) waiting_ = workspace_.take_held_scene();
    if (dialog_) {
        if (!dialog_->show()) return;
        const std::optional<fs::path> choice = std::exchange(dialog_, std::nullopt)->choice();
        if (choice) on_choice_(*choice);
    }
    if (!waiting_ || workspace_.store().is_saving()) return;
    if (has_unsaved_edits()) return ask_about_edits();
    std::exchange(waiting_, nullptr)();
}

}  // namespace rayscope::viewer
