#include "render/pass.hpp"

#include <bit>

namespace rayscope {
namespace {

/// Calls `visit` with each pass in the order of the list, and with a loop before its body.
template <class Visit>
void for_each_pass(const Passes& passes, const Visit& visit) {
    for (const Pass& pass : passes) {
        visit(pass);
        for_each_pass(pass.body, visit);
    }
}

void check_buffer_names(const Passes& passes) {
#define RESERVE(type, name, description) {#name, {#name, description}},
    std::map<std::string_view, PassBuffer> known{FOR_EACH_SCENE_ARRAY(RESERVE)};
#undef RESERVE
    for_each_pass(passes, [&](const Pass& pass) {
        for (const auto* list : {&pass.reads, &pass.writes}) {
            for (const PassBuffer& buffer : *list) {
                const PassBuffer& first = known.emplace(buffer.name, buffer).first->second;
                if (first == buffer) continue;
                throw Error("the pass \"{}\" has a buffer called {}, but that name is taken by {}", pass.name,
                            buffer.name, first.description);
            }
        }
    });
}

/// Follows the data of the buffers through a list of passes.
class OrderCheck {
public:
    void follow(const Passes& passes) {
        for (const Pass& pass : passes) {
            for (const PassBuffer& buffer : pass.reads) read(pass, buffer);
            for (const PassBuffer& buffer : pass.writes) {
                const bool modifies = std::ranges::count(pass.reads, buffer) > 0;
                written_[buffer.name] = {buffer.holds_paths(), modifies ? pass.name : ""};
            }
            follow(pass.body);
            if (pass.repeats_for_waves) end_wave();
        }
    }

private:
    struct Contents {
        bool holds_paths = false;
        std::string_view unread_modifier;  ///< the pass that last modified the buffer, until another reads it
    };

    void read(const Pass& pass, const PassBuffer& buffer) {
        const auto found = written_.find(buffer.name);
        if (found == written_.end()) {
            throw Error("the pass \"{}\" reads the buffer {}, but no pass before it{} writes that", pass.name,
                        buffer.name, buffer.holds_paths() ? " in the loop over waves" : "");
        }
        found->second.unread_modifier = "";
    }

    void end_wave() {
        for (const auto& [name, contents] : written_) {
            if (!contents.holds_paths || contents.unread_modifier.empty()) continue;
            throw Error("the pass \"{}\" modifies the buffer {}, but no pass after it reads that",
                        contents.unread_modifier, name);
        }
        std::erase_if(written_, [](const auto& entry) { return entry.second.holds_paths; });
    }

