#include "support/files.hpp"

#include <cstdlib>

#include "core/files.hpp"

namespace rayscope::test {
namespace fs = std::filesystem;
namespace {

fs::path root(const char* variable, const char* otherwise) {
    const char* value = std::getenv(variable);
    return value ? value : otherwise;
}

}  // namespace

fs::path project_file(const fs::path& relative) {
    return root("RAYSCOPE_SOURCE_DIR", RAYSCOPE_SOURCE_DIR) / relative;
}

fs::path data_file(const fs::path& relative) {
    return root("RAYSCOPE_TEST_DATA", RAYSCOPE_TEST_DATA) / relative;
}

TemporaryFolder::TemporaryFolder() {
    std::string name = fs::temp_directory_path() / "rayscope-test-XXXXXX";
    if (!mkdtemp(name.data())) throw Error("cannot make {}", name);
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

fs::path TemporaryFolder::write(const fs::path& name, std::string_view bytes) const {
    fs::path file = path_ / name;
    fs::create_directories(file.parent_path());
    write_file(file, bytes);
    return file;
}

}  // namespace rayscope::test
