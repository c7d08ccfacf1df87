#pragma once

#include "job/checkpoint.hpp"
#include "job/denoising.hpp"
#include "job/device_group.hpp"

/// Renders a picture or a sequence to files, on one or more devices, with an optional checkpoint.
namespace rayscope {

/// One picture of a job.
struct OutputFile {
    std::filesystem::path path;    ///< of the first of its files
    std::optional<float> seconds;  ///< the moment that it shows
    std::optional<int> frame;      ///< its number, if it is one of several frames or views
    float next_seconds = 0;        ///< the moment of the next frame, in a sequence
};

/// Which frames of an animation to render.
struct FrameRange {
    static constexpr int last_number = 999'999;

    std::optional<std::pair<int64_t, int64_t>> first_and_last;  ///< without it, all the frames up to the scene's end
    double fps = 24;
    double start_seconds = 0;  ///< the moment of frame 0
    std::optional<double>
        loop_seconds;  ///< the length of a loop, whose last frame leads to its first, in place of the scene's

    int loop_frames() const { return std::max(1.0, std::round(*loop_seconds * fps)); }
};

struct RenderJob {
    OutputNames names;
    std::optional<float> seconds;       ///< the moment at which the scene is already posed
    std::vector<OutputFile> frames;     ///< of a sequence or of several views; empty for a single picture
    std::vector<Camera> cameras;        ///< one for each of the frames, if those are views of one moment
    View view;                          ///< its shown layer must be the first of its layers
    int samples = 1;                    ///< per pixel, or the most if there is a time limit or a noise level
    std::optional<double> time_limit;   ///< in seconds of rendering, for each picture
    double noise_level = 0;             ///< as in a View; it needs a single device, and a first sample of 0
    Purpose purpose = Purpose::result;  ///< a part in an EXR file is left for `merge` to denoise
    bool has_several_devices = false;   ///< then the frames of a sequence are denoised one by one, without a history
    bool writes_unfinished = true;  ///< whether a picture is written even if the job was stopped before it was finished
    CheckpointOptions checkpoint;
    RenderOptions render;
    std::vector<Choice> fixed_choices;  ///< these stand, where the job would otherwise choose by its size

    /// Poses the scene and its first camera for a frame of the sequence. It need not pose the vertices.
    std::function<void(Scene& scene, float seconds)> pose;

    /// The instances that `pose` moves, if those are not the ones that the scene's animation does.
    std::optional<Movers> movers;

    /// The frames of a loop are all exposed as its start is, and are denoised without a history.
    bool is_loop = false;
    double shutter = 0;  ///< the fraction of each frame's time over which its samples are spread

    /// Applies the command's camera options again, after the scene's first camera was moved to where a checkpoint of
    /// release 0.1.0 had it. If this is empty, the camera is not moved.
    std::function<void(Scene& scene)> adjust_camera;

    double load_seconds = 0;  ///< that the scene took to load
    std::string scene_name;
    std::vector<std::string> instance_names,
        material_names;                     ///< for the report, if the layers of those ids are rendered
    Recipe load_recipe;                     ///< the choices with which the scene was loaded, such as its animation
    std::optional<Recipe> expected_recipe;  ///< if recipe_of_job gives another, the job is refused

    std::vector<Target> targets(std::optional<int> frame = {}) const { return names.targets(view.layers(), frame); }
};

/// These give the job its frames.
void plan_sequence(const Scene& scene, const FrameRange& range, RenderJob& job);
void plan_views(std::vector<Camera> cameras, RenderJob& job);

/// The part of the recipe that all the job's pictures share, and the provenance of their samples. Finding them reads
/// all the scene's files again, so they are left empty if no file of the job records them.
std::pair<Recipe, Provenance> identify(const Scene& scene, const RenderJob& job);

/// The recipe of the job's picture, or of the frame 0 of its sequence.
Recipe recipe_of_job(const Scene& scene, const RenderJob& job);

/// Throws an Error that names the difference, if the job expects another recipe than this one.
void check_expected_recipe(const RenderJob& job, const Recipe& recipe);

struct JobResult {
    struct Written {
        OutputFile file;
        uint32_t samples = 0;  ///< in the pixel that has the most
        double mean_samples = 0;
        bool is_finished = false;  ///< whether it reached the job's samples, its time limit or its noise level
    };

