#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "viewer/preferences.hpp"
#include "viewer/work/workspace.hpp"

namespace rayscope::viewer {

/// Asks for a file, which the user picks from a folder's listing or types in.
class FileDialog {
public:
    struct Question {
        const char* title = "";
        std::string verb;                     ///< the label of the button that confirms
        std::vector<std::string> extensions;  ///< only files with these are listed
        std::filesystem::path start;          ///< a folder, or a file to suggest
        std::vector<std::filesystem::path> recent;
        bool writes = false;  ///< if set, the file need not exist, and is given the first extension
        std::string remark;   ///< tells the user why the dialog has opened
    };

    explicit FileDialog(Question question);

    /// Returns true when the dialog has closed, with or without a choice.
    bool show();
    const std::optional<std::filesystem::path>& choice() const { return choice_; }

private:
    void enter(const std::filesystem::path& folder);
    void choose(std::filesystem::path path);
    void show_list();

    Question question_;
    std::filesystem::path folder_;
    std::vector<std::filesystem::path> folders_, files_;
    std::string typed_, remark_;
    std::filesystem::path confirmed_;  ///< the existing file that the user has been warned about
    std::optional<std::filesystem::path> choice_;
    bool wants_focus_ = true;
};

/// Asks which file to open or save, and what is to become of unsaved edits.
class FilePrompts {
public:
    FilePrompts(const ViewerOptions& options, Workspace& workspace, State& state, const Preferences& preferences)
        : options_(options), workspace_(workspace), state_(state), preferences_(preferences) {}

    /// Carries out the requests that concern files, with a dialog where one is needed.
    void follow(const Requests& requests);

    /// Opens a scene, or makes an HDR image the environment.
    void open(const std::filesystem::path& file);

    /// Runs `action` once the edits are saved or discarded.
    void after_saving(std::function<void()> action);

    void show();
    bool is_asking() const { return dialog_ || (waiting_ && !workspace_.store().is_saving()); }

private:
    void ask(FileDialog::Question question, std::function<void(const std::filesystem::path&)> then);
    void save(bool asks_for_name);
    void ask_about_edits();
    bool has_unsaved_edits() const;

    const ViewerOptions& options_;
    Workspace& workspace_;
    State& state_;
    const Preferences& preferences_;
    std::optional<FileDialog> dialog_;
    std::function<void(const std::filesystem::path&)> on_choice_;
    std::function<void()> waiting_;  ///< the action that waits for the edits to be saved or discarded

    /// A file that was opened during the first load waits for that, so that there is a scene to keep if the file is
    /// bad.
    std::optional<std::filesystem::path> after_first_scene_;
};

}  // namespace rayscope::viewer
