#include "import/views.hpp"

#include <nlohmann/json.hpp>

#include "core/escape.hpp"
#include "core/files.hpp"
#include "image/image.hpp"
#include "import/limits.hpp"
#include "import/text.hpp"
#include "scene/geometry.hpp"

namespace rayscope {
namespace {

/// One entry of `frames`. A key that it lacks is taken from the top of the file.
class ViewEntry {
public:
    ViewEntry(const nlohmann::json& frame, const nlohmann::json& top) : frame_(frame), top_(top) {
        if (!frame.is_object()) throw Error("it must be an object");
    }

    std::optional<ivec2> size() const {
        const auto width = number("w", 1, max_image_side), height = number("h", 1, max_image_side);
        return width && height ? std::optional(ivec2(*width, *height)) : std::nullopt;
    }

    bool has_distortion() const {
        return std::ranges::any_of(std::array{"k1", "k2", "k3", "k4", "p1", "p2"},
                                   [&](const char* key) { return number(key).value_or(0) != 0; });
    }

    Camera camera(ivec2 image_size, glm::dvec3 world_offset) const {
        Camera camera = posed_camera(world_offset);
        camera.near_distance = number("near_distance", 0).value_or(0);
        camera.orthographic_height = number("orthographic_height", 0).value_or(0);
        if (camera.orthographic_height == 0) set_intrinsics(camera, intrinsics(image_size), image_size);
        return camera;
    }

private:
    std::optional<double> number(const char* key, double min = -max_coordinate, double max = max_coordinate) const {
        const nlohmann::json& holder = frame_.contains(key) ? frame_ : top_;
        if (!holder.contains(key) || holder[key].is_null()) return std::nullopt;
        const nlohmann::json& value = holder[key];
        if (!value.is_number() || value < min || value > max)
            throw Error("{} must be a number from {:g} to {:g}", key, min, max);
        return value.get<double>();
    }

    /// The file's pixels are scaled to the picture's width, and keep their shape.
    Intrinsics intrinsics(ivec2 image_size) const {
        const glm::dvec2 own_size = size().value_or(image_size);
        auto across = number("fl_x", 0);
        const auto angle = number("camera_angle_x", 0, std::numbers::pi);
        const bool has_own_angle = frame_.contains("camera_angle_x") && !frame_.contains("fl_x");
        const bool uses_angle = !across || has_own_angle;
        if (uses_angle && !angle) throw Error("neither it nor the file has camera_angle_x or fl_x");
        if (uses_angle) across = 0.5 * own_size.x / std::tan(*angle / 2);
        const glm::dvec2 focal_length(*across, uses_angle ? *across : number("fl_y", 0).value_or(*across));
        const glm::dvec2 center = 0.5 * own_size,
                         point(number("cx").value_or(center.x), number("cy").value_or(center.y));
        const double scale = image_size.x / own_size.x;
        return {scale * focal_length, 0.5 * glm::dvec2(image_size) + scale * (point - center)};
    }

    Camera posed_camera(glm::dvec3 world_offset) const try {
        const auto rows = frame_.find("transform_matrix");
        const auto is_row = [](const nlohmann::json& row) {
            return row.is_array() && row.size() == 4 && std::ranges::all_of(row, &nlohmann::json::is_number);
        };
        if (rows == frame_.end() || !rows->is_array() || rows->size() < 3 || rows->size() > 4 ||
            !std::ranges::all_of(*rows, is_row)) {
            throw Error("it must be a list of 3 or 4 rows of 4 numbers");
        }
        glm::dmat4 matrix(1);
        for (int i = 0; i < 4 * std::ssize(*rows); ++i) matrix[i % 4][i / 4] = (*rows)[i / 4][i % 4].get<double>();
        return camera_with_pose(matrix, world_offset);
    } catch (const Error& error) {
        throw Error("transform_matrix: {}", error.what());
    }

    const nlohmann::json &frame_, &top_;
};

ViewList parse_views(const std::string& text, std::optional<ivec2> chosen_size, ivec2 usual_size,
                     glm::dvec3 world_offset) {
    import::refuse_utf16(text);
    const nlohmann::json top = nlohmann::json::parse(text);
    const auto frames = top.find("frames");
    if (frames == top.end() || !frames->is_array() || frames->empty())
        throw Error("it needs a list called frames, with at least one entry");
    import::check_limit(frames->size(), max_views, "views");
    ViewList views;
    for (const nlohmann::json& frame : *frames) {
        try {
            const ViewEntry entry(frame, top);
            if (views.cameras.empty()) views.size = chosen_size.value_or(entry.size().value_or(usual_size));
            if (views.warnings.empty() && entry.has_distortion())
                views.warnings.emplace_back("lens distortion is left out");
            views.cameras.push_back(entry.camera(views.size, world_offset));
        } catch (const Error& error) {
            throw Error("frames[{}]: {}", views.cameras.size(), error.what());
        }
    }
    return views;
}

}  // namespace

ViewList read_views(const std::filesystem::path& path, std::optional<ivec2> chosen_size, ivec2 usual_size,
                    glm::dvec3 world_offset) {
    const std::string text = read_file(path);
    try {
        ViewList views = parse_views(text, chosen_size, usual_size, world_offset);
        for (std::string& warning : views.warnings) warning = fmt::format("{}: {}", path.string(), warning);
        return views;
    } catch (const Error& error) {
        throw Error("{}: {}", path.string(), error.what());
    } catch (const nlohmann::json::exception& error) {
        const std::string_view message = error.what();
        throw Error("{}: it is not valid JSON: {:.200}", path.string(),
                    escape_controls(message.substr(message.find("] ") + 2)));
    }
}

}  // namespace rayscope
