#include "compute/pocl_cache.hpp"

#include <unistd.h>

#include <cstdlib>

#include "core/files.hpp"

namespace rayscope {
namespace fs = std::filesystem;
namespace {

constexpr const char* cache_variable = "POCL_CACHE_DIR";

bool can_write_in(fs::path folder) {
    std::error_code ignored;
    folder = absolute(folder, ignored);
    while (!exists(folder, ignored) && folder.has_relative_path()) folder = folder.parent_path();
    return is_directory(folder, ignored) && access(folder.c_str(), W_OK | X_OK) == 0;
}

}  // namespace

SparePoclCache::SparePoclCache() {
    const std::optional<fs::path> ours = cache_folder();
    if (!ours || std::getenv(cache_variable) || can_write_in(ours->parent_path() / "pocl/kcache")) return;
    std::error_code failure;
    std::string name = fs::temp_directory_path(failure) / "rayscope-pocl-XXXXXX";
    if (failure || !mkdtemp(name.data())) return;
    folder_ = name;
    setenv(cache_variable, name.c_str(), 0);
}

SparePoclCache::~SparePoclCache() {
    if (std::error_code ignored; !folder_.empty()) remove_all(folder_, ignored);
}

}  // namespace rayscope
