#include "viewer/overlay/file_dialog.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <utility>

#include "core/files.hpp"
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
    // Or a double click would replace the file before the warning could be read.
    if (std::ranges::count(files_, *clicked) > 0) {
        typed_ = *clicked;
    } else {
        enter(folder_ / *clicked);
    }
}

bool FileDialog::show() {
    if (!begin_dialog("file")) return false;
    show_list();
    ImGui::SetNextItemWidth(em(36));
    if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
    const bool enters =
        ImGui::InputTextWithHint("##path", "a name or a path", &typed_,
                                 ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    if (button(question_.verb.c_str(), !typed_.empty()) || enters) choose(typed_);
    ImGui::SameLine();
    const bool is_over = cancel_button() || choice_;
    ImGui::SameLine();
    text(remark_, colors::warning);
    end_dialog(is_over);
    return is_over;
}

}  // namespace rayscope::viewer
