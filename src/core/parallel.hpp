#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <vector>

/// These functions spread work over all cores. An exception that any task throws reaches the caller.
namespace rayscope {

void parallel_for(size_t count, const std::function<void(size_t index)>& task);

/// Calls `task` for ranges of at most `chunk` indices. Use it when one item is too little work to be a task of its own.
void parallel_chunks(size_t count, size_t chunk, const std::function<void(size_t begin, size_t end)>& task);

/// Like parallel_for, but if several tasks throw, the caller gets the exception of the one with the lowest index.
void parallel_for_first_error(size_t count, const std::function<void(size_t index)>& task);

void parallel_invoke(const std::function<void()>& first, const std::function<void()>& second);

/// For a task that mostly waits, as for a driver. The future's destructor waits for it.
std::future<void> on_own_thread(std::function<void()> task);

template <class T>
struct UninitializedAllocator : std::allocator<T> {
    using std::allocator<T>::allocator;

    template <class Other>
    struct rebind {  // NOLINT(readability-identifier-naming)
        using other = UninitializedAllocator<Other>;
    };

    template <class Item>
    void construct(Item* address) {
        new (address) Item;
    }
};

/// A vector whose `resize` leaves plain records uninitialised. The first write to fresh memory is slow, and this way
/// the threads that fill the vector share that cost.
template <class T>
using LargeVector = std::vector<T, UninitializedAllocator<T>>;

}  // namespace rayscope
