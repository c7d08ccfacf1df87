#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "compute/queue.hpp"
#include "core/files.hpp"
#include "image/image.hpp"
#include "render/strategy.hpp"
#include "scene/animation.hpp"
#include "scene/camera.hpp"
#include "scene/settings.hpp"
#include "shared/frame.h"
#include "shared/network.h"

/// What a caller tells a Renderer, and what it gets back.
namespace rayscope {

/// The source files of the kernels.
struct KernelSources {
    TextFiles files;
    std::optional<std::filesystem::path> folder;  ///< from which edited files came, if any did
};

/// Returns the built-in kernels. The files of `folder`, which is laid out like kernels/, replace those of the same
/// name.
KernelSources read_kernel_sources(const std::optional<std::filesystem::path>& folder = {});

/// The buffers for paths and pixels, by name.
using BufferPool = std::map<std::string_view, Memory>;

/// The choices that are fixed when a renderer is built.
struct RenderOptions {
    /// The folder for read_kernel_sources.
    std::optional<std::filesystem::path> kernel_folder;

    /// Sources that were read earlier. They are used instead of what the folder holds now.
    std::optional<KernelSources> kernel_sources;

    /// Lets the renderer start with the device's BVH and the general kernels, if those give a picture sooner. With
    /// `may_draft`, it starts with a draft instead of waiting for the compiler. Its `method` and `view` say what it
    /// chose.
    bool starts_quickly = false;
    bool may_draft = false;

    /// Compiles every feature, whether or not the scene uses it. The kernels are slower, but they suit any scene.
    bool all_features = false;

    /// Instances are copied into world space, where they trace faster, until the copies add this many triangles.
    uint64_t copied_triangles = 500'000;

    /// Textures are scaled down to fit this size. The default is half of the device's memory.
    std::optional<uint64_t> texture_bytes;

    /// What will move. If this is set, even to nothing, the renderer keeps on the host what Renderer::update needs.
    std::optional<Movers> movers;

    /// These are as in the first View that will be rendered, so that its kernels are built at the start.
    bool denoises = false;
    Denoiser denoiser = Denoiser::filter;
    std::set<Layer> extra_layers;

    /// Renderers of one context can share these large buffers, if only one renders at a time, and each restarts when
    /// its turn comes.
    std::shared_ptr<BufferPool> buffer_pool;
};

/// About how many triangles the device will hold, which is fewer than the scene shows if it has many instances.
uint64_t stored_triangles(const Scene& scene, const RenderOptions& options);

/// Whether `builder=device` is likely to give the first picture sooner than the host's builder, and has room to.
bool device_builds_sooner(const Device& device, const Scene& scene, const RenderOptions& options);

/// A rectangle of pixels, measured from the image's top left corner.
struct Region {
    ivec2 origin{0};
    ivec2 size{0};

    size_t pixel_count() const { return size_t{1} * size.x * size.y; }
    bool contains(const Region& part) const {
        return glm::min(origin, part.origin) == origin &&
               glm::max(origin + size, part.origin + part.size) == origin + size;
    }
    bool operator==(const Region&) const = default;
};

/// What the film accumulates. Any change to it empties the film.
struct View {
    Camera camera;
    ivec2 size{0};  ///< of the full image
    std::optional<Region> region;
    TraceSettings trace;  ///< its layer is the one that is shown
    uint32_t first_sample = 0;
    bool denoises = false;  ///< needs Layer::picture as the shown layer
    Denoiser denoiser = Denoiser::filter;
    bool upscales = false;  ///< traces half the width and height; it needs the network, and no extra layers

    /// Set this if the view is one of many that follow each other, as in the viewer. The guide then learns all the
    /// time, and keeps what it knows when the view or the scene changes. Otherwise a picture depends on nothing before
    /// it.
    bool is_live = false;

    /// A draft shows the materials' base colours, lit from the camera. Its kernels compile many times faster than any
    /// others.
    bool is_draft = false;

    /// If this is above 0, sampling stops wherever the picture's relative error has fallen below it.
    float noise_level = 0;
    float noise_floor = 0;  ///< these two are as in a gpu::NoiseScale
    float noise_outlier = 0;

