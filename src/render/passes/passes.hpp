#pragma once

#include "render/pass.hpp"
#include "shared/denoiser.h"
#include "shared/queues.h"

/// The passes of a frame, and the buffers through which they hand on their results. A buffer that only one file's
/// passes use is declared in that file.
namespace rayscope {

/// The inputs that decide which passes a frame has.
struct FramePlan {
    const Device& device;
    const View& view;
    const Strategy& strategy;
    const Defines& features;
    bool traces = true;    ///< whether the frame adds samples to the film
    bool picks = false;    ///< whether it reports the surface that is seen through one pixel
    bool displays = true;  ///< whether it tone-maps the film
    bool guides = false;   ///< whether some of its samples may follow the guide

    bool has(const char* feature) const { return is_compiled_in(KernelVariant(strategy, view), features, feature); }
};

/// The list of a frame's passes.
Passes frame_passes(const FramePlan& plan);

namespace buffers {

inline constexpr PassBuffer camera{"camera", "the camera", Per::frame, sizeof(gpu::Camera)};

/// The MediumStack of the solids that each camera is inside.
inline constexpr PassBuffer camera_media{"camera_media", "the camera", Per::view, sizeof(uint32_t)};

inline constexpr PassBuffer gbuffer{"gbuffer", "the G-buffer", Per::path, sizeof(gpu::GBufferSample)};

/// The value of each path in each layer. The picture's radiance comes first, so its index is that of the path. The w of
/// each value encodes its alpha, as described at sample_w in kernels/integrators/path.h.
inline constexpr PassBuffer samples{"samples", "the samples", Per::layer_path, sizeof(vec4)};

/// The lengths of the ray queues at each bounce, from which the rays are also counted.
inline constexpr PassBuffer counters{"counters", "the counters", Per::frame,
                                     (max_bounces + 1) * sizeof(gpu::QueueCounters)};

/// The film. `sums` holds the sum of each pixel's samples. `dropped` counts the samples that were left out because they
/// were not finite, and also holds the bit PIXEL_IS_BACKGROUND.
inline constexpr PassBuffer sums{"sums", "the image", Per::layer_pixel, sizeof(vec4)};
inline constexpr PassBuffer dropped{"dropped", "the image", Per::layer_pixel, sizeof(uint32_t)};

/// As in a LayerImage.
inline constexpr PassBuffer reflectances{"reflectances", "the image", Per::layer_pixel, sizeof(float)};

/// What paths read of the guide: its hash table and its cells.
inline constexpr PassBuffer guide_slots{"guide_slots", "the guide", Per::frame, sizeof(uint32_t) << GUIDE_SLOT_BITS};
inline constexpr PassBuffer guide_cells{"guide_cells", "the guide", Per::frame, GUIDE_CELLS * sizeof(gpu::GuideCell)};

inline constexpr PassBuffer denoised{"denoised", "the denoiser's images", Per::pixel, sizeof(vec4)};
inline constexpr PassBuffer previous_denoised{"previous_denoised", denoised.description, Per::pixel, sizeof(vec4)};

/// The sums of the features that the denoising network takes, and in a live view the motion of each pixel.
inline constexpr PassBuffer film_features{"film_features", "the image", Per::film_pixel, sizeof(gpu::FilmFeatures)};
inline constexpr PassBuffer flows{"flows", "the image", Per::film_pixel, sizeof(vec4)};

/// The same sums for each quarter of a pixel, and the number of their samples, in a view that upscales.
inline constexpr PassBuffer fine_features{"fine_features", "the image", Per::film_pixel, 4 * sizeof(gpu::FilmFeatures)};
inline constexpr PassBuffer fine_counts{"fine_counts", "the image", Per::film_pixel, 4 * sizeof(uint32_t)};

/// What the network kept of the previous film, and its picture before anti-aliasing.
inline constexpr PassBuffer previous_history{"previous_history", denoised.description, Per::padded_pixel,
                                             sizeof(gpu::ModulatedLight)};
inline constexpr PassBuffer filtered_picture{"filtered_picture", denoised.description, Per::padded_pixel, sizeof(vec4)};

}  // namespace buffers

// camera.cpp

/// Fills `batch_views`.
void send_views(FrameState& frame, std::string_view stage);

Pass upload_camera();

/// Fills `camera_media`, if the camera or the scene has changed.
Pass find_camera_media(const FramePlan& plan);

/// Fills the G-buffer.
Pass trace_camera_rays();

/// At the start of a film, traces a ray through each pixel's centre, and writes the exact layers.
Pass trace_exact_layers();

/// Reports what is seen through the pixel that the request names. It overwrites the G-buffer.
Pass pick(const FramePlan& plan);

// integrators.cpp

/// Each of these two follows the wave's paths from the G-buffer, and writes the picture's samples.
Pass wavefront(const FramePlan& plan);
Pass megakernel(const FramePlan& plan);

/// Completes the samples whose camera rays have hit a shadow catcher.
Pass catch_shadows();

/// In a draft, this takes the place of `wavefront` or `megakernel`.
Pass shade_draft();

/// The kernel of the strategy's pipeline that shades hits.
KernelName shading_kernel(const Strategy& strategy);

/// Writes the samples of the sampled layers other than the picture.
Pass evaluate_layers();

// guide.cpp

/// Returns false if neither this sample of the view nor any before it follows the guide.
bool may_be_guided(const View& view, uint32_t sample);

/// How many samples, from this one on, see the same guide.
uint32_t samples_until_training(const View& view, uint32_t sample);

/// Brings the guide up to date for the step's samples, and sets FrameState::is_guided.
Pass train_guide();

/// A kernel of each program that only guided frames need.
std::vector<KernelChoice> guided_kernels(const Device& device, const Strategy& strategy, const View& view);

// adaptive.cpp

/// Adds the wave's samples of the picture to each pixel's estimate of its noise.
Pass track_noise();

/// Gives the pixels that the step left out the count of the samples that they lack.
Pass skip_samples();

/// These copy LayerImage::noise to the device and back. An empty list means that nothing is known.
void load_noise(FrameState& frame, std::span<const gpu::PixelNoise> noise);
std::vector<gpu::PixelNoise> read_noise(FrameState& frame);

/// Waits for the queue, and decides which tiles get the next samples.
NoiseCheck choose_tiles(FrameState& frame);

// film.cpp

/// The outer loop. A step adds all of the frame's samples, unless the guide is trained between them. If the
/// denoiser needs the samples one by one, there is a step for each.
Pass for_each_step(const FramePlan& plan, Passes body);

/// The inner loop. Its body runs once for each wave of the step's samples.
Pass for_each_wave(Passes body);

Pass accumulate();
Pass count_rays();

/// Puts the numbers of rays and of dropped samples into the frame's report.
Pass report_totals();

/// The buffers that a kernel with FILM_PARAMETERS reads.
std::vector<PassBuffer> film_buffers(const FramePlan& plan);

/// The arguments that such a kernel needs besides those buffers, by default for the layer that is shown.
class FilmArguments {
public:
    explicit FilmArguments(FrameState& frame) : FilmArguments(frame, frame.view.trace.layer) {}
    FilmArguments(FrameState& frame, Layer which);

