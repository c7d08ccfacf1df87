#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/error.hpp"
#include "job/outputs.hpp"
#include "job/provenance.hpp"
#include "job/snapshot.hpp"
#include "render/post_processor.hpp"

/// Renders that can be stored and continued. docs/rendering.md describes the format of their files.
namespace rayscope {

// recipe.cpp

/// Everything that a sample's value depends on, under the names of the command's options. Samples with the same recipe
/// belong to the same picture.
using Recipe = std::map<std::string, std::string>;

/// The longest side of any texture, if the textures were scaled down to fit the device.
inline constexpr const char* texture_limit_key = "texture-limit";

struct SceneIdentity {
    Recipe recipe;            ///< the part that all the frames of a sequence share
    Corrections corrections;  ///< those of corrections_in_file
};

/// Reads all the scene's files again. They count by their contents, so they may be somewhere else on another machine.
SceneIdentity identify_scene(const Scene& scene, const std::optional<std::filesystem::path>& kernel_folder);

/// The names of the layers, as the recipe has them.
std::string text_of(const std::set<Layer>& layers);

/// The part that belongs to one frame. It gives the camera in the file's coordinates.
Recipe recipe_of_view(const View& view, std::optional<float> seconds, glm::dvec3 world_offset);

/// A region as the recipe and the option `--region` give it: X,Y,W,H.
Region parse_region(const std::string& text);
std::string text_of(const Region& region);

/// Describes how two recipes differ, such as "seed 2, not 1". It is empty if they are equal.
std::string difference(const Recipe& found, const Recipe& expected);

/// Gives the camera the position and the target that a recipe records.
void place_as_recorded(Camera& camera, const Recipe& recipe, glm::dvec3 world_offset);

/// Makes a recipe of release 0.1.0 comparable with a `newer` one. It gains the settings that release 0.1.0 did not
/// record, and the newer camera if the two differ only by rounding. Any other recipe is returned as it is.
Recipe reconciled(Recipe recipe, const Provenance& provenance, const Recipe& newer);

// record.cpp

/// The digest of each frame's file, by the frame's number.
using FinishedFrames = std::map<int, std::string>;

/// A render, finished or not, with all that is needed to add samples to it.
struct RenderRecord {
    std::string scene_name;  ///< for people to read; the recipe identifies the scene by its contents
    Recipe recipe;
    DisplaySettings display;
    Provenance provenance;
    LayerSnapshots layers;
    std::optional<FinishedFrames> finished_frames;  ///< in the checkpoint of a sequence, unless release 0.1.0 wrote it

    ivec2 size() const;

    /// The number of samples per pixel in the layer that has the fewest.
    uint32_t samples() const;

    /// A copy that has only these of its layers.
    RenderRecord with_layers(const std::set<Layer>& kept) const;

    /// Keeps only this part of its region, which is measured from the full image's corner.
    void crop(const Region& part);
};

/// The file of a part has further channels, so that merged parts give exactly what one render gives.
enum class Purpose { result, part };

/// Writes an EXR that holds the whole record, whatever the file's extension is.
void write_record(const std::filesystem::path& file, RenderRecord record, Purpose purpose);

/// Throws an Error that names the file, unless write_record wrote it.
RenderRecord read_record(const std::filesystem::path& file);

/// Whether a file of this format holds the layer as the screen would show it.
bool is_tone_mapped(const std::filesystem::path& file, Layer layer);

/// Prepares a file of the format that the extension names. Every format except EXR gets only the first layer.
/// `post_processor` is called only if the file is tone-mapped, so that the others need no device.
PendingFile prepare_picture(const std::filesystem::path& file, RenderRecord record, Purpose purpose,
                            const std::function<PostProcessor&()>& post_processor);

// merge.cpp

/// Adds up parts. Besides the sum, it holds only one part in memory at a time.
class PartMerger {
public:
    /// Throws an Error if the part has another recipe than the first, or a sample that an earlier part has.
    void add(const std::filesystem::path& file);

    /// The samples that some layer lacks, among the first `count` and among those before its last.
    SampleSet gaps(uint32_t count) const;

    /// Throws an Error that names a part, unless the network can denoise the sum.
    void check_features() const;

    /// Hands over the sum, with a warning if its parts come from revisions that disagree about the scene.
    RenderRecord take();

private:
    struct Source {
        std::filesystem::path file;
        Layer layer;
        SampleSet samples;
    };

    void check_no_overlap(const Source& added) const;

    RenderRecord sum_;
    std::vector<Source> sources_;
    std::optional<std::filesystem::path> without_features_;
};

}  // namespace rayscope
