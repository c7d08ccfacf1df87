#include "import/model.hpp"

#include "core/files.hpp"

namespace rayscope::import {

Scene load_model(const std::filesystem::path& path, const LoadOptions& options) {
    const Source source{path, read_file(path)};
    return read_named(path, [&] { return read_gltf(source, options); });
}

}  // namespace rayscope::import
