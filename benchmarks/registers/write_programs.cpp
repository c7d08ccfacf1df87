// write_programs KERNELS FOLDER SCENE...
//
// Writes each program of KERNELS/entry as the default device would get it for each scene, without compiling any. A
// program's text goes to FOLDER/SCENE/NAME.cl, and its options to NAME.options.

#include "core/log.hpp"
#include "import/load.hpp"
#include "render/kernel_library.hpp"
#include "render/pack/geometry.hpp"

namespace rayscope {
namespace {

void write_programs(const Context& context, const KernelSources& sources, const std::filesystem::path& scene_file,
                    const std::filesystem::path& folder) {
    const Scene scene = load_scene(scene_file);
    const bool has_instances = !arrange_geometry(scene, RenderOptions().copied_triangles, {}).placements.empty();
    const KernelLibrary library(context, sources, features_of(scene, has_instances));
    const auto write = [&](const std::string& name, const ProgramSource& source) {
        write_file_and_folders(folder / (name + ".cl"), source.text);
        write_file(folder / (name + ".options"), source.options);
    };
    const KernelVariant variant(strategy_for(context.device()));
    for (const auto& [path, text] : library.sources().files) {
        if (!path.starts_with("entry/")) continue;
        const std::string name = std::filesystem::path(path).stem();
        const bool is_of_guide = name.starts_with("guide_");
        write(name, library.source_of(name, variant.guided(is_of_guide)));
    }
    write("shade_hits_guided", library.source_of("shade_hits", variant.guided()));
}

}  // namespace
}  // namespace rayscope

int main(int count, char** words) try {
    using namespace rayscope;
    if (count < 4) throw Error("usage: write_programs KERNELS FOLDER SCENE...");
    const Context context(select_device(list_devices(), ""));
    for (const std::filesystem::path scene : std::span(words + 3, count - 3))
        write_programs(context, read_kernel_sources(words[1]), scene, words[2] / scene.stem());
    return 0;
} catch (const std::exception& error) {
    rayscope::log::error(error.what());
    return 1;
}
