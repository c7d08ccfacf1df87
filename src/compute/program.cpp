#include "compute/program.hpp"

#include <iomanip>
#include <mutex>
#include <set>
#include <sstream>

#include "compute/opencl.hpp"
#include "compute/pocl_cache.hpp"
#include "core/cancellation.hpp"
#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "core/system.hpp"

namespace rayscope {
namespace {

void append_file(const TextFiles& files, const std::string& name, const std::map<std::string, int>& macros,
                 std::set<std::string>& seen, std::string& text) {
    if (!seen.insert(name).second) return;
    const auto file = files.find(name);
    if (file == files.end()) throw Error("the kernel file {} is missing", name);

    constexpr std::string_view include = "#include \"";
    std::istringstream lines(file->second);
    text += fmt::format("#line 1 \"{}\"\n", name);
    int number = 1;
    bool is_switched_off = false;
    for (std::string line; std::getline(lines, line); ++number) {
        const auto condition = line.starts_with("#if ") ? macros.find(line.substr(4)) : macros.end();
        if (std::exchange(is_switched_off, condition != macros.end() && condition->second == 0) &&
            line.starts_with(include)) {
            text += "\n";
        } else if (line.starts_with(include)) {
            append_file(files, line.substr(include.size(), line.find('"', include.size()) - include.size()), macros,
                        seen, text);
            text += fmt::format("#line {} \"{}\"\n", number + 1, name);
        } else {
            text += line.starts_with("#pragma once") ? "\n" : line + "\n";
        }
    }
}

/// NVIDIA's compiler ignores #line, and gives line numbers in the expanded `text`. This puts the files and their own
/// line numbers back into its log.
std::string with_file_names(const std::string& log, const std::string& text) {
    std::vector<std::string> locations(1);
    std::istringstream lines(text);
    std::string file;
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
        locations.push_back(fmt::format("{}:{}", file, number++));
        if (line.starts_with("#line ")) std::istringstream(line.substr(6)) >> number >> std::quoted(file);
    }
    constexpr std::string_view anonymous = "<kernel>:";
    std::string named;
    lines = std::istringstream(log);
    for (std::string line; std::getline(lines, line); named += line + "\n") {
        if (!line.starts_with(anonymous)) continue;
        char* end = nullptr;
        if (const size_t at = std::strtoul(line.c_str() + anonymous.size(), &end, 10); at < locations.size())
            line = locations[at] + end;
    }
    return named;
}

/// When memory runs out, std::bad_alloc can pass from a driver's compiler through its C code, which then never releases
/// its locks. Any later call would hang, so the exception must end the program.
cl_int build(const cl::Program& program, cl_device_id device, const std::string& options) noexcept {
    return clBuildProgram(program(), 1, &device, options.c_str(), nullptr, nullptr);
}

std::optional<std::filesystem::path> folder_in_pocl_cache(const Context& context, const std::string& binary) {
    return context.device().is_pocl() ? pocl::program_folder(binary) : std::nullopt;
}

std::optional<cl::Program> load(const Context& context, const std::string& binary, const std::string& options) {
    if (const auto folder = folder_in_pocl_cache(context, binary)) pocl::remove_damaged_files(*folder);
    const std::vector devices{cl::Device(context.device().id)};
    cl_int status = CL_SUCCESS;
    cl::Program program(context.handle(), devices, {{binary.begin(), binary.end()}}, nullptr, &status);
    if (status != CL_SUCCESS || build(program, context.device().id, options) != CL_SUCCESS) return std::nullopt;
    return program;
}

cl::Program compile(const Context& context, const ProgramSource& source) {
    const bool is_pocl = context.device().is_pocl();
    static std::once_flag cache_is_checked;
    if (is_pocl) std::call_once(cache_is_checked, [] { pocl::remove_damaged_programs(pocl::cache_folder()); });

    const cl::Device device(context.device().id);
    const std::string action = fmt::format("build the kernels of {}", source.name);
    cl_int status = CL_SUCCESS;
    cl::Program program(context.handle(), source.text, false, &status);
    check(status, action);
    status = build(program, device(), source.options + " -cl-kernel-arg-info");
    if (const auto cause = status != CL_SUCCESS && is_pocl ? pocl::why_cache_is_unwritable() : std::nullopt) {
        throw Error("cannot {}: {}", action, *cause);
    }
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        throw Error("cannot {} for {}:\n{}", action, context.device().name,
                    with_file_names(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device), source.text));
    }
    check(status, action);
    return program;
}

