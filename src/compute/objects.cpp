#include "compute/objects.hpp"

#include <mutex>
#include <unordered_map>

namespace rayscope {
namespace {

struct LiveObject {
    ObjectType type;
    int references = 1;
    uint64_t bytes = 0;
};

struct Census {
    std::mutex mutex;
    std::unordered_map<const void*, LiveObject> objects;
    std::vector<ObjectCount> counts{{"context"}, {"queue"}, {"program"}, {"kernel"}, {"memory"}, {"event"}};
    uint64_t bytes = 0;

    ObjectCount& count_of(ObjectType type) { return counts[static_cast<size_t>(type)]; }
};

Census& census() {
    // Never destroyed: OpenCL objects with static lifetime are still released after main.
    static auto* const instance = new Census;
    return *instance;
}

}  // namespace

std::vector<ObjectCount> object_counts() {
    const std::scoped_lock lock(census().mutex);
    return census().counts;
}

uint64_t buffer_bytes() {
    const std::scoped_lock lock(census().mutex);
    return census().bytes;
}

void note_created(ObjectType type, const void* handle) {
    if (!handle) return;
    const std::scoped_lock lock(census().mutex);
    census().objects.insert_or_assign(handle, LiveObject{type});
    ++census().count_of(type).created;
    ++census().count_of(type).alive;
}

void note_size(const void* buffer, uint64_t bytes) {
    const std::scoped_lock lock(census().mutex);
    census().objects.at(buffer).bytes = bytes;
    census().bytes += bytes;
}

void note_references(const void* handle, int change) {
    const std::scoped_lock lock(census().mutex);
    const auto found = census().objects.find(handle);
    if (found == census().objects.end()) return;
    found->second.references += change;
    if (found->second.references > 0) return;
    --census().count_of(found->second.type).alive;
    census().bytes -= found->second.bytes;
    census().objects.erase(found);
}

}  // namespace rayscope
