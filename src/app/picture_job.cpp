#include "app/picture_job.hpp"

#include <fmt/core.h>

#include "app/progress.hpp"
#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "image/write.hpp"
#include "render/still.hpp"

namespace rayscope {
namespace {

std::pair<std::string, ImageLayer> exr_layer(Layer layer, FloatImage image) {
    if (layer == Layer::picture) return {"", {"RGBA", std::move(image)}};
    const char* channels = layer == Layer::albedo   ? "RGB"
                           : layer == Layer::normal ? "XYZ"
                           : layer == Layer::depth  ? "Z"
                                                    : "Y";
    return {std::string(name_of(layer)), {channels, std::move(image)}};
}

}  // namespace

void render_picture(const Context& context, const DeviceOptions& device, const Scene& scene, const PictureJob& job,
                    const Output& output) {
    const Strategy strategy = device.strategy(context.device());
    View view = job.view;
    view.trace.layer = job.layers[0];
    std::optional<ProgressBar> bar(std::in_place, "Building the scene and its kernels");
    Renderer renderer(context, scene, strategy, view.trace, device.render);
    bar.reset();
    for (const std::string& warning : renderer.warnings()) log::warning(warning);

    const Stopwatch watch;
    StillTotals totals;
    std::map<std::string, ImageLayer> layers;
    for (const Layer layer : job.layers) {
        view.trace.layer = layer;
        ProgressBar progress(fmt::format("Rendering the {}", name_of(layer)));
        double done = 0;
        totals += render_still(renderer, view, job.samples, [&](uint32_t samples) {
            progress.show((done += samples) / job.samples);
            return true;
        });
        if (job.layers.size() > 1) layers.insert(exr_layer(layer, renderer.read_radiance()));
    }
    const double seconds = watch.milliseconds() / 1000;

    if (!layers.empty()) {
        write_exr_layers(job.file, {std::move(layers)});
    } else if (const ImageFormat format = image_format_of(job.file);
               format == ImageFormat::exr || format == ImageFormat::pfm) {
        write_image(job.file, renderer.read_radiance());
    } else {
        write_image(job.file, renderer.read_picture(scene.settings.display));
    }
    if (totals.dropped_samples > 0)
        log::warning(fmt::format("{} samples were not finite, and were left out", totals.dropped_samples));

    const ivec2 size = view.rendered_region().size;
    Json json = json_of_run(context.device(), strategy);
    json.update({{"output", job.file.string()},
                 {"size", {size.x, size.y}},
                 {"spp", job.samples},
                 {"bounces", view.trace.bounces},
                 {"seconds", seconds},
                 {"rays", totals.rays},
                 {"dropped_samples", totals.dropped_samples}});
    output.write(fmt::format("wrote {}: {}x{}, {} samples a pixel, in {:.2f} s on {}\n", job.file.string(), size.x,
                             size.y, job.samples, seconds, context.device().name),
                 json);
}

}  // namespace rayscope
