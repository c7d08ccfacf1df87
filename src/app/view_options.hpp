#pragma once

#include "app/scene_options.hpp"
#include "job/job.hpp"

namespace rayscope {

/// `--views`, `--camera all` and `--write-views`: the options for many views of one moment.
class ViewOptions {
public:
    void declare(Arguments& arguments);

    /// Throws a UsageError if they do not go with the camera's options, or with a sequence.
    void check(const SceneOptions& options, bool is_sequence) const;

    /// Whether a job may have views, and how many if that does not depend on the scene.
    bool are_given(const SceneOptions& options) const { return orbit_ || file_ || options.may_name_all_cameras(); }
    std::optional<size_t> count() const;

    /// Gives the job its views, if there are any.
    void plan(const SceneOptions& options, Scene& scene, RenderJob& job) const;

    const std::optional<std::filesystem::path>& file_to_read() const { return file_; }
    const std::optional<std::filesystem::path>& pattern_to_write() const { return written_file_; }
    std::optional<std::filesystem::path> file_to_write(const std::filesystem::path& model) const;

    /// Returns the function that writes the file of `--write-views`, or an empty one without that option. This may pose
    /// the scene.
    PendingFile prepare_file(Scene& scene, const RenderJob& job) const;

private:
    std::vector<Camera> read_file(const SceneOptions& options, const Scene& scene, View& view) const;

    std::optional<Orbit> orbit_;
    size_t orbit_views_ = 0;
    std::optional<std::filesystem::path> file_, written_file_;
};

}  // namespace rayscope
