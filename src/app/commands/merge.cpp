#include "app/command.hpp"
#include "app/device_options.hpp"
#include "app/output.hpp"
#include "app/scene_options.hpp"
#include "core/log.hpp"
#include "core/parse.hpp"
#include "image/io.hpp"
#include "job/denoising.hpp"

namespace rayscope {
namespace {

std::optional<RenderRecord> try_read_record(const std::filesystem::path& file) {
    try {
        return read_record(file);
    } catch (const Error&) {
        return std::nullopt;
    }
}

class MergeCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.option(
            "PARTS", "", "EXR files from `render`, or checkpoints", [this](auto& text) { parts_.emplace_back(text); },
            Arguments::Need::repeatable);
        arguments.option(
            "-o,--output", "FILE", "The file to write: .png, .jpg, .exr or .pfm",
            [this](auto& text) {
                if (!file_.empty())
                    log::warning("-o: `merge` writes only the last file that is named, and not " + file_.string());
                file_ = text;
            },
            Arguments::Need::repeatable);
        arguments.option("--spp", "N", "Fail unless the parts have all of the first N samples",
                         [this](auto& text) { expected_samples_ = parse_integer(text, 1, INT32_MAX); });
        arguments.flag("--denoise", "Denoise the picture; the parts must have been rendered with --denoise", denoises_);
        output_.declare(arguments);
        display_.declare(arguments);
        device_.declare_device(arguments);
    }

    ExitStatus run() override {
        if (file_.empty()) throw UsageError("--output is required; see `rayscope merge --help`");
        image_format_of(file_);
        output_.check().write("the output", file_);
        if (const auto& report = output_.json_file(); report && try_read_record(*report)) {
            throw UsageError("--json: {} is a render, and would be replaced; name a file for the JSON, or -",
                             report->string());
        }
        PartMerger sum;
        for (const auto& part : parts_) sum.add(part);
        const SampleSet gaps = sum.gaps(expected_samples_);
        if (const SampleSet needed = gaps.shared_with({0, expected_samples_}); !needed.empty()) {
            throw Error("no part has the samples {} of the {} that --spp asks for", needed.text(), expected_samples_);
        }

        if (denoises_) sum.check_features();

        RenderRecord record = sum.take();
        const std::optional<RenderRecord> present = try_read_record(file_);
        if (present) check_output_is_no_other_part(*present, record);
        if (present) check_output_loses_nothing(*present, record);
        if (!gaps.empty()) log::warning("no part has the samples " + gaps.text());
        record.display = display_.applied_to(record.display);
        std::optional<PostProcessor> post_processor;
        const auto on_device = [&]() -> PostProcessor& {
            return post_processor ? *post_processor : post_processor.emplace(device_.open());
        };
        if (denoises_) denoise(record, on_device());
        const bool stays_part =
            image_format_of(file_) == ImageFormat::exr && !denoises_ && (!gaps.empty() || has_features(record));
        if (!stays_part) remove_margin(record);
        const ivec2 size = record.size();
        const uint32_t samples = record.samples();
        prepare_picture(file_, std::move(record), stays_part ? Purpose::part : Purpose::result, on_device)();
        Json json{{"output", file_.string()}, {"size", {size.x, size.y}}, {"spp", samples}, {"gaps", Json::array()}};
        for (const SampleSet::Run& gap : gaps.runs()) json["gaps"].push_back({gap.first, gap.end - 1});
        output_.write(fmt::format("wrote {}: {}x{}, {}\n", file_.string(), size.x, size.y, samples_per_pixel(samples)),
                      json);
        return ExitStatus::success;
    }

private:
    /// This catches `-o part*.exr`, where the output's name was forgotten and the first part would be overwritten.
    void check_output_is_no_other_part(const RenderRecord& present, const RenderRecord& sum) const {
        const Recipe recipe = reconciled(present.recipe, present.provenance, sum.recipe);
        if (recipe != reconciled(sum.recipe, sum.provenance, recipe)) return;
        const auto& [layer, snapshot] = *present.layers.begin();
        if (sum.layers.contains(layer) && !snapshot.samples.shared_with(sum.layers.at(layer).samples).empty()) return;
        throw UsageError(
            "-o: {} is another part, with the samples {}; list it among the parts too, or name another output",
            file_.string(), snapshot.samples.text());
    }

    /// The output may be one of the parts, if it can still do all that the part could.
    void check_output_loses_nothing(const RenderRecord& present, const RenderRecord& sum) const {
        std::error_code is_missing;
        const auto is_output = [&](const auto& part) { return equivalent(part, file_, is_missing); };
        if (std::ranges::none_of(parts_, is_output)) return;
        if (denoises_)
            throw UsageError("-o: {} is one of the parts, and --denoise would replace its samples", file_.string());
        if (has_features(present) && !has_features(sum)) {
            throw UsageError("-o: {} could no longer be denoised, since another part was rendered without --denoise",
                             file_.string());
        }
    }

    std::vector<std::filesystem::path> parts_;
    std::filesystem::path file_;
    uint32_t expected_samples_ = 0;
    bool denoises_ = false;
    DisplayOptions display_;
    DeviceOptions device_;
    Output output_;
};

}  // namespace

std::unique_ptr<Command> merge_command() {
    return std::make_unique<MergeCommand>();
}

}  // namespace rayscope
