#pragma once

#include "core/child_process.hpp"
#include "viewer/background.hpp"
#include "viewer/state.hpp"

namespace rayscope::viewer {

/// The arguments of `rayscope render` after the scene's name.
std::vector<std::string> render_arguments(const State& state, const Document& document, const Device& device);

/// The words as a shell must get them.
std::string command_line_of(const std::vector<std::string>& words);

/// Runs `rayscope render` as a process of its own, on a copy of the scene as it is now. Destroying this cancels it.
class RenderProcess {
public:
    RenderProcess(const State& state, Document& document, const SceneSource& source, const Device& device);
    ~RenderProcess();
    RenderProcess(const RenderProcess&) = delete;
    RenderProcess& operator=(const RenderProcess&) = delete;

    /// Returns whether the file has been written. Throws an Error if the render has failed.
    bool poll();

    float progress() const { return progress_; }
    std::string describe_progress() const;
    const std::filesystem::path& output() const { return output_; }

private:
    std::filesystem::path output_, folder_;
    std::vector<std::string> arguments_;
    bool owns_frames_;
    std::future<void> saving_;
    std::optional<system::ChildProcess> process_;
    std::string messages_, error_;
    float progress_ = 0;
};

}  // namespace rayscope::viewer