std::vector<KernelParameter> parameters_of(const cl::Kernel& kernel) {
    constexpr std::string_view action = "ask for a kernel's parameters";
    cl_uint count = 0;
    check(kernel.getInfo(CL_KERNEL_NUM_ARGS, &count), action);
    std::vector<KernelParameter> parameters(count);
    for (cl_uint i = 0; i < count; ++i) {
        cl_kernel_arg_address_qualifier space = 0;
        cl_kernel_arg_type_qualifier qualifiers = 0;
        check(kernel.getArgInfo(i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, &space), action);
        check(kernel.getArgInfo(i, CL_KERNEL_ARG_TYPE_QUALIFIER, &qualifiers), action);
        check(kernel.getArgInfo(i, CL_KERNEL_ARG_NAME, &parameters[i].name), action);
        check(kernel.getArgInfo(i, CL_KERNEL_ARG_TYPE_NAME, &parameters[i].type), action);
        parameters[i].is_memory = space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
        parameters[i].is_local = space == CL_KERNEL_ARG_ADDRESS_LOCAL;
        parameters[i].is_const =
            space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
        // PoCL renames the built-in functions with macros, which also rename a parameter such as `step`.
        if (constexpr std::string_view prefix = "_cl_"; parameters[i].name.starts_with(prefix)) {
            parameters[i].name.erase(0, prefix.size());
        }
    }
    return parameters;
}

Program::Description describe(const cl::Program& program, const Context& context, const ProgramSource& source) {
    Program::Description description;
    std::string list;
    check(program.getInfo(CL_PROGRAM_KERNEL_NAMES, &list), "ask for a program's kernels");
    std::istringstream names(list);
    for (std::string name; std::getline(names, name, ';');) {
        description.kernels[name] = parameters_of(cl::Kernel(program, name.c_str()));
    }
    // Drivers also write remarks about every program to the log. Only the diagnostics of the source are kept.
    std::istringstream log(
        with_file_names(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(cl::Device(context.device().id)), source.text));
    for (std::string line; std::getline(log, line);) {
        if (line.find("warning: ") != line.npos) description.warnings += line + "\n";
    }
    return description;
}

/// An entry of the cache is the description as text, a zero byte, and the binary.
std::string make_cache_entry(const Program::Description& description, const std::string& binary) {
    std::ostringstream entry;
    entry << std::quoted(description.warnings);
    for (const auto& [kernel, parameters] : description.kernels) {
        entry << '\n' << kernel << ' ' << parameters.size();
        for (const auto& [name, type, is_memory, is_local, is_const] : parameters) {
            entry << ' ' << name << ' ' << std::quoted(type) << ' ' << is_memory << ' ' << is_local << ' ' << is_const;
        }
    }
    return entry.str() + '\0' + binary;
}

std::pair<Program::Description, std::string> parse_cache_entry(const std::string& entry) {
    const size_t end = entry.find('\0');
    std::istringstream text(entry.substr(0, end));
    Program::Description description;
    text >> std::quoted(description.warnings);
    std::string kernel;
    for (size_t count = 0; text >> kernel >> count;) {
        description.kernels[kernel].resize(count);
        for (auto& [name, type, is_memory, is_local, is_const] : description.kernels[kernel]) {
            text >> name >> std::quoted(type) >> is_memory >> is_local >> is_const;
        }
    }
    return {description, entry.substr(end + 1)};
}

