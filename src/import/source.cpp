#include "import/source.hpp"

#include <strings.h>

#include <set>

#include "import/finish/finish.hpp"

namespace rayscope::import {
namespace fs = std::filesystem;
namespace {

/// The entry of `folder` that is called `name`, whatever its case.
fs::path entry_named(const fs::path& folder, const fs::path& name) {
    std::error_code ignored;
    if (fs::exists(folder / name, ignored)) return folder / name;
    for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
        if (strcasecmp(entry.path().filename().c_str(), name.c_str()) == 0) return folder / entry.path().filename();
    }
    return folder / name;
}

}  // namespace

void naming_errors(const fs::path& path, const std::function<void()>& read) {
    try {
        read();
    } catch (const LineError& error) {
        throw Error("{}:{}: {}", path.string(), error.line(), error.what());
    } catch (const Error& error) {
        throw Error("{}: {}", path.string(), error.what());
    } catch (const std::bad_alloc&) {
        throw Error("{}: there is not enough memory to load it", path.string());
    }
}

Scene read_named(const fs::path& path, const std::function<Scene()>& read) {
    Scene scene;
    naming_errors(path, [&] {
        scene = read();
        finish(scene);
    });
    for (std::string& warning : scene.warnings) warning = fmt::format("{}: {}", path.string(), warning);
    return scene;
}

void list_own_file(const fs::path& path, Scene& scene) {
    scene.files.insert(scene.files.begin(), path);
    std::set<fs::path> seen;
    std::erase_if(scene.files, [&](const fs::path& file) { return !seen.insert(file).second; });
}

uint32_t add_node_name(Scene& scene, std::string name) {
    if (name.empty()) return InstanceLabel::unnamed;
    scene.node_names.push_back(std::move(name));
    return scene.node_names.size() - 1;
}

void add_warning(Scene& scene, std::string message) {
    constexpr size_t most_warnings = 200;
    if (scene.warnings.size() > most_warnings) return;
    if (std::ranges::find(scene.warnings, message) != scene.warnings.end()) return;
    scene.warnings.push_back(scene.warnings.size() == most_warnings ? "further warnings are not shown"
                                                                    : std::move(message));
}

fs::path find_referenced(const fs::path& model, std::string reference) {
    std::ranges::replace(reference, '\\', '/');
    const fs::path written(reference);
    const fs::path tails[] = {written, written.parent_path().filename() / written.filename(), written.filename(),
                              "textures" / written.filename()};
    for (const fs::path& tail : tails) {
        fs::path candidate = model.parent_path();
        for (const fs::path& name : tail) candidate = entry_named(candidate, name);
        std::error_code ignored;
        if (fs::is_regular_file(candidate, ignored)) return candidate;
    }
    return model.parent_path() / written;
}

}  // namespace rayscope::import
