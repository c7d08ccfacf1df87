#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

/// Counts the process's OpenCL objects, by following each one's references.
namespace rayscope {

enum class ObjectType { context, queue, program, kernel, memory, event };

struct ObjectCount {
    std::string_view type;
    uint64_t created = 0;  ///< since the process began
    uint64_t alive = 0;
};

/// In the order of ObjectType.
std::vector<ObjectCount> object_counts();

/// Of the buffers that are alive.
uint64_t buffer_bytes();

void note_created(ObjectType type, const void* handle);
void note_size(const void* buffer, uint64_t bytes);

/// `change` is 1 for a retain, and -1 for a release.
void note_references(const void* handle, int change);

}  // namespace rayscope
