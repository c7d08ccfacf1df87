#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "compute/program.hpp"
#include "core/error.hpp"
#include "render/features.hpp"

namespace rayscope {

/// The kernel called `function` in the file kernels/entry/`file`.cl.
struct KernelName {
    std::string_view file;
    std::string_view function;

    bool operator==(const KernelName&) const = default;
};

struct KernelChoice {
    KernelName name;
    KernelVariant variant;
};

/// Builds each program and kernel once, for the features of one scene. Any thread may use it.
class KernelLibrary {
public:
    KernelLibrary(const Context& context, KernelSources sources, Defines features);

    /// Builds the kernel if that is still needed. Variants that differ only in macros which the kernel's file never
    /// mentions share one kernel.
    Kernel& get(KernelName name, const KernelVariant& variant = {});

    /// Like `get`, but returns a kernel that no other caller sets arguments on.
    Kernel make(KernelName name, const KernelVariant& variant);

    /// Builds the programs of these kernels in parallel.
    void build(std::span<const KernelChoice> kernels);
    void build(std::span<const KernelName> names, const KernelVariant& variant);

    /// Whether `get` would return without compiling.
    bool is_built(KernelName name, const KernelVariant& variant) { return entry_for(name.file, variant).is_built; }

    /// Whether the program is built or in the cache, so that it needs no compiler.
    bool is_compiled(const KernelChoice& kernel);

    /// Throws `error` again. If the sources are edited, it adds that they may not fit this version of the host's code.
    [[noreturn]] void rethrow(const Error& error) const;

    ProgramSource source_of(std::string_view file, const KernelVariant& variant = {}) const;

    const Context& context() const { return context_; }
    const KernelSources& sources() const { return sources_; }
    const Defines& features() const { return features_; }
    const DiskCache& cache() const { return cache_; }

private:
    struct Entry {
        std::mutex mutex;
        ProgramSource source;
        std::atomic<bool> is_built = false;
        std::shared_ptr<const Program> program;
        std::map<std::string, Kernel, std::less<>> kernels;
    };

    Entry& entry_for(std::string_view file, const KernelVariant& variant);
    void build_once(Entry& entry) const;

    Context context_;
    KernelSources sources_;
    Defines features_;
    DiskCache cache_;
    std::mutex mutex_;
    std::map<std::string, Entry> programs_;  ///< by their file and their options
    std::map<std::pair<std::string, KernelVariant>, Entry*> looked_up_;
};

}  // namespace rayscope
