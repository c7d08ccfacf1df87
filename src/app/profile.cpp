#include "app/profile.hpp"

#include "app/output.hpp"
#include "compute/disk_cache.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/log.hpp"

namespace rayscope {
namespace {

constexpr int profile_version = 1;

}  // namespace

std::optional<std::filesystem::path> profile_file(const Device& device) {
    const std::string identity = fmt::format("{}\n{}\n{}", device.platform, device.name, device.driver);
    return config_file(fmt::format("tuned/{:.16}.json", digest(identity)));
}

std::vector<Choice> load_profile(const Device& device) {
    const auto file = profile_file(device);
    std::vector<Choice> choices;
    if (std::error_code ignored; !file || !exists(*file, ignored)) return choices;
    try {
        const Json profile = Json::parse(read_file(*file));
        if (profile.at("version") != profile_version) throw Error("its version needs a newer rayscope");
        for (const auto& [axis, value] : profile.at("strategy").items()) {
            choices.push_back(parse_choice(axis + "=" + value.get<std::string>()));
        }
    } catch (const std::exception& error) {
        log::warning(fmt::format("{}: the tuned profile is ignored, until `rayscope tune` replaces it: {}",
                                 file->string(), error.what()));
        choices.clear();
    }
    return choices;
}

void store_profile(const std::filesystem::path& file, const Device& device, std::span<const Choice> choices) {
    Json profile{{"version", profile_version}, {"device", json_of(device)}, {"strategy", Json::object()}};
    for (const auto& [axis, value] : choices) profile["strategy"][std::string(axis->name)] = axis->values[value];
    write_file_and_folders(file, text_of(profile));
}

}  // namespace rayscope
