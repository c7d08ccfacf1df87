#include "job/outputs.hpp"

#include <thread>

#include "core/parallel.hpp"
#include "image/io.hpp"

namespace rayscope {
namespace {

constexpr std::string_view layer_placeholder = "{layer}";

std::filesystem::path numbered(std::filesystem::path pattern, int frame) {
    std::string stem = pattern.stem().string();
    if (stem.find('#') == stem.npos) stem += "-####";
    const size_t end = stem.rfind('#') + 1, begin = stem.find_last_not_of('#', end - 1) + 1;
    stem.replace(begin, end - begin, fmt::format("{:0{}}", frame, end - begin));
    return pattern.replace_filename(stem + pattern.extension().string());
}

/// What replaces a placeholder is not searched again, so a model may have any name.
std::string filled_in(std::string_view pattern, const std::filesystem::path& model, std::string_view layer) {
    std::string name;
    const auto replaces = [&](std::string_view placeholder, const auto& value) {
        if (!pattern.starts_with(placeholder)) return false;
        pattern.remove_prefix(placeholder.size());
        name += value();
        return true;
    };
    while (!pattern.empty()) {
        if (replaces("{name}", [&] { return model.stem().string(); }) ||
            replaces("{folder}",
                     [&] { return absolute(model).lexically_normal().parent_path().filename().string(); }) ||
            replaces(layer_placeholder, [&] { return layer; })) {
            continue;
        }
        name += pattern.front();
        pattern.remove_prefix(1);
    }
    return name;
}

bool names_layer(const std::filesystem::path& pattern) {
    return pattern.string().find(layer_placeholder) != std::string::npos;
}

}  // namespace

std::filesystem::path with_model_name(const std::filesystem::path& pattern, const std::filesystem::path& model) {
    return filled_in(pattern.string(), model, layer_placeholder);
}

std::vector<Target> OutputNames::targets(const std::set<Layer>& layers, std::optional<int> frame) const {
    std::vector<Target> all;
    for (const std::filesystem::path& pattern : patterns) {
        const std::string name = frame ? numbered(pattern, *frame) : pattern;
        const bool holds_all = !names_layer(pattern) && image_format_of(pattern) == ImageFormat::exr;
        for (const Layer layer : layers) {
            all.push_back({filled_in(name, model, name_of(layer)), holds_all ? layers : std::set{layer}});
            if (!names_layer(pattern)) break;
        }
    }
    return all;
}

bool OutputNames::has_exr() const {
    return std::ranges::count(patterns, ImageFormat::exr, image_format_of) > 0;
}

bool OutputNames::holds_all_layers() const {
    return has_exr() || std::ranges::any_of(patterns, names_layer);
}

size_t FileWriter::tasks_for(ivec2 size) {
    return std::clamp<size_t>((size_t{1} << 24) / size.x / size.y, 1,
                              std::max(std::thread::hardware_concurrency(), 1u));
}

void FileWriter::wait_until_fewer_than(size_t count) {
    while (tasks_.size() >= count) {
        std::future<void> oldest = std::move(tasks_.front());
        tasks_.pop_front();
        oldest.get();
    }
}

void FileWriter::add(PendingFile file) {
    wait_until_fewer_than(max_tasks_);
    tasks_.push_back(on_own_thread(std::move(file)));
}

void FileWriter::finish() {
    wait_until_fewer_than(1);
}

}  // namespace rayscope
