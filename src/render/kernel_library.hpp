#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "compute/program.hpp"
#include "render/features.hpp"
#include "render/strategy.hpp"

namespace rayscope {

/// The embedded kernels/ folder, with the files of `folder` in place of its own.
TextFiles kernel_files(const std::optional<std::filesystem::path>& folder = {});

/// Builds each program and kernel once, for one scene's features. Any thread may use it.
class KernelLibrary {
public:
    KernelLibrary(const Context& context, TextFiles files, Defines features);

    /// The kernel `name` of entry/`file`.cl. Variants that differ only in macros that the file never reads are one.
    Kernel& get(const std::string& file, const std::string& name, const Defines& variant = {});

    /// Builds the programs that are missing, side by side.
    void build(std::span<const std::string> files, const Defines& variant);

    ProgramSource source_of(const std::string& file, const Defines& variant = {}) const;

    const Device& device() const { return context_.device(); }
    const TextFiles& files() const { return files_; }
    const Defines& features() const { return features_; }
    const DiskCache& cache() const { return cache_; }

private:
    struct Built {
        std::mutex mutex;
        ProgramSource source;
        std::atomic<bool> is_ready = false;
        std::optional<Program> program;
        std::map<std::string, Kernel> kernels;
    };

    Built& entry_for(const std::string& file, const Defines& variant);
    void build_once(Built& built) const;

    Context context_;
    TextFiles files_;
    Defines features_;
    DiskCache cache_;
    std::mutex mutex_;
    std::map<std::string, Built> programs_;
    std::map<std::pair<std::string, Defines>, Built*> asked_before_;
};

}  // namespace rayscope