/// Drivers check only an argument's size, and not all of them do. Drivers also differ in how they spell the names of
/// records, so only scalars are compared by name.
bool fits(const KernelArgument& argument, const KernelParameter& parameter) {
    if (argument.memory || parameter.is_memory)
        return argument.memory && argument.memory->object && parameter.is_memory;
    const std::string& type = parameter.type;
    const bool is_scalar = type == "float" || type == "int" || type == "uint" || type == "ulong";
    return argument.scalar_type == (is_scalar ? std::string_view(type) : "");
}

std::string describe_type(const KernelArgument& argument) {
    if (argument.memory) return argument.memory->object ? "a buffer" : "a buffer that does not exist";
    return argument.scalar_type.empty() ? "a record" : fmt::format("a value of the type {}", argument.scalar_type);
}

}  // namespace

std::string expand_includes(const TextFiles& files, const std::string& entry,
                            const std::map<std::string, int>& macros) {
    std::set<std::string> seen;
    std::string text;
    append_file(files, entry, macros, seen, text);
    return text;
}

std::string ProgramSource::cache_key(const Device& device) const {
    // The first word tells these entries from those of earlier versions, which share the cache's folder.
    return fmt::format("parameters\n{}\n{}\n{}\n{}\n{}\n{}", device.platform, device.name, device.version,
                       device.driver, options, text);
}

Program::Program(const Context& context, const ProgramSource& source, const DiskCache& cache) : name_(source.name) {
    const double start_ms = now_ms();
    const std::string key = source.cache_key(context.device());
    std::optional<cl::Program> program;
    std::string binary;
    if (const auto entry = cache.find(key)) {
        std::tie(description_, binary) = parse_cache_entry(*entry);
        program = load(context, binary, source.options);
    }
    came_from_cache_ = program.has_value();
    if (!program) {
        const CompileClock::Compiling compiling(*context.compile_clock());
        // PoCL compiles one program at a time anyway. Waiting here instead lets a build that is cancelled give up.
        static std::mutex pocl_compiler;
        const auto turn = context.device().is_pocl() ? std::unique_lock(pocl_compiler) : std::unique_lock<std::mutex>();
        stop_if_cancelled();
        program = compile(context, source);
        description_ = describe(*program, context, source);
        const auto binaries = program->getInfo<CL_PROGRAM_BINARIES>();
        binary = binaries.size() == 1 ? std::string(binaries[0].begin(), binaries[0].end()) : "";
        if (!binary.empty()) cache.store(key, make_cache_entry(description_, binary));
    }
    fingerprint_ = digest(binary.empty() ? key : binary);
    // PoCL adds to the folder whenever it launches a kernel in a new way, so the checksums are completed at the end.
    const auto folder = folder_in_pocl_cache(context, binary);
    if (folder) pocl::record_checksums(*folder);
    program_ = {new cl::Program(std::move(*program)), [folder](const cl::Program* released) {
                    delete released;
                    if (folder) pocl::record_checksums(*folder);
                }};
    context.compile_clock()->add(start_ms, now_ms());
}

std::shared_ptr<const Program> SharedPrograms::obtain(const Context& context, const ProgramSource& source,
                                                      const DiskCache& cache) {
    const std::string key = digest(source.cache_key(context.device()));
    std::unique_lock all_slots(mutex_);
    Slot& slot = slots_[key];
    all_slots.unlock();
    const std::scoped_lock lock(slot.mutex);
    std::shared_ptr<const Program> program = slot.program.lock();
    if (!program) slot.program = program = std::make_shared<const Program>(context, source, cache);
    if (keeps_all_) slot.kept = program;
    return program;
}

const std::vector<KernelParameter>& Program::parameters_of(const std::string& kernel) const {
    const auto found = description_.kernels.find(kernel);
    if (found == description_.kernels.end()) throw Error("{} has no kernel called {}", name_, kernel);
    return found->second;
}

