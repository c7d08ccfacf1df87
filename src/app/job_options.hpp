#pragma once

#include "app/device_options.hpp"
#include "app/model_list.hpp"
#include "app/sequence_options.hpp"
#include "app/view_options.hpp"

namespace rayscope {

/// A model that is loaded, and what is to be made of it.
struct PreparedJob {
    Scene scene;
    RenderJob job;
    PendingFile views_file;
};

/// The options of `render`: which go together, and what job and files they ask for, for each model.
class JobOptions {
public:
    SceneOptions scene;
    DeviceOptions device;
    Output output;
    ModelList models;
    ViewOptions views;
    SequenceOptions sequence;
    std::vector<std::filesystem::path> videos;
    bool prints_progress = false, ends_with_parent = false, is_dry_run = false;

    void declare(Arguments& arguments);

    /// Call this once, after parsing. It reads the list of models, and throws if the options cannot work together. The
    /// result has the files that the command uses whatever the model.
    FileClaims check();

    /// Throws a UsageError if two models of the list would get the same file.
    void check_names() const;

    PreparedJob prepare(const std::filesystem::path& model) const;

    std::vector<std::filesystem::path> files_of(const RenderJob& job) const;

    /// The files that the model's job will write, if those can be told without loading the model.
    std::optional<std::vector<std::filesystem::path>> foresee_files(const std::filesystem::path& model) const;

    /// Whether the pictures are frames or views.
    bool has_numbers() const { return sequence.is_given() || views.are_given(scene); }

private:
    void declare_long_renders(Arguments& arguments);
    void check_usage() const;
    View view_for(const Scene& loaded) const;
    RenderJob job_for(const std::filesystem::path& model, Scene& loaded) const;

    /// `frames` is the first and the last number, if the pictures have numbers.
    std::vector<std::filesystem::path> files_of(const std::filesystem::path& model, const std::set<Layer>& layers,
                                                std::optional<std::pair<int64_t, int64_t>> frames) const;

    DenoiseOptions denoising_;
    std::vector<std::filesystem::path> patterns_;
    std::optional<Region> region_;
    std::set<Layer> layers_;
    std::optional<double> time_limit_, noise_level_;
    CheckpointOptions checkpoint_;
    std::optional<uint32_t> first_sample_;
    std::optional<std::filesystem::path> recipe_file_;
};

}  // namespace rayscope
