#include "render/list_kernels.hpp"

namespace rayscope {

size_t ListKernels::max_groups() const {
    return size_t{8} * std::max(library_.context().device().compute_units, 1u);
}

void ListKernels::launch(KernelName name, size_t elements, Arguments arguments, Arguments more) {
    auto found = kernels_.find(name.function);
    if (found == kernels_.end()) found = kernels_.emplace(name.function, library_.make(name, general_variant())).first;
    Kernel& kernel = found->second;
    try {
        for (const Arguments& list : {arguments, more}) {
            for (const KernelArgument& argument : list) {
                if (std::ranges::count(kernel.parameters(), argument.name, &KernelParameter::name))
                    kernel.set(argument);
            }
        }
        kernel.check_arguments();
    } catch (const Error& error) {
        library_.rethrow(error);
    }
    const size_t items = list_group_items(library_.context().device());
    queue_.launch(stage_, kernel, std::min(elements, max_groups() * items), items);
}

}  // namespace rayscope
