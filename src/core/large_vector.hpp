#pragma once

#include <memory>
#include <vector>

namespace rayscope {

template <class T>
struct UninitializedAllocator : std::allocator<T> {
    using std::allocator<T>::allocator;

    template <class Other>
    struct rebind {  // NOLINT(readability-identifier-naming)
        using other = UninitializedAllocator<Other>;
    };

    template <class Item>
    void construct(Item* place) {
        new (place) Item;
    }
};

/// `resize` leaves plain records unset, so the threads that fill them also share the cost of touching fresh memory.
template <class T>
using LargeVector = std::vector<T, UninitializedAllocator<T>>;

}  // namespace rayscope
