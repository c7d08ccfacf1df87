#include "import/source.hpp"

#include <set>

#include "import/finish/finish.hpp"

namespace rayscope::import {
namespace fs = std::filesystem;

void naming_errors(const fs::path& path, const std::function<void()>& read) {
    try {
        read();
    } catch (const LineError& error) {
        throw Error("{}:{}: {}", path.string(), error.line(), error.what());
    } catch (const UsageError& error) {
        throw UsageError("{}: {}", path.string(), error.what());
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

}  // namespace rayscope::import
