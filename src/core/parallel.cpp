#include "core/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include "core/math.hpp"

namespace rayscope {

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
    if (count == 1) return task(0);
    tbb::parallel_for(size_t{0}, count, task);
}

void parallel_chunks(size_t count, size_t chunk, const std::function<void(size_t, size_t)>& task) {
    parallel_for(divide_up(count, chunk), [&](size_t i) { task(i * chunk, std::min(count, (i + 1) * chunk)); });
}

void parallel_invoke(const std::function<void()>& first, const std::function<void()>& second) {
    tbb::parallel_invoke(first, second);
}

}  // namespace rayscope
