#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "compute/context.hpp"
#include "compute/disk_cache.hpp"
#include "core/files.hpp"

namespace cl {
class Kernel;
class Program;
}  // namespace cl

namespace rayscope {

/// The file `entry` as one text: each `#include "path"` gives way to that file of `files`, the first time only.
std::string expand_includes(const TextFiles& files, const std::string& entry);

struct ProgramSource {
    std::string name;  ///< for messages
    std::string text;
    std::string options;

    /// All that the compiled program depends on.
    std::string cache_key(const Device& device) const;
};

class Program {
public:
    /// Loads the program from `cache`, or compiles and stores it. A failure's Error holds the compiler's log.
    Program(const Context& context, const ProgramSource& source, const DiskCache& cache);

    bool came_from_cache() const { return came_from_cache_; }
    const cl::Program& handle() const { return *program_; }

    /// Equal for programs that compiled to the same code.
    const std::string& fingerprint() const { return fingerprint_; }

private:
    std::shared_ptr<cl::Program> program_;
    bool came_from_cache_ = false;
    std::string fingerprint_;
};

struct KernelMemory {
    std::string name;
    uint64_t private_bytes = 0;  ///< a work-item
    uint64_t local_bytes = 0;    ///< a work-group
};

class Kernel {
public:
    Kernel(const Program& program, std::string name);
    Kernel(Kernel&&) = default;
    Kernel& operator=(Kernel&&) = default;

    /// Each is a Memory, a vector of them, or a plain record. One that has not changed costs no OpenCL call.
    template <class... Args>
    Kernel& with(const Args&... args) {
        return with_from(0, args...);
    }

    /// Leaves the arguments before `index` as they are.
    template <class... Args>
    Kernel& with_from(unsigned index, const Args&... args) {
        (set(index, args), ...);
        return *this;
    }

    /// The next `with` sets them all.
    void forget_arguments() { arguments_.clear(); }

    const cl::Kernel& handle() const { return *kernel_; }
    const std::string& fingerprint() const { return fingerprint_; }
    KernelMemory memory(const Device& device) const;

private:
    struct Argument {
        std::string bytes;
        std::weak_ptr<const cl::Memory> memory;  ///< tells a new buffer from a released one at the same address
    };

    void set(unsigned& index, const Memory& memory);
    void set(unsigned& index, const std::vector<Memory>& memories);
    template <class Record>
        requires std::is_trivially_copyable_v<Record>
    void set(unsigned& index, const Record& record) {
        set_bytes(index++, {reinterpret_cast<const char*>(&record), sizeof record}, {});
    }
    void set_bytes(unsigned index, std::string_view bytes, const std::shared_ptr<const cl::Memory>& memory);

    std::string name_, fingerprint_;
    std::shared_ptr<cl::Kernel> kernel_;
    std::vector<Argument> arguments_;
};

}  // namespace rayscope