    std::vector<Written> written;
    std::vector<DeviceWork> devices;
    uint64_t resumed_samples = 0;  ///< per pixel, summed over the layers
    double load_seconds = 0;       ///< for the scene and the checkpoint
    double build_seconds = 0;      ///< for the BVH, the upload and the kernels, whenever they were compiled
    double seconds = 0;            ///< for rendering and writing
    bool was_stopped = false;      ///< before the job's end
};

/// How the caller follows a job and stops it. Both may be empty. They are called from any thread, but from only one at
/// a time.
struct JobControl {
    std::function<void(double fraction)> show_progress;

    /// Once this returns true, the job saves and writes what it has, and ends.
    std::function<bool()> wants_stop;
};

/// One run of a job. Its three steps are separate, so that the caller can say which one is under way.
class JobRun {
public:
    /// Locks and reads the checkpoint, and throws an Error if it belongs to another job.
    JobRun(Scene scene, RenderJob job);

    /// Builds the scene and its kernels on each device. Returns warnings about what was reduced to fit them.
    std::vector<std::string> build(std::span<const DeviceChoice> devices);

    JobResult render(JobControl control);

private:
    struct Picture {
        RenderRecord record;
        bool is_finished = false;
    };

    void pose_for(const OutputFile& output);
    Recipe recipe_of(const OutputFile& output) const;
    void resume();
    void check_denoising() const;
    bool take_recorded_camera(const OutputFile& saved);
    void continue_provenance(bool moves_camera);
    void find_released_frames();
    bool is_before_checkpoint(const OutputFile& output) const;
    bool wants_stop() const { return control_.wants_stop && control_.wants_stop(); }
    void save(const OutputFile& output, const RenderRecord& record);
    void render_round(const OutputFile& output, const View& view, const SampleSet& samples, RenderRecord& record);
    double rendering_seconds() const;
    double share_of_time_limit() const;
    void find_noise_scale();
    Picture render_picture(const OutputFile& output);
    PostProcessor& post_processor();
    std::optional<RenderRecord> finished_record(const RenderRecord& record, bool is_part);
    void hold_exposure();
    SampleSet open_shutter(const OutputFile& output, SampleSet samples);
    void follow_motion(const OutputFile& output);
    void write(const OutputFile& output, const Picture& picture);

    Stopwatch since_start_;
    Scene scene_;
    RenderJob job_;
    View requested_;  ///< the job's own view may be larger, for its noise level or the denoiser's margin
    JobControl control_;
    SampleSet wanted_;
    std::vector<OutputFile> outputs_;  ///< that this run has to write
    Recipe scene_recipe_;
    Provenance provenance_;  ///< of the samples that this run adds
    Checkpoint checkpoint_;
    Recipe resumed_recipe_;
    Provenance resumed_provenance_;
    LayerSnapshots resumed_;
    std::optional<int> resumed_frame_;
    std::optional<DeviceGroup> devices_;
    std::optional<PostProcessor> post_processor_;
    double samples_done_ = 0;   ///< per pixel, summed over the layers and the frames
    double picture_start_ = 0;  ///< as from rendering_seconds
    JobResult result_;
    FileWriter writer_;
};

/// The next piece of work for a picture: some samples, and layers that all lack them.
struct MissingWork {
    std::set<Layer> layers;
    SampleSet samples;
};

/// Starts from the layer that lacks the most of the `wanted` samples, and adds up to `max_layers` layers that lack some
/// of the same. Layers differ in their samples only if they were not rendered together, as in a checkpoint of the
/// first release. The result has no samples if nothing is missing.
MissingWork find_missing_work(const std::set<Layer>& layers, const LayerSnapshots& done, const SampleSet& wanted,
                              size_t max_layers);

}  // namespace rayscope
