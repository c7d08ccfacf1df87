#include "app/command.hpp"
#include "app/picture_job.hpp"
#include "app/scene_options.hpp"
#include "app/values.hpp"
#include "core/files.hpp"
#include "image/write.hpp"

namespace rayscope {
namespace {

constexpr int default_samples = 64;

class RenderCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        scene_.declare_file(arguments, Arguments::Need::required);
        arguments.option(
            "-o,--output", "FILE", ".png, .jpg, .exr or .pfm", [this](auto& text) { file_ = text; },
            Arguments::Need::required);
        arguments.option("--region", "X,Y,W,H", "Only this rectangle, from the top left",
                         [this](auto& text) { region_ = parse_region(text); });
        arguments.option(
            "--aov", "LAYER,...", list_names(names_of(Layer{})) + "; several make the layers of one EXR",
            [this](auto& text) { add_layers(text); }, Arguments::Need::repeatable);
        arguments.option("--first-sample", "N", "Start the sample sequence here",
                         [this](auto& text) { first_sample_ = parse_integer(text, 0, INT32_MAX); });
        output_.declare(arguments);
        scene_.declare_looks(arguments, fmt::format("Samples a pixel. Default: the scene's, else {}", default_samples));
        device_.declare(arguments);
    }

    ExitStatus run() override {
        if (image_format_of(file_) != ImageFormat::exr && layers_.size() > 1) {
            throw UsageError("--aov: only an .exr file holds several layers");
        }
        check_writable(file_);
        output_.check();
        const Scene scene = scene_.load();
        PictureJob job{file_, view_of(scene), scene.settings.samples.value_or(default_samples), layers_};
        job.view.region = region_;
        job.view.first_sample = first_sample_;
        if (layers_.empty()) job.layers = {job.view.trace.layer};
        check_view(job.view);
        render_picture(device_.open(), device_, scene, job, output_);
        return ExitStatus::success;
    }

private:
    void add_layers(const std::string& list) {
        for (const std::string& name : split(list, ',')) {
            const auto layer = parse_name<Layer>(name);
            if (std::ranges::count(layers_, layer) == 0) layers_.push_back(layer);
        }
    }

    SceneOptions scene_;
    DeviceOptions device_;
    Output output_;
    std::filesystem::path file_;
    std::optional<Region> region_;
    std::vector<Layer> layers_;
    uint32_t first_sample_ = 0;
};

}  // namespace

std::unique_ptr<Command> render_command() {
    return std::make_unique<RenderCommand>();
}

}  // namespace rayscope
