#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace rayscope::viewer {

/// Asks for a file, by a list of a folder's and a line to type in.
class FileDialog {
public:
    struct Question {
        std::string verb;                     ///< on its button
        std::vector<std::string> extensions;  ///< of the files that it lists
        std::filesystem::path start;          ///< a folder, or a file to suggest
        std::vector<std::filesystem::path> recent;
        bool writes = false;  ///< the file need not exist, and gets the first extension
        std::string remark;   ///< why it is asked
    };

    explicit FileDialog(Question question);

    /// Returns whether it is over, with or without a choice.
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
    std::filesystem::path confirmed_;  ///< that the user has been told exists
    std::optional<std::filesystem::path> choice_;
    bool wants_focus_ = true;
};

}  // namespace rayscope::viewer