    /// Further layers, which are rendered from the same camera rays as the shown one.
    std::set<Layer> extra_layers;

    /// If there are any, the film holds a view for each of these cameras, and `camera` must be the first. They go
    /// through the passes together, so there may be at most Renderer::max_batch.
    std::vector<Camera> batch;

    /// Whether each view of the batch has its own world, from Renderer::set_worlds.
    bool has_worlds = false;

    /// The layer `flow` leads from the last view to this camera. Without it, the camera stays where it is.
    std::optional<Camera> next_camera;

    uint32_t view_count() const { return std::max<size_t>(batch.size(), 1); }

    Region rendered_region() const { return region.value_or(Region{{0, 0}, size}); }

    bool uses(Denoiser which) const { return denoises && denoiser == which; }

    /// Whether the renderer itself denoises the picture, which needs the whole image. For the network, a single picture
    /// normally only gathers LayerImage::features, so that its films can be added up before a PostProcessor gets them.
    bool is_denoised_by_renderer() const { return denoises_each_sample() || (denoises && !batch.empty()); }

    /// Whether the denoiser needs the samples one by one.
    bool denoises_each_sample() const { return denoises && (denoiser == Denoiser::filter || is_live || upscales); }

    ivec2 traced_size() const { return upscales ? (size + 1) / 2 : size; }

    /// The shown layer and the extra ones.
    std::set<Layer> layers() const;

    /// Bit i is set if layer i is rendered.
    uint32_t layer_mask() const;

    /// The same without the exact layers.
    uint32_t sampled_layer_mask() const { return layer_mask() & ((1u << gpu::SAMPLED_LAYERS) - 1); }
    bool renders(Layer layer) const { return layer == trace.layer || extra_layers.contains(layer); }

    /// If this is false, the views may need different kernels, and share no history.
    bool has_same_kernels(const View& other) const;

    bool operator==(const View&) const = default;
};

/// Throws a UsageError if the size is out of range, the region is not inside the image, or the view cannot be denoised.
void check_view(const View& view);

/// The samples before this one are never guided, in a view of this size that is not live.
uint32_t first_guided_sample(ivec2 size);

class KernelLibrary;

/// One way to compute a view. All methods give the same image, and an A/B test compares the speed of two.
struct Method {
    Strategy strategy;
    std::shared_ptr<KernelLibrary> kernels;  ///< from Renderer::load_kernels, or null for the renderer's own

    bool operator==(const Method&) const = default;
};

/// Which parts of a scene differ from what a renderer holds. Of all the scene's lists, only that of the lights may
/// change its length.
struct SceneChanges {
    bool pose = false;                ///< the movers, the lights that are attached to nodes, and animated values
    std::vector<uint32_t> instances;  ///< the instances whose transforms changed
    bool materials = false;           ///< the fog, or anything in the materials but their textures and grids
    bool lights = false;              ///< the lights, or the environment's colour, intensity or rotation
    bool environment_map = false;     ///< the environment's image or sky

    bool operator==(const SceneChanges&) const = default;
};

/// How some worlds differ from their scene. Each list is either empty, or has the entries of one world after another.
struct Worlds {
    size_t count = 0;
    std::span<const mat4> poses;         ///< for each instance, a finite affine transform in place of its own
    std::span<const vec3> base_colors;   ///< for each material
    std::span<const Light> lights;       ///< for each light
    std::span<const vec2> environments;  ///< the intensity and the rotation of the environment

    bool differ() const { return !poses.empty() || !base_colors.empty() || !lights.empty() || !environments.empty(); }

    /// `length` of the worlds, from `first` on.
    Worlds part(size_t first, size_t length) const;
};

/// How Renderer::pack_layer lays out a layer's pixels.
struct LayerFormat {
    enum class Form {
        values,  ///< a float for each of the layer's channels, or a 32-bit integer for an id
        rgba,    ///< four floats, as in a LayerImage
        shown,   ///< four bytes, as the screen would show the layer
    };

    Layer layer = Layer::picture;
    Form form = Form::values;

