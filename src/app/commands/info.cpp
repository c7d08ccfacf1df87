#include <fmt/core.h>

#include "app/command.hpp"
#include "app/output.hpp"
#include "app/scene_options.hpp"
#include "core/escape.hpp"
#include "scene/animation.hpp"

namespace rayscope {
namespace {

class InfoCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        scene_.declare_file(arguments, Arguments::Need::required);
        output_.declare(arguments);
    }

    ExitStatus run() override {
        FileClaims claims = output_.check();
        const Scene scene = scene_.read(scene_.path);
        claim_files(scene, claims);
        const Box found = bounds_of(scene), bounds = found.empty() ? Box{vec3(0), vec3(0)} : found;
        const std::pair<const char*, uint64_t> counts[] = {
            {"triangles", triangle_count(scene)},  {"meshes", scene.meshes.size()},
            {"instances", scene.instances.size()}, {"materials", scene.materials.size()},
            {"images", scene.images.size()},       {"lights", scene.lights.size()}};

        std::string text;
        Json json;
        for (const auto& [name, count] : counts) {
            text += fmt::format("{:<13}{}\n", name, count);
            json[name] = count;
        }
        const std::string_view environment = type_of(scene.environment);
        text += fmt::format("{:<13}{}\n", "environment", environment);
        json["environment"] = environment;
        text += fmt::format("{:<13}{} to {}\n", "bounds", describe_in_file_space(bounds.min, scene.world_offset, 6),
                            describe_in_file_space(bounds.max, scene.world_offset, 6));
        const glm::dvec3 low = to_file_space(bounds.min, scene.world_offset),
                         high = to_file_space(bounds.max, scene.world_offset);
        json["bounds"] = {{"min", {low.x, low.y, low.z}}, {"max", {high.x, high.y, high.z}}};
        if (duration_of(scene) > 0) text += fmt::format("{:<13}{:g} s\n", "duration", duration_of(scene));
        json["duration"] = duration_of(scene);
        json["cameras"] = Json::array();
        for (const Camera& camera : scene.cameras) {
            text += fmt::format("camera {:<6}{}\n", json["cameras"].size(), escape_controls(camera.name));
            json["cameras"].push_back(camera.name);
        }
        for (size_t i = 0; i < scene.variants.size(); ++i) {
            text += fmt::format("variant {:<5}{}\n", i, escape_controls(scene.variants[i]));
        }
        json["variants"] = scene.variants;
        json["warnings"] = scene.warnings;
        output_.write(text, json);
        return ExitStatus::success;
    }

private:
    SceneOptions scene_;
    Output output_;
};

}  // namespace

std::unique_ptr<Command> info_command() {
    return std::make_unique<InfoCommand>();
}

}  // namespace rayscope
