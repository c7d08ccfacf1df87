#include "export/views.hpp"

#include <nlohmann/json.hpp>

#include "core/files.hpp"

namespace rayscope {
namespace {

nlohmann::ordered_json describe_lens(const Camera& camera, ivec2 size) {
    const auto [focal_length, principal_point] = intrinsics_of(camera, size);
    return {{"camera_angle_x", 2 * std::atan(0.5 * size.x / focal_length.x)},
            {"fl_x", focal_length.x},
            {"fl_y", focal_length.y},
            {"cx", principal_point.x},
            {"cy", principal_point.y},
            {"orthographic_height", camera.orthographic_height},
            {"near_distance", camera.near_distance}};
}

}  // namespace

void write_views(const std::filesystem::path& path, std::span<const Camera> cameras,
                 std::span<const std::filesystem::path> pictures, ivec2 size, glm::dvec3 world_offset) {
    using nlohmann::ordered_json;
    const ordered_json first_lens = describe_lens(cameras[0], size);
    ordered_json top{{"version", 1}, {"w", size.x}, {"h", size.y}};
    top.update(first_lens);
    const std::filesystem::path folder = absolute(path).lexically_normal().parent_path();
    for (size_t i = 0; i < cameras.size(); ++i) {
        ordered_json& frame = top["frames"].emplace_back(ordered_json::object());
        if (!pictures.empty())
            frame["file_path"] = absolute(pictures[i]).lexically_normal().lexically_relative(folder).string();
        if (const ordered_json lens = describe_lens(cameras[i], size); lens != first_lens) frame.update(lens);
        const glm::dmat4 rows = glm::transpose(pose_of(cameras[i], world_offset));
        for (int row = 0; row < 4; ++row)
            frame["transform_matrix"].push_back({rows[row].x, rows[row].y, rows[row].z, rows[row].w});
    }
    write_file_and_folders(path, top.dump(1, ' ', false, ordered_json::error_handler_t::replace) + "\n");
}

}  // namespace rayscope
