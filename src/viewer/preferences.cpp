#include "viewer/preferences.hpp"

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/log.hpp"

namespace rayscope::viewer {
namespace {

using Json = nlohmann::ordered_json;

constexpr int preferences_version = 1;
constexpr size_t max_recent_files = 10;

constexpr std::pair<const char*, bool State::*> panels[] = {
    {"timings", &State::shows_overlay}, {"editor", &State::shows_editor}, {"opencl", &State::shows_runtime}};

void read_render_choices(const Json& stored, RenderChoices& choices) {
    choices = {.size = glm::clamp(ivec2(stored.at("size").at(0), stored.at("size").at(1)), 1, max_image_side),
               .samples = stored.at("samples"),
               .has_time_limit = stored.at("has_time_limit"),
               .seconds = stored.at("seconds"),
               .denoises = stored.at("denoise"),
               .turn_seconds = stored.at("turn_seconds")};
}

}  // namespace

Preferences::Preferences(std::optional<std::filesystem::path> file, State& state) : file_(std::move(file)) {
    if (std::error_code ignored; !file_ || !exists(*file_, ignored)) return;
    try {
        const Json stored = Json::parse(read_file(*file_));
        if (stored.at("version") != preferences_version) throw Error("its version needs a newer rayscope");
        if (stored.contains("window"))
            window_size = glm::max(ivec2(stored["window"].at(0), stored["window"].at(1)), 64);
        for (const Json& path : stored.at("recent")) recent_files.emplace_back(path.get<std::string>());
        for (const auto& [name, is_shown] : panels) state.*is_shown = stored.at("panels").at(name);
        if (stored.contains("render")) read_render_choices(stored["render"], state.render);
    } catch (const std::exception& error) {
        log::warning(fmt::format("{}: ignored until it is fixed or removed: {}", file_->string(), error.what()));
        file_.reset();
    }
}

void Preferences::store(const State& state) const {
    if (!file_) return;
    Json stored{{"version", preferences_version}, {"recent", recent_files}};
    if (window_size) stored["window"] = {window_size->x, window_size->y};
    for (const auto& [name, is_shown] : panels) stored["panels"][name] = state.*is_shown;
    const RenderChoices& render = state.render;
    stored["render"] = {{"size", {render.size.x, render.size.y}},
                        {"samples", render.samples},
                        {"has_time_limit", render.has_time_limit},
                        {"seconds", render.seconds},
                        {"denoise", render.denoises},
                        {"turn_seconds", render.turn_seconds}};
    try {
        write_file_and_folders(*file_, stored.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
    } catch (const Error& error) {
        log::warning(error.what());
    }
}

void Preferences::note_opened(const std::filesystem::path& file) {
    const std::filesystem::path full_path = absolute(file).lexically_normal();
    std::erase(recent_files, full_path);
    recent_files.insert(recent_files.begin(), full_path);
    recent_files.resize(std::min(recent_files.size(), max_recent_files));
}

}  // namespace rayscope::viewer
