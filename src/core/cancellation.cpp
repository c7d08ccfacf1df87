#include "core/cancellation.hpp"

#include <utility>

namespace rayscope {
namespace {

thread_local const std::atomic<bool>* current_flag = nullptr;

}  // namespace

CancellationScope::CancellationScope(const std::atomic<bool>* flag) : outer_(std::exchange(current_flag, flag)) {}

CancellationScope::~CancellationScope() {
    current_flag = outer_;
}

const std::atomic<bool>* CancellationScope::current() {
    return current_flag;
}

void stop_if_cancelled() {
    if (current_flag && *current_flag) throw Cancelled();
}

}  // namespace rayscope