    uint32_t channels() const { return form == Form::values ? channels_of(layer).size() : 4; }
    bool is_integer() const { return form == Form::values && holds_ids(layer); }
    size_t pixel_bytes() const { return form == Form::shown ? 4 : sizeof(float) * channels(); }
};

/// The last stage of a frame, as a caller that presents the frame sees it. The caller chooses where the 8-bit sRGB
/// pixels go, and may put commands of its own on the queue before and after. The pixels are RGBA, in rows from the top.
class ToneMapper {
public:
    virtual ~ToneMapper() = default;
    virtual Queue& queue() = 0;

    /// Of the full image. Around a region, the image keeps what was last shown there.
    virtual ivec2 size() const = 0;

    /// Enqueues the tone mapping into a buffer of the renderer's, and returns that buffer.
    virtual const Memory& write_to_buffer() = 0;

    /// Enqueues the tone mapping into the top left corner of an OpenCL image.
    virtual void write_to_image(const Memory& image) = 0;
};

struct FrameRequest {
    int samples = 1;                         ///< per pixel; a frame of 0 samples only shows the film again
    std::optional<DisplaySettings> display;  ///< without it, the frame is not tone-mapped

    /// Is called during Renderer::submit, if the frame is tone-mapped. Without it, the pixels stay in the renderer.
    std::function<void(ToneMapper&)> present;

    /// How much of the plain picture is blended into a denoised one, so that the filter can fade out as samples add up.
    float undenoised_share = 0;

    std::optional<ivec2> pick;  ///< a pixel to report on

    /// Whether Renderer::submit may wait for the device or the compiler in order to guide a live view. If it may not,
    /// the frames stay unguided until the caller has called FrameReport::build_missing_kernels.
    bool may_wait = true;
};

/// What is seen through the centre of a pixel.
struct Picked {
    struct Surface {
        vec3 position{0};
        uint32_t material = 0;
        std::optional<uint32_t> instance;  ///< known only to a renderer that has RenderOptions::movers
    };

    ivec2 pixel{0};
    vec4 value{0};  ///< the linear value of the pixel in the shown layer
    std::optional<Surface> surface;
};

/// What a finished frame did.
struct FrameReport {
    uint64_t number = 0;  ///< as Renderer::submit returned it
    Strategy strategy;
    SubmissionTimes times;
    uint64_t rays = 0;                 ///< counted by the kernels, including shadow rays
    uint64_t dropped_samples = 0;      ///< that were left out because they were not finite
    uint32_t accumulated_samples = 0;  ///< per pixel, including this frame's
    std::optional<Picked> picked;

    /// It is empty unless the guide lacked kernels. Any thread may call it, while the renderer and the frame's Method
    /// exist.
    std::function<void()> build_missing_kernels;
};

/// What a view with a noise level needs next.
struct NoiseCheck {
    uint32_t samples = 0;    ///< until the next check
    double noisy_share = 1;  ///< of the tiles that are to get them; 0 means that the picture is finished
};

/// What automatic exposure knows of a scene's lights.
struct SceneLight {
    /// The radiance of a typical white surface that the environment and the distant lights reach without obstacle.
    float open_air = 0;
    bool has_lamps = false;  ///< whether there are other lights
};

/// One layer of the film's region, on the host.
struct LayerImage {
    FloatImage mean;

    /// For each pixel, the number of samples that were not finite or that a noise level made unnecessary, and the bit
    /// PIXEL_IS_BACKGROUND. It may be empty, which means that no sample was dropped and that the background is not
    /// known.
    std::vector<uint32_t> dropped;

    /// For each pixel, the reflectance of the surface that its first sample hit, or 1 for the background. If it is
    /// empty, automatic exposure takes all the surfaces to be grey.
    std::vector<float> reflectances;
    SceneLight light;

    /// For each pixel in the picture of a view that has a noise level. Otherwise it is empty.
    std::vector<gpu::PixelNoise> noise;

    /// For each pixel of a picture that the network has yet to denoise. Otherwise it is empty.
    std::vector<gpu::FilmFeatures> features;

    /// `part` is measured from the image's corner.
    LayerImage cropped(const Region& part) const;
};

}  // namespace rayscope
