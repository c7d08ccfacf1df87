#include "compute/api_calls.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "compute/timeline.hpp"

namespace rayscope {
namespace {

std::atomic<bool> traces_calls = true;

struct Ledger {
    std::mutex mutex;
    std::unordered_map<std::string_view, ApiFunction> functions;
};

Ledger& ledger() {
    // Never destroyed: OpenCL objects with static lifetime are still released after main.
    static auto* const instance = new Ledger;
    return *instance;
}

}  // namespace

void set_api_tracing(bool is_on) {
    traces_calls = is_on;
}

ApiCall::ApiCall(std::string_view name) : name_(name) {
    if (traces_calls) start_ms_ = now_ms();
}

ApiCall::~ApiCall() {
    if (!start_ms_) return;
    const double ms = now_ms() - *start_ms_;
    add_to_timeline(name_, *start_ms_, ms);
    const std::scoped_lock lock(ledger().mutex);
    ApiFunction& function = ledger().functions.try_emplace(name_, ApiFunction{name_, 0, 0, ms, ms}).first->second;
    ++function.calls;
    function.total_ms += ms;
    function.min_ms = std::min(function.min_ms, ms);
    function.max_ms = std::max(function.max_ms, ms);
}

std::vector<ApiFunction> api_summary() {
    const std::scoped_lock lock(ledger().mutex);
    std::vector<ApiFunction> summary;
    summary.reserve(ledger().functions.size());
    for (const auto& entry : ledger().functions) summary.push_back(entry.second);
    std::ranges::sort(summary, std::greater(), &ApiFunction::total_ms);
    return summary;
}

void reset_api_summary() {
    const std::scoped_lock lock(ledger().mutex);
    ledger().functions.clear();
}

double total_ms(const std::vector<ApiFunction>& summary) {
    double total = 0;
    for (const ApiFunction& function : summary) total += function.total_ms;
    return total;
}

uint64_t objects_created(const std::vector<ApiFunction>& summary) {
    uint64_t count = 0;
    for (const ApiFunction& function : summary) {
        if (function.name.starts_with("clCreate")) count += function.calls;
    }
    return count;
}

}  // namespace rayscope
