#pragma once

#include <array>
#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <span>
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

/// Returns the file `entry` as one text. The first `#include "path"` of each file is replaced by that file of `files`.
/// One that directly follows `#if MACRO` is left out if `macros` has the value 0 for that.
std::string expand_includes(const TextFiles& files, const std::string& entry,
                            const std::map<std::string, int>& macros = {});

struct ProgramSource {
    std::string name;  ///< for messages
    std::string text;
    std::string options;

    /// Everything that the compiled program depends on.
    std::string cache_key(const Device& device) const;

    bool operator==(const ProgramSource&) const = default;
};

/// A parameter of a kernel, as the compiler saw it.
struct KernelParameter {
    std::string name;
    std::string type;        ///< such as "uint" or "float4*"
    bool is_memory = false;  ///< a buffer or an image
    bool is_local = false;   ///< a pointer to local memory
    bool is_const = false;   ///< the kernel cannot write to the buffer
};

class Program {
public:
    /// Loads the program from `cache`, or compiles it and stores it there. If it does not compile, the Error holds the
    /// compiler's log.
    Program(const Context& context, const ProgramSource& source, const DiskCache& cache);

    bool came_from_cache() const { return came_from_cache_; }
    const cl::Program& handle() const { return *program_; }

    /// The compiler's warnings, one on each line. A program from the cache has those of its compilation.
    const std::string& warnings() const { return description_.warnings; }

    /// Throws an Error if the program has no such kernel.
    const std::vector<KernelParameter>& parameters_of(const std::string& kernel) const;

    /// Two programs have the same fingerprint if they compiled to the same code.
    const std::string& fingerprint() const { return fingerprint_; }

    /// What a driver tells only about a program that it compiled from source. The cache keeps it beside the binary.
    struct Description {
        std::map<std::string, std::vector<KernelParameter>> kernels;
        std::string warnings;
    };

private:
    std::string name_;
    std::shared_ptr<cl::Program> program_;
    Description description_;
    bool came_from_cache_ = false;
    std::string fingerprint_;
};

/// Lets all the users of a context share their programs, so that none is compiled or loaded twice. A program lasts as
/// long as one of them holds it.
class SharedPrograms {
public:
    /// Any thread may call this. If another is making the same program, it waits for that one.
    std::shared_ptr<const Program> obtain(const Context& context, const ProgramSource& source, const DiskCache& cache);

    /// Makes the programs last as long as the context, for a caller that renders one scene after another.
    void keep_all() { keeps_all_ = true; }

private:
    struct Slot {
        std::mutex mutex;
        std::weak_ptr<const Program> program;
        std::shared_ptr<const Program> kept;
    };

    std::atomic<bool> keeps_all_ = false;
    std::mutex mutex_;
    std::map<std::string, Slot> slots_;
};

/// A buffer, an image or a plain value for the kernel's parameter called `name`. It refers to the value without copying
/// it, so it is meant to be made in the call that takes it.
struct KernelArgument {
    KernelArgument(std::string_view parameter, const Memory& value) : name(parameter), memory(&value) {}

    template <class Value>
        requires std::is_trivially_copyable_v<Value> && (!std::is_same_v<Value, bool>)
    KernelArgument(std::string_view parameter, const Value& value)
        : name(parameter),
          bytes(reinterpret_cast<const char*>(&value), sizeof value),
          scalar_type(std::is_same_v<Value, float>      ? "float"
                      : std::is_same_v<Value, double>   ? "double"
                      : std::is_same_v<Value, int32_t>  ? "int"
                      : std::is_same_v<Value, uint32_t> ? "uint"
                      : std::is_same_v<Value, uint64_t> ? "ulong"
                                                        : "") {}

    std::string_view name;
    const Memory* memory = nullptr;
    std::string_view bytes;
    std::string_view scalar_type;  ///< in OpenCL C; empty for a record or a vector
};

/// The memory that a kernel needs besides its buffers.
struct KernelMemory {
    std::string name;
    uint64_t private_bytes = 0;  ///< for each work-item
    uint64_t local_bytes = 0;    ///< for each work-group
};

/// A kernel whose arguments are set by name. A wrong argument throws an Error that names the kernel and the parameter.
class Kernel {
public:
    Kernel(const Program& program, std::string name);
    Kernel(Kernel&&) = default;
    Kernel& operator=(Kernel&&) = default;

    /// An argument that has not changed since the last call costs no OpenCL call.
    void set(const KernelArgument& argument);
    Kernel& with(std::initializer_list<KernelArgument> arguments);

    /// These take a parameter by its index, and leave it to the caller to check the type.
    void set_at(size_t index, const Memory& memory);
    void set_at(size_t index, std::string_view value);
    void set_local_at(size_t index, size_t bytes);

    /// After this, every argument is sent to the driver again, even if it has not changed.
    void forget_arguments();

    /// Throws unless every parameter has been given an argument.
    void check_arguments() const;

    const std::string& name() const { return name_; }
    std::span<const KernelParameter> parameters() const { return parameters_; }
    const cl::Kernel& handle() const { return *kernel_; }
    const std::string& fingerprint() const { return fingerprint_; }
    KernelMemory memory(const Device& device) const;

    /// A kernel that needs many registers may allow smaller work-groups than its device does.
    size_t max_group_items() const { return max_group_items_; }

    /// That of the attribute reqd_work_group_size, or zeros.
    std::array<size_t, 3> required_group() const;

private:
    /// What the driver was last given for one parameter.
    struct Binding {
        std::string bytes;
        std::weak_ptr<const cl::Memory> memory;  ///< tells a new buffer from a released one at the same address
    };

    void bind(size_t index, std::string_view bytes, const std::shared_ptr<const cl::Memory>& memory = nullptr,
              size_t local_bytes = 0);

    std::string name_, fingerprint_;
    size_t max_group_items_ = 0;
    std::vector<KernelParameter> parameters_;
    std::vector<Binding> bindings_;
    std::shared_ptr<cl::Kernel> kernel_;
};

}  // namespace rayscope