    /// These arguments, followed by `others`.
    std::vector<KernelArgument> with(std::initializer_list<KernelArgument> others) const;

    gpu::FilmLayer layer;

private:
    Memory denoised_;
};

/// Waits for the queue, and reads one layer of the film's region. The picture of a denoised view is read as it is
/// shown.
LayerImage read_film(FrameState& frame, Layer layer);

/// Makes `image` the film's only sample. The frame's view must be of the whole image, and have one layer.
void load_film(FrameState& frame, const LayerImage& image);

// denoiser.cpp

/// Makes the current camera the previous one, for the filter's next step or the network's next film.
void advance_denoiser(FrameState& frame);
const gpu::DenoiserStep& denoiser_step(FrameState& frame);

Pass start_filter_step();
Pass reproject();
Pass filter();
Pass anti_alias();

// network.cpp

/// For each pixel of the padded image. This is the largest of the network's buffers.
inline constexpr size_t network_activation_bytes = 292;

/// If the film is empty, what the network made of the last one becomes its history.
Pass start_network_film();
Pass accumulate_features();

/// Fills `denoised` and runs `then`, unless that was done for the film as it is.
Pass denoise_film(Pass then = {});

gpu::NetworkFrame describe_network_frame(FrameState& frame);

// upscale.cpp

/// Does nothing unless the view upscales.
Pass upscale();

/// These run `use` or `body` on the film that is shown. In a view that upscales, that is the upscaled picture, as a
/// plain film of the full size.
void use_shown_film(FrameState& frame, const std::function<void()>& use);
Pass on_shown_film(Passes body);

// display.cpp

Pass meter_exposure(const FramePlan& plan);
Pass tone_map(const FramePlan& plan);

/// Must be called before the frame's view changes to `next`. If `next` renders only a region, this saves the current
/// picture, which stays on show around the region.
void keep_surroundings(FrameState& frame, const View& next);

/// Waits for the queue, and reads the film's region as it would be shown.
ByteImage read_shown_film(FrameState& frame, const DisplaySettings& settings);

/// Waits for the queue, and returns the typical light that automatic exposure finds in the film.
float read_typical_light(FrameState& frame);

/// As Renderer::pack_layer, without denoising.
const Memory& pack_film(FrameState& frame, const LayerFormat& format, const DisplaySettings& settings);

}  // namespace rayscope
