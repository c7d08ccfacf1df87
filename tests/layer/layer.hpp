#pragma once

// An OpenCL layer, which the loader puts between a program and its driver if OPENCL_LAYERS names it.
//
// LAYER_COUNTS=FILE                   at exit, writes "function calls" on a line for each function that was called
// LAYER_FAIL='PATTERN STATUS FROM TO' fails the calls FROM to TO, counted from 1, among those of all functions whose
//                                     names match, as in the shell. Without TO, it fails the rest.
// LAYER_CLOCK=FACTOR                  multiplies the times of events
// LAYER_MEMORY=MIB                    the device's memory
// LAYER_VERSION=1.2                   of the platform, the device and its language
// LAYER_GPU=rx580|mesa|intel          imitates that GPU's versions, extensions and limits, and enforces them
// LAYER_EMPTY_PLATFORM=NAME           lists such a platform first, with no devices
// LAYER_SERIAL=1                      lets one call run at a time
// LAYER_HOLD='PATTERN FILE'           while that exists, calls of those functions wait, and each says "holding a call"
// LAYER_NO_BINARIES=1                 gives each program an empty binary
// LAYER_GL=same|other                 lists cl_khr_gl_sharing, as if OpenGL ran on the same GPU or another

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <cstring>
#include <string>

namespace layer {

/// The dispatch table that the program calls. Each of the features above wraps some of its entries.
extern cl_icd_dispatch hooked;

/// Sends the entry's calls to `wrapper(next, arguments...)`, where `next` is the function that had them before.
template <auto Entry, class Wrapper>
void wrap(const Wrapper& wrapper) {
    // The wrapper is never destroyed, because OpenCL objects with static lifetime are released after main.
    static const auto* const kept = new Wrapper(wrapper);
    static const auto next = hooked.*Entry;
    hooked.*Entry = [](auto... arguments) { return (*kept)(next, arguments...); };
}

/// Answers as the clGet...Info functions do.
inline cl_int answer(const void* bytes, size_t size, size_t capacity, void* value, size_t* written) {
    if (value && capacity < size) return CL_INVALID_VALUE;
    if (value) std::memcpy(value, bytes, size);
    if (written) *written = size;
    return CL_SUCCESS;
}

inline cl_int answer(const std::string& text, size_t capacity, void* value, size_t* written) {
    return answer(text.c_str(), text.size() + 1, capacity, value, written);
}

void count_calls(const char* file);
void fail_calls(const char* plan);
void hold_calls(const char* plan);
void serialise_calls(const char*);
void scale_clock(const char* factor);
void limit_memory(const char* mib);
void claim_version(const char* version);
void imitate_gpu(const char* name);
void add_empty_platform(const char* name);
void withhold_binaries(const char*);
void share_with_gl(const char* gpu);

}  // namespace layer
