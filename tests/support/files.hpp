#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string_view>

#include "core/error.hpp"

namespace rayscope::test {

/// A file of the project. The environment variable RAYSCOPE_SOURCE_DIR moves the root.
std::filesystem::path project_file(const std::filesystem::path& relative);

/// A public scene or model. The environment variable RAYSCOPE_TEST_DATA moves the root.
std::filesystem::path data_file(const std::filesystem::path& relative);

#define SKIP_WITHOUT_DATA()                                      \
    if (!std::filesystem::exists(rayscope::test::data_file(""))) \
    GTEST_SKIP() << "the public test data is not at " << rayscope::test::data_file("")

/// Matches a callable that throws an Error whose message holds each of `parts`.
template <class... Parts>
auto fails_with(const Parts&... parts) {
    return testing::ThrowsMessage<Error>(testing::AllOf(testing::HasSubstr(parts)...));
}

/// An empty folder that goes with this object.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

    /// Makes the file and any folders above it, and returns its path.
    std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

private:
    std::filesystem::path path_;
};

}  // namespace rayscope::test