    std::map<std::string_view, Contents> written_;
};

}  // namespace

FrameState::FrameState(const Context& device_context, size_t frames_in_flight, std::shared_ptr<BufferPool> pool)
    : context(device_context),
      staging(context, queue, frames_in_flight),
      queue(context),
      wave_limit(context.device()),
      large_buffers_(pool ? std::move(pool) : std::make_shared<BufferPool>()) {}

size_t FrameState::element_count(Per per) const {
    const size_t layers = std::popcount(view.layer_mask()), views = view.view_count();
    switch (per) {
        case Per::frame:
            return 1;
        case Per::view:
            return views + 1;
        case Per::path:
            return wave_capacity(context.device());
        case Per::layer_path:
            return std::popcount(view.sampled_layer_mask()) * size_t{wave_capacity(context.device())};
        case Per::tile:
            return views * tiles_over(film.bounds).pixel_count() + tiles_across_sparse_wave;
        case Per::pixel:
            return views * Region{.size = view.size}.pixel_count();
        case Per::padded_pixel:
            return views * Region{.size = largest_padded_size(view)}.pixel_count();
        case Per::film_pixel:
            return views * film.bounds.pixel_count();
        case Per::layer_pixel:
            return views * layers * film.bounds.pixel_count();
    }
    return 0;
}

Memory& FrameState::slot_of(const PassBuffer& which) {
    return (which.per == Per::frame || which.per == Per::view ? small_buffers_ : *large_buffers_)[which.name];
}

const Memory& FrameState::buffer(const PassBuffer& which) {
    Memory& memory = slot_of(which);
    const size_t bytes = which.element_bytes * element_count(which.per);
    if (memory.object && bytes <= memory.bytes) return memory;
    // The old buffer is released first, so that the device need not have room for both.
    memory = {};
    memory = context.create_buffer(which.description, bytes);
    if (!which.holds_paths()) queue.clear("set-up", memory);
    return memory;
}

void FrameState::swap(const PassBuffer& a, const PassBuffer& b) {
    std::swap(slot_of(a), slot_of(b));
}

PassContext::PassContext(FrameState& current, const Pass& pass)
    : frame(current), pass_(pass), view_(pack_view(frame.view)), guide_view_(pack_guide_view(frame)) {
    if (pass.kernels.empty()) return;
    if (frame.scene) shared_arguments_ = frame.scene->arguments(frame.view.has_worlds);
    shared_arguments_.emplace_back("view", view_);
    shared_arguments_.emplace_back("wave", frame.wave.wave);
    shared_arguments_.emplace_back("guide_view", guide_view_);
}

Kernel& PassContext::kernel(KernelName name) {
    if (std::ranges::count(pass_.kernels, name) == 0) {
        throw Error("the pass \"{}\" uses the kernel {}, but does not list it", pass_.name, name.function);
    }
    return frame.kernels->get(name, pass_.variant ? pass_.variant(frame) : KernelVariant(frame.strategy, frame.view));
}

void PassContext::bind(Kernel& kernel, const KernelParameter& parameter) {
    const std::string_view name = parameter.name;
    if (const auto found = std::ranges::find(pass_.writes, name, &PassBuffer::name); found != pass_.writes.end()) {
        return kernel.set({name, frame.buffer(*found)});
    }
    if (const auto found = std::ranges::find(pass_.reads, name, &PassBuffer::name); found != pass_.reads.end()) {
        if (parameter.is_memory && !parameter.is_const) {
            throw Error("the parameter {} of the kernel {} is not const, but the pass \"{}\" only reads that buffer",
                        name, kernel.name(), pass_.name);
        }
        return kernel.set({name, frame.buffer(*found)});
    }
    for (const PassBuffer& buffer : {active_tiles_buffer, batch_views_buffer}) {
        if (name == buffer.name) return kernel.set({name, frame.buffer(buffer)});
    }
    const auto shared = std::ranges::find(shared_arguments_, name, &KernelArgument::name);
    if (shared == shared_arguments_.end()) {
        throw Error("the kernel {} has the parameter {}, but the pass \"{}\" has no buffer or argument of that name",
                    kernel.name(), name, pass_.name);
    }
    kernel.set(*shared);
}

void PassContext::launch(KernelName name, const Range& range, std::span<const KernelArgument> arguments) {
    Kernel& launched = kernel(name);
    try {
        for (const KernelArgument& argument : arguments) launched.set(argument);
        for (const KernelParameter& parameter : launched.parameters()) {
            if (std::ranges::count(arguments, parameter.name, &KernelArgument::name) == 0) bind(launched, parameter);
        }
    } catch (const Error& error) {
        frame.kernels->rethrow(error);
    }
    frame.queue.launch(pass_.name, launched, range);
}

void PassContext::enqueue_body() {
    enqueue_passes(frame, pass_.body);
}

void enqueue_passes(FrameState& frame, const Passes& passes) {
    for (const Pass& pass : passes) {
        if (!pass.enqueue) continue;
        PassContext context(frame, pass);
        pass.enqueue(context);
    }
}

std::vector<std::string_view> names_of(const Passes& passes) {
    std::vector<std::string_view> names;
    for_each_pass(passes, [&](const Pass& pass) { names.push_back(pass.name); });
    return names;
}

std::vector<KernelName> kernels_of(const Passes& passes) {
    std::vector<KernelName> kernels;
    for_each_pass(passes, [&](const Pass& pass) {
        for (const KernelName& kernel : pass.kernels) {
            if (std::ranges::count(kernels, kernel) == 0) kernels.push_back(kernel);
        }
    });
    return kernels;
}

void check_passes(const Passes& passes) {
    check_buffer_names(passes);
    OrderCheck().follow(passes);
}

ivec2 padded_size(ivec2 size) {
    return (size + NETWORK_BLOCK - 1) / NETWORK_BLOCK * NETWORK_BLOCK;
}

ivec2 largest_padded_size(const View& view) {
    return padded_size(view.size + (view.denoises_each_sample() ? 0 : (NETWORK_RUNS - 1) * NETWORK_SHIFT));
}

}  // namespace rayscope
