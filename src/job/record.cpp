#include "job/record.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <sstream>

#include "core/parse.hpp"
#include "image/io.hpp"
#include "job/denoising.hpp"
#include "shared/frame.h"

namespace rayscope {
namespace {

/// The version rises only if a reader of the old version would misread a new file.
constexpr int record_version = 1;

constexpr std::string_view recipe_prefix = "rayscope.recipe.";

std::string samples_attribute(Layer layer) {
    return fmt::format("rayscope.samples.{}", name_of(layer));
}

/// The EXR layer that holds the background flags and the counts of dropped samples.
std::string counts_layer(Layer layer) {
    return fmt::format("tally.{}", name_of(layer));
}

/// The name and the channels of a layer in the EXR. A layer that is alone is stored as the file's main RGBA channels.
std::pair<std::string, std::string> exr_layer_of(Layer layer, size_t layer_count) {
    if (layer == Layer::picture || layer_count == 1) return {"", "RGBA"};
    return {std::string(name_of(layer)), std::string(channels_of(layer))};
}

ImageLayer background_and_dropped(const FilmSnapshot& snapshot) {
    ImageLayer layer{"BD", FloatImage(snapshot.image.mean.width, snapshot.image.mean.height)};
    std::ranges::transform(snapshot.image.dropped, layer.image.pixels.begin(), [](uint32_t count) {
        return vec4((count & PIXEL_IS_BACKGROUND) != 0, gpu::dropped_count(count), 0, 0);
    });
    return layer;
}

std::vector<uint32_t> dropped_of(const FloatImage& image, uint32_t samples) {
    std::vector<uint32_t> dropped(image.pixels.size());
    std::ranges::transform(image.pixels, dropped.begin(), [&](vec4 pixel) {
        if (!(pixel.y >= 0 && pixel.y <= samples)) throw Error("a pixel has dropped {} samples", pixel.y);
        return static_cast<uint32_t>(pixel.y) | (pixel.x > 0 ? PIXEL_IS_BACKGROUND : 0);
    });
    return dropped;
}

/// The EXR layer that holds the reflectances for automatic exposure.
constexpr const char* reflectance_layer = "reflectance";

void add_light_meter(const LayerImage& picture, Purpose purpose, LayeredImage& image) {
    image.attributes["rayscope.open-air-light"] = fmt::to_string(picture.light.open_air);
    image.attributes["rayscope.lamps"] = picture.light.has_lamps ? "yes" : "no";
    if (purpose != Purpose::part || picture.reflectances.empty()) return;
    ImageLayer& layer = image.layers[reflectance_layer] = {"Y", FloatImage(picture.mean.width, picture.mean.height)};
    std::ranges::transform(picture.reflectances, layer.image.pixels.begin(), [](float value) { return vec4(value); });
}

void take_light_meter(LayeredImage& image, LayerImage& picture) {
    if (!image.attributes.contains("rayscope.open-air-light")) return;
    picture.light = {static_cast<float>(parse_number(image.attributes["rayscope.open-air-light"], 0, FLT_MAX)),
                     parse_yes_or_no(image.attributes["rayscope.lamps"])};
    for (const vec4& pixel : image.layers[reflectance_layer].image.pixels) picture.reflectances.push_back(pixel.x);
}

/// Stores LayerImage::noise, so that a render with a noise level can go on. An EXR sorts its channels by name.
void add_noise(const LayerImage& picture, LayeredImage& image) {
    const FloatImage blank(picture.mean.width, picture.mean.height);
    ImageLayer &noise = image.layers["noise"] = {"CMNV", blank}, &batch = image.layers["batch"] = {"D", blank};
    for (size_t i = 0; i < picture.noise.size(); ++i) {
        const auto [count, mean, next_sample, sum_variance, deviation] = picture.noise[i];
        noise.image.pixels[i] = {count, mean, next_sample, sum_variance};
        batch.image.pixels[i] = vec4(deviation);
    }
}

void take_noise(LayeredImage& image, LayerImage& picture) {
    const ImageLayer &noise = image.layers["noise"], &batch = image.layers["batch"];
    if (noise.channels != "CMNV" || batch.channels != "D") return;
    for (size_t i = 0; i < noise.image.pixels.size(); ++i) {
        const vec4 values = noise.image.pixels[i];
        picture.noise.push_back({values.x, values.y, values.z, values.w, batch.image.pixels[i].x});
    }
}

/// The EXR layers that hold LayerImage::features.
constexpr std::pair<const char*, vec4 gpu::FilmFeatures::*> feature_layers[] = {
    {"color-root", &gpu::FilmFeatures::color_root},
    {"emission-gloss", &gpu::FilmFeatures::emission_gloss},
    {"normal-depth", &gpu::FilmFeatures::normal_depth}};

void add_features(const LayerImage& picture, LayeredImage& image) {
    for (const auto& [name, member] : feature_layers) {
        ImageLayer& layer = image.layers[name] = {"0123", FloatImage(picture.mean.width, picture.mean.height)};
        std::ranges::transform(picture.features, layer.image.pixels.begin(), member);
    }
}

void take_features(LayeredImage& image, LayerImage& picture) {
    const auto is_stored = [&](const auto& layer) { return image.layers[layer.first].channels == "0123"; };
    if (!std::ranges::all_of(feature_layers, is_stored)) return;
    picture.features.resize(picture.mean.pixels.size());
    for (const auto& [name, member] : feature_layers) {
        const std::vector<vec4>& values = image.layers[name].image.pixels;
        for (size_t i = 0; i < values.size(); ++i) picture.features[i].*member = values[i];
    }
}

SampleSet parse_samples(const std::string& list) {
    SampleSet samples;
    for (const std::string& run : split(list, ',')) {
        const auto [first, last] = parse_range(run, int64_t{INT32_MAX} + max_samples);
        samples.add(SampleSet(first, last - first + 1));
    }
    return samples;
}

FilmSnapshot take_snapshot(LayeredImage& image, Layer layer, const RenderRecord& record) {
    const auto [name, channels] = exr_layer_of(layer, record.layers.size());
    ImageLayer& stored = image.layers[name];
    if (stored.channels != channels) throw Error("the layer {} lacks its channels {}", name_of(layer), channels);
    FilmSnapshot snapshot{parse_samples(image.attributes[samples_attribute(layer)]), {std::move(stored.image)}};
    if (const ImageLayer& extra = image.layers[counts_layer(layer)]; extra.channels == "BD") {
        snapshot.image.dropped = dropped_of(extra.image, snapshot.samples.size());
    }
    if (layer != Layer::picture) return snapshot;
    take_light_meter(image, snapshot.image);
    take_noise(image, snapshot.image);
    take_features(image, snapshot.image);
    return snapshot;
}

Provenance provenance_in(std::map<std::string, std::string>& attributes) {
    if (!attributes.contains("rayscope.revisions")) return Provenance::of_release();
    const auto revision = [](const std::string& text) { return static_cast<int>(parse_integer(text, 1, INT32_MAX)); };
    Provenance provenance{{}, revision(attributes["rayscope.first-revision"]), {}};
    for (const std::string& text : split(attributes["rayscope.revisions"], ',')) {
        provenance.revisions.insert(revision(text));
    }
    for (const std::string& name : split(attributes["rayscope.corrections"], ',')) {
        if (name != "none") provenance.corrections.insert(name);
    }
    return provenance;
}

void add_provenance(const Provenance& provenance, std::map<std::string, std::string>& attributes) {
    attributes["rayscope.revisions"] = fmt::to_string(fmt::join(provenance.revisions, ","));
    attributes["rayscope.first-revision"] = fmt::to_string(provenance.first_revision);
    attributes["rayscope.corrections"] =
        provenance.corrections.empty() ? "none" : fmt::to_string(fmt::join(provenance.corrections, ","));
}

FinishedFrames parse_finished_frames(const std::string& text) {
    FinishedFrames frames;
    std::istringstream entries(text);
    for (int frame = 0; entries >> frame;) entries >> frames[frame];
    return frames;
}

std::string text_of(const FinishedFrames& frames) {
    std::string text;
    for (const auto& [frame, digest] : frames) text += fmt::format("{} {}\n", frame, digest);
    return text.empty() ? "none" : text;
}

/// Where the rendered region lies in the whole picture.
Crop crop_in(Recipe& recipe) {
    const auto size = split_like(recipe["size"], 'x', "WxH");
    return {parse_region(recipe["region"]).origin,
            {parse_integer(size[0], 1, max_image_side), parse_integer(size[1], 1, max_image_side)}};
}

RenderRecord record_in(LayeredImage image) {
    auto& attributes = image.attributes;
    RenderRecord record{.scene_name = attributes["rayscope.scene"],
                        .display = {parse_yes_or_no(attributes["rayscope.auto-exposure"]),
                                    static_cast<float>(parse_number(attributes["rayscope.exposure"], -1e3, 1e3)),
                                    parse_name<ToneMap>(attributes["rayscope.tonemap"])},
                        .provenance = provenance_in(attributes)};
    if (const auto frames = attributes.find("rayscope.finished-frames"); frames != attributes.end()) {
        record.finished_frames = parse_finished_frames(frames->second);
    }
    for (const auto& [name, text] : attributes) {
        if (name.starts_with(recipe_prefix)) record.recipe[name.substr(recipe_prefix.size())] = text;
    }
    for (const std::string& name : split(record.recipe["aov"], ',')) {
        const auto layer = parse_name<Layer>(name);
        if (attributes.contains(samples_attribute(layer))) record.layers[layer] = {};
    }
    if (record.layers.empty()) throw Error("it lists no samples");
    for (auto& [layer, snapshot] : record.layers) snapshot = take_snapshot(image, layer, record);
    const Region region = parse_region(record.recipe["region"]);
    if (region.size != record.size()) throw Error("the image has changed its size");
    if (record.recipe.contains(crop_key) && !region.contains(parse_region(record.recipe[crop_key]))) {
        throw Error("its crop does not lie within its region");
    }
    crop_in(record.recipe);  // throws now, while the file can be named, if the record could not be written again
    return record;
}

void write_ids(const std::filesystem::path& file, const FloatImage& values) {
    IdImage ids(values.width, values.height);
    std::ranges::transform(values.pixels, ids.pixels.begin(), [&](vec4 pixel) {
        if (!(pixel.x >= 0 && pixel.x <= UINT16_MAX))
            throw Error("{}: a PNG cannot hold the id {}; use EXR", file.string(), pixel.x);
        return static_cast<uint16_t>(pixel.x);
    });
    write_image(file, ids);
}

ByteImage tone_mapped(const RenderRecord& record, PostProcessor& post_processor) {
    const auto& [layer, snapshot] = *record.layers.begin();
    if (layer == Layer::samples) {
        LayerImage counts{snapshot.sample_counts()};
        // The counts span several powers of ten, so the colours follow their logarithm.
        const float top = std::log2(1.0f + snapshot.samples.size());
        for (vec4& pixel : counts.mean.pixels) pixel.x = std::log2(1 + pixel.x) / top;
        return post_processor.tone_map(counts, layer, record.display);
    }
    // Release 0.1.0 knew neither the reflectances nor the lights, and without them the exposure is what it chose.
    if (record.provenance.began_in_release())
        return post_processor.tone_map({snapshot.image.mean, snapshot.image.dropped}, layer, record.display);
    return post_processor.tone_map(snapshot.image, layer, record.display);
}

}  // namespace

ivec2 RenderRecord::size() const {
    const FloatImage& image = layers.begin()->second.image.mean;
    return {image.width, image.height};
}

uint32_t RenderRecord::samples() const {
    uint32_t fewest = UINT32_MAX;
    for (const auto& [layer, snapshot] : layers) fewest = std::min(fewest, snapshot.samples.size());
    return fewest;
}

RenderRecord RenderRecord::with_layers(const std::set<Layer>& kept) const {
    RenderRecord copy{scene_name, recipe, display, provenance};
    for (const Layer layer : kept) copy.layers[layer] = layers.at(layer);
    copy.recipe["aov"] = text_of(kept);
    return copy;
}

void RenderRecord::crop(const Region& part) {
    const Region whole = parse_region(recipe.at("region"));
    if (part == whole) return;
    for (auto& [layer, snapshot] : layers)
        snapshot.image = snapshot.image.cropped({part.origin - whole.origin, part.size});
    recipe["region"] = text_of(part);
}

void write_record(const std::filesystem::path& file, RenderRecord record, Purpose purpose) {
    LayeredImage image{.attributes = {{"rayscope.version", fmt::to_string(record_version)},
                                      {"rayscope.program", RAYSCOPE_VERSION},
                                      {"rayscope.scene", record.scene_name},
                                      {"rayscope.auto-exposure", record.display.auto_exposure ? "yes" : "no"},
                                      {"rayscope.exposure", fmt::to_string(record.display.exposure)},
                                      {"rayscope.tonemap", std::string(name_of(record.display.tone_map))}}};
    add_provenance(record.provenance, image.attributes);
    if (record.finished_frames) image.attributes["rayscope.finished-frames"] = text_of(*record.finished_frames);
    image.crop = crop_in(record.recipe);
    for (const auto& [name, value] : record.recipe) image.attributes[std::string(recipe_prefix) + name] = value;
    for (auto& [layer, snapshot] : record.layers) {
        image.attributes[samples_attribute(layer)] = snapshot.samples.text();
        if ((purpose == Purpose::part && !snapshot.image.dropped.empty()) || snapshot.has_dropped_samples()) {
            image.layers[counts_layer(layer)] = background_and_dropped(snapshot);
        }
        if (layer == Layer::picture) add_light_meter(snapshot.image, purpose, image);
        if (purpose == Purpose::part && !snapshot.image.noise.empty()) add_noise(snapshot.image, image);
        if (!snapshot.image.features.empty()) add_features(snapshot.image, image);
        if (layer == Layer::samples) snapshot.image.mean = snapshot.sample_counts();
        const auto [name, channels] = exr_layer_of(layer, record.layers.size());
        image.layers[name] = {channels, std::move(snapshot.image.mean)};
    }
    write_exr_layers(file, image);
}

RenderRecord read_record(const std::filesystem::path& file) {
    LayeredImage image = read_exr_layers(file);
    const std::string version = image.attributes["rayscope.version"];
    if (version.empty())
        throw Error("{}: rayscope did not write it, or another program has saved it since", file.string());
    if (version != fmt::to_string(record_version)) {
        throw Error("{}: its record has version {}, and this rayscope reads version {}", file.string(), version,
                    record_version);
    }
    try {
        return record_in(std::move(image));
    } catch (const Error& error) {
        throw Error("{}: its record is damaged: {}", file.string(), error.what());
    }
}

bool is_tone_mapped(const std::filesystem::path& file, Layer layer) {
    const ImageFormat format = image_format_of(file);
    return format == ImageFormat::jpeg || (format == ImageFormat::png && !holds_ids(layer));
}

PendingFile prepare_picture(const std::filesystem::path& file, RenderRecord record, Purpose purpose,
                            const std::function<PostProcessor&()>& post_processor) {
    if (is_tone_mapped(file, record.layers.begin()->first)) {
        return [file, picture = tone_mapped(record, post_processor())] { write_image(file, picture); };
    }
    return [file, purpose, kept = std::move(record)]() mutable {
        const ImageFormat format = image_format_of(file);
        if (format == ImageFormat::exr) return write_record(file, std::move(kept), purpose);
        const auto& [layer, snapshot] = *kept.layers.begin();
        if (format == ImageFormat::png) return write_ids(file, snapshot.image.mean);
        if (layer == Layer::samples) return write_image(file, snapshot.sample_counts());
        write_image(file, snapshot.image.mean);
    };
}

}  // namespace rayscope
