#include "compare/signature.hpp"

#include <fmt/format.h>

#include "core/error.hpp"

namespace rayscope::compare {
namespace {

/// Only the device's compiler knows the size of a struct or of a typedef.
size_t size_on_device(const Context& context, ProgramSource source, const std::string& type) {
    source.text += fmt::format(
        "\n__kernel void rayscope_size(__global uint* rayscope_bytes) {{ *rayscope_bytes = sizeof({}); }}\n", type);
    Kernel kernel(Program(context, source, DiskCache()), "rayscope_size");
    const Memory result = context.create_buffer("the size of a type", sizeof(uint32_t));
    uint32_t bytes = 0;
    Queue queue(context);
    kernel.set_at(0, result);
    queue.launch("size", kernel, 1, 1);
    queue.read("size", result, std::as_writable_bytes(std::span(&bytes, 1)));
    queue.finish();
    return bytes;
}

std::string describe(const KernelParameter& parameter) {
    return fmt::format("{}{} {}", parameter.is_local ? "__local " : "", parameter.type, parameter.name);
}

std::string describe(const Argument& argument, std::span<const Array> arrays) {
    if (argument.kind == Argument::Kind::local) return "local memory";
    if (argument.kind == Argument::Kind::value)
        return argument.value_type ? "a value of the type " + argument.value_type->name() : "a struct";
    const Array& array = arrays[argument.array];
    return fmt::format("the {} {} of {}", array.image_size ? "image" : "buffer", array.name, array.type.name());
}

/// A buffer of scalars may be read as vectors, or as structs.
bool fits(const Array& array, const KernelParameter& parameter) {
    if (array.image_size) return parameter.type.ends_with("image2d_t");
    if (!parameter.is_memory || !parameter.type.ends_with('*')) return false;
    const auto pointed_to = find_type(parameter.type.substr(0, parameter.type.size() - 1));
    return !pointed_to || pointed_to->scalar == array.type.scalar;
}

bool fits(const Argument& argument, const KernelParameter& parameter, std::span<const Array> arrays) {
    if (argument.kind == Argument::Kind::array) return fits(arrays[argument.array], parameter);
    if (argument.kind == Argument::Kind::local) return parameter.is_local;
    const auto type = find_type(parameter.type);
    return !parameter.is_memory && !parameter.is_local && (!type || type == argument.value_type);
}

}  // namespace

void check_signature(const Context& context, const Launch& launch, const Kernel& kernel,
                     std::span<const Array> arrays) {
    const std::span parameters = kernel.parameters();
    if (parameters.size() != launch.arguments.size()) {
        std::vector<std::string> all;
        for (const KernelParameter& parameter : parameters) all.push_back(describe(parameter));
        throw Error("the kernel {}({}) takes {} arguments, but it is given {}", kernel.name(), fmt::join(all, ", "),
                    parameters.size(), launch.arguments.size());
    }
    if (const auto required = kernel.required_group();
        required[0] > 0 && (required != launch.range.group || launch.range.groups == Range::Groups::any))
        throw Error("the kernel {} requires local = [{}]", kernel.name(),
                    fmt::join(std::span(required).first(launch.range.dimensions), ", "));
    size_t local_bytes = kernel.memory(context.device()).local_bytes;
    for (size_t i = 0; i < parameters.size(); ++i) {
        const KernelParameter& parameter = parameters[i];
        const Argument& argument = launch.arguments[i];
        const std::string place =
            fmt::format("argument {} of the kernel {} is `{}`", i + 1, kernel.name(), describe(parameter));
        if (parameter.type == "sampler_t")
            throw Error("{}, which cannot be given; declare the sampler in the kernel", place);
        if (!fits(argument, parameter, arrays))
            throw Error("{}, but it is given {}", place, describe(argument, arrays));
        local_bytes += argument.local_bytes;
        if (argument.kind != Argument::Kind::value || find_type(parameter.type)) continue;
        if (const size_t bytes = size_on_device(context, launch.source, parameter.type); bytes != argument.value.size())
            throw Error("{}, which has {} bytes, but it is given {}", place, bytes, argument.value.size());
    }
    if (local_bytes > context.device().local_memory) {
        throw Error("the kernel {} would use {} bytes of local memory, but {} has {}", kernel.name(), local_bytes,
                    context.device().name, context.device().local_memory);
    }
}

}  // namespace rayscope::compare
