#pragma once

#include <cstddef>
#include <functional>

/// Work spread over all cores. An exception from any task reaches the caller.
namespace rayscope {

void parallel_for(size_t count, const std::function<void(size_t index)>& task);

/// For items too small to be tasks: each call gets at most `chunk` of them.
void parallel_chunks(size_t count, size_t chunk, const std::function<void(size_t begin, size_t end)>& task);

void parallel_invoke(const std::function<void()>& first, const std::function<void()>& second);

}  // namespace rayscope
