#include "compute/program.hpp"

#include <iomanip>
#include <set>
#include <sstream>

#include "compute/opencl.hpp"
#include "core/error.hpp"

namespace rayscope {
namespace {

void append_file(const TextFiles& files, const std::string& name, std::set<std::string>& seen, std::string& text) {
    if (!seen.insert(name).second) return;
    const auto file = files.find(name);
    if (file == files.end()) throw Error("the kernel file {} is missing", name);

    constexpr std::string_view include = "#include \"";
    std::istringstream lines(file->second);
    text += fmt::format("#line 1 \"{}\"\n", name);
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        if (line.starts_with(include)) {
            append_file(files, line.substr(include.size(), line.find('"', include.size()) - include.size()), seen,
                        text);
            text += fmt::format("#line {} \"{}\"\n", number + 1, name);
        } else {
            text += line.starts_with("#pragma once") ? "\n" : line + "\n";
        }
    }
}

/// NVIDIA's compiler ignores #line, and counts the lines of the expanded `text`.
std::string with_file_names(const std::string& log, const std::string& text) {
    std::vector<std::string> places(1);
    std::istringstream lines(text);
    std::string file;
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
        places.push_back(fmt::format("{}:{}", file, number++));
        if (line.starts_with("#line ")) std::istringstream(line.substr(6)) >> number >> std::quoted(file);
    }
    constexpr std::string_view anonymous = "<kernel>:";
    std::string named;
    lines = std::istringstream(log);
    for (std::string line; std::getline(lines, line); named += line + "\n") {
        if (!line.starts_with(anonymous)) continue;
        char* end = nullptr;
        if (const size_t at = std::strtoul(line.c_str() + anonymous.size(), &end, 10); at < places.size())
            line = places[at] + end;
    }
    return named;
}

std::optional<cl::Program> load(const Context& context, const std::string& binary, const std::string& options) {
    const std::vector devices{cl::Device(context.device().id)};
    cl_int status = CL_SUCCESS;
    cl::Program program(context.handle(), devices, {{binary.begin(), binary.end()}}, nullptr, &status);
    if (status != CL_SUCCESS || program.build(devices, options.c_str()) != CL_SUCCESS) return std::nullopt;
    return program;
}

cl::Program compile(const Context& context, const ProgramSource& source) {
    const cl::Device device(context.device().id);
    const std::string action = fmt::format("build the kernels of {}", source.name);
    cl_int status = CL_SUCCESS;
    cl::Program program(context.handle(), source.text, false, &status);
    check(status, action);
    status = program.build(device, source.options.c_str());
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        throw Error("cannot {} for {}:\n{}", action, context.device().name,
                    with_file_names(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device), source.text));
    }
    check(status, action);
    return program;
}

}  // namespace

std::string expand_includes(const TextFiles& files, const std::string& entry) {
    std::set<std::string> seen;
    std::string text;
    append_file(files, entry, seen, text);
    return text;
}

std::string ProgramSource::cache_key(const Device& device) const {
    return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", device.platform, device.name, device.version, device.driver, options,
                       text);
}

Program::Program(const Context& context, const ProgramSource& source, const DiskCache& cache) {
    const std::string key = source.cache_key(context.device());
    std::optional<cl::Program> program;
    std::string binary = cache.find(key).value_or("");
    if (!binary.empty()) program = load(context, binary, source.options);
    came_from_cache_ = program.has_value();
    if (!program) {
        program = compile(context, source);
        const auto binaries = program->getInfo<CL_PROGRAM_BINARIES>();
        binary = binaries.size() == 1 ? std::string(binaries[0].begin(), binaries[0].end()) : "";
        if (!binary.empty()) cache.store(key, binary);
    }
    fingerprint_ = digest(binary.empty() ? key : binary);
    program_ = std::make_shared<cl::Program>(std::move(*program));
}

Kernel::Kernel(const Program& program, std::string name) : name_(std::move(name)), fingerprint_(program.fingerprint()) {
    cl_int status = CL_SUCCESS;
    kernel_ = std::make_shared<cl::Kernel>(program.handle(), name_.c_str(), &status);
    check(status, "create the kernel " + name_);
}

KernelMemory Kernel::memory(const Device& device) const {
    const cl::Device on(device.id);
    return {name_, kernel_->getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(on),
            kernel_->getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(on)};
}

void Kernel::set(unsigned& index, const Memory& memory) {
    set_bytes(index++, {reinterpret_cast<const char*>(&(*memory.object)()), sizeof(void*)}, memory.object);
}

void Kernel::set(unsigned& index, const std::vector<Memory>& memories) {
    for (const Memory& memory : memories) set(index, memory);
}

void Kernel::set_bytes(unsigned index, std::string_view bytes, const std::shared_ptr<const cl::Memory>& memory) {
    if (index >= arguments_.size()) arguments_.resize(index + 1);
    Argument& argument = arguments_[index];
    if (argument.bytes == bytes && argument.memory.lock() == memory) return;
    if (const cl_int status = kernel_->setArg(index, bytes.size(), bytes.data()); status != CL_SUCCESS) {
        check(status, fmt::format("set argument {} of the kernel {}", index, name_));
    }
    argument = {std::string(bytes), memory};
}

}  // namespace rayscope
