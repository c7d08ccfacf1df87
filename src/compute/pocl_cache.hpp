#pragma once

#include <filesystem>

namespace rayscope {

/// PoCL offers no device without a cache that it can write. Where its own is read-only, this lends it a temporary
/// folder. It sets a variable, so it comes before any thread or OpenCL call.
class SparePoclCache {
public:
    SparePoclCache();
    SparePoclCache(const SparePoclCache&) = delete;
    SparePoclCache& operator=(const SparePoclCache&) = delete;
    ~SparePoclCache();

private:
    std::filesystem::path folder_;  ///< empty if there is no need
};

}  // namespace rayscope