Kernel::Kernel(const Program& program, std::string name)
    : name_(std::move(name)),
      fingerprint_(program.fingerprint()),
      parameters_(program.parameters_of(name_)),
      bindings_(parameters_.size()) {
    cl_int status = CL_SUCCESS;
    kernel_ = std::make_shared<cl::Kernel>(program.handle(), name_.c_str(), &status);
    check(status, "create the kernel " + name_);
    // A program has one device, so the query needs none.
    check(kernel_->getWorkGroupInfo(cl::Device(), CL_KERNEL_WORK_GROUP_SIZE, &max_group_items_),
          "ask for the largest work-group of the kernel " + name_);
}

KernelMemory Kernel::memory(const Device& device) const {
    const cl::Device on(device.id);
    const std::string action = "ask for the memory of the kernel " + name_;
    cl_ulong private_bytes = 0, local_bytes = 0;
    check(kernel_->getWorkGroupInfo(on, CL_KERNEL_PRIVATE_MEM_SIZE, &private_bytes), action);
    check(kernel_->getWorkGroupInfo(on, CL_KERNEL_LOCAL_MEM_SIZE, &local_bytes), action);
    return {name_, private_bytes, local_bytes};
}

std::array<size_t, 3> Kernel::required_group() const {
    std::array<size_t, 3> sides{};
    check(kernel_->getWorkGroupInfo(cl::Device(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE, &sides),
          "ask for the required work-group of the kernel " + name_);
    return sides;
}

void Kernel::set(const KernelArgument& argument) {
    const auto parameter = std::ranges::find(parameters_, argument.name, &KernelParameter::name);
    if (parameter == parameters_.end()) {
        std::string names;
        for (const KernelParameter& each : parameters_) names += (names.empty() ? "" : ", ") + each.name;
        throw Error("the kernel {} has no parameter called {}; its parameters are {}", name_, argument.name, names);
    }
    if (!fits(argument, *parameter)) {
        throw Error("the parameter {} of the kernel {} has the type {}, but it was given {}", parameter->name, name_,
                    parameter->type, describe_type(argument));
    }
    const size_t index = parameter - parameters_.begin();
    argument.memory ? set_at(index, *argument.memory) : set_at(index, argument.bytes);
}

void Kernel::set_at(size_t index, const Memory& memory) {
    bind(index, {reinterpret_cast<const char*>(&(*memory.object)()), sizeof(void*)}, memory.object);
}

void Kernel::set_at(size_t index, std::string_view value) {
    bind(index, value);
}

void Kernel::set_local_at(size_t index, size_t bytes) {
    bind(index, std::to_string(bytes), nullptr, bytes);
}

void Kernel::bind(size_t index, std::string_view bytes, const std::shared_ptr<const cl::Memory>& memory,
                  size_t local_bytes) {
    Binding& binding = bindings_[index];
    if (binding.bytes == bytes && binding.memory.lock() == memory) return;
    const cl_int status = local_bytes > 0 ? clSetKernelArg((*kernel_)(), index, local_bytes, nullptr)
                                          : clSetKernelArg((*kernel_)(), index, bytes.size(), bytes.data());
    if (status != CL_SUCCESS)
        check(status, fmt::format("set the parameter {} of the kernel {}", parameters_[index].name, name_));
    binding.bytes = bytes;
    binding.memory = memory;
}

Kernel& Kernel::with(std::initializer_list<KernelArgument> arguments) {
    for (const KernelArgument& argument : arguments) set(argument);
    return *this;
}

void Kernel::forget_arguments() {
    std::ranges::fill(bindings_, Binding());
}

void Kernel::check_arguments() const {
    for (size_t i = 0; i < bindings_.size(); ++i) {
        if (bindings_[i].bytes.empty()) {
            throw Error("the parameter {} of the kernel {} was given no argument", parameters_[i].name, name_);
        }
    }
}

}  // namespace rayscope
