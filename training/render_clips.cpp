// render_clips SCENE...: renders the denoiser's training data, and prints the name of each file as it is finished.
//
// A scene gives stills from each of its cameras, and then a clip along its camera path. Its file holds the number of
// samples in each frame as a float, and then the frames, as 24 half floats for each pixel. training/clips.py reads it.

#include <fmt/core.h>

#include <fstream>
#include <future>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/packing.hpp>
#include <random>

#include "core/error.hpp"
#include "import/load.hpp"
#include "render/renderer.hpp"

namespace rayscope {
namespace {

constexpr ivec2 size(256);
constexpr int cameras = 3, clip_length = 32;
constexpr std::array still_samples{1, 2, 4, 4, 8, 16, 16, 32, 64, 128};
constexpr int still_reference_samples = 768, clip_reference_samples = 64;

/// While one thread works on the host, the others keep the device busy.
constexpr int threads = 6;

struct Clip {
    std::vector<float> samples;
    std::vector<uint64_t> halves;  ///< four to a word

    void add(int count, const LayerImage& noisy, std::span<const vec4> flows, const FloatImage& reference) {
        const auto append = [&](vec4 value) { halves.push_back(glm::packHalf4x16(glm::clamp(value, -6e4f, 6e4f))); };
        samples.push_back(static_cast<float>(count));
        for (size_t i = 0; i < reference.pixels.size(); ++i) {
            const gpu::FilmFeatures& features = noisy.features[i];
            // One half float is too coarse for the depth, so a second one holds the rest.
            const float depth = features.normal_depth.w, rest = depth - glm::unpackHalf1x16(glm::packHalf1x16(depth));
            for (const vec4 value :
                 {noisy.mean.pixels[i], features.color_root, features.emission_gloss, features.normal_depth,
                  vec4(flows.empty() ? vec3(0) : vec3(flows[i]), rest), reference.pixels[i]}) {
                append(value);
            }
        }
    }
};

/// What happens in a clip besides the camera's motion: objects move, and some of the lights are switched.
class Script {
public:
    Script(Scene& scene, std::mt19937& random)
        : scene_(scene), lights_(scene.lights), materials_(scene.materials), intensity_(scene.environment.intensity) {
        std::uniform_real_distribution<float> uniform;
        const bool moves = uniform(random) < 0.5f;
        for (uint32_t i = 0; moves && i < scene.instances.size(); ++i) {
            if (scene.object_names.at(scene.labels[i].origin.object) != "moving") continue;
            movers.instances.push_back(i);
            const vec3 way{uniform(random) - 0.5f, 0.3f * uniform(random), uniform(random) - 0.5f};
            moves_.push_back({scene.instances[i].transform, 1.5f * way, 3 * uniform(random) * uniform(random)});
        }
        if (uniform(random) < 0.3f) {
            switch_frame_ = 6 + static_cast<int>(random() % (clip_length - 12));
            switched_ = random() | 1u << random() % 3;
            is_on_at_first_ = uniform(random) < 0.6f;
        }
    }

    SceneChanges show(int frame) {
        for (size_t i = 0; i < moves_.size(); ++i) {
            const auto& [start, way, turn] = moves_[i];
            const float time = static_cast<float>(frame) / clip_length;
            move_instance(scene_, movers.instances[i],
                          glm::translate(mat4(1), time * way) * glm::rotate(start, time * turn, vec3(0, 1, 0)));
        }
        const bool is_on = (frame < switch_frame_) == is_on_at_first_;
        const auto gain = [&](size_t source) { return is_on || !(switched_ >> source % 32 & 1) ? 1 : 0.03f; };
        scene_.environment.intensity = gain(0) * intensity_;
        for (size_t i = 0; i < lights_.size(); ++i) scene_.lights[i].intensity = gain(1 + i) * lights_[i].intensity;
        for (size_t i = 0; i < materials_.size(); ++i) {
            scene_.materials[i].emission = gain(2 + i) * materials_[i].emission;
        }
        const bool switches = frame == 0 || frame == switch_frame_;
        return {.instances = movers.instances, .materials = switches, .lights = switches};
    }

    Movers movers;

private:
    struct Move {
        mat4 start;
        vec3 way;
        float turn;
    };

    Scene& scene_;
    std::vector<Light> lights_;
    std::vector<Material> materials_;
    float intensity_;
    std::vector<Move> moves_;
    int switch_frame_ = -1;
    uint32_t switched_ = 0;  ///< a bit for each source of light
    bool is_on_at_first_ = true;
};

LayerImage render_film(Renderer& renderer, const View& view, int samples) {
    renderer.set_view(view);
    renderer.submit({.samples = samples, .undenoised_share = 1});
    renderer.wait();
    return renderer.read_layer(Layer::picture);
}

void add_stills(Renderer& renderer, const Scene& scene, std::mt19937& random, Clip& clip) {
    for (int camera = 0; camera < cameras; ++camera) {
        View view{.camera = scene.cameras.at(camera), .size = size, .trace = scene.settings.trace};
        const FloatImage reference = render_film(renderer, view, still_reference_samples).mean;
        view.denoises = true;
        view.denoiser = Denoiser::network;
        for (const int samples : still_samples) {
            view.trace.seed = random();
            clip.add(samples, render_film(renderer, view, samples), {}, reference);
        }
    }
}

void add_moving_frames(Renderer& renderer, const Scene& scene, Script& script, std::mt19937& random, Clip& clip) {
    View view{.size = 4 * size, .trace = scene.settings.trace, .is_live = true};
    const auto go_to = [&](int frame) {
        const SceneChanges changes = script.show(frame);
        if (changes != SceneChanges{.instances = {}}) renderer.update(scene, changes);
        view.camera = camera_at(scene.path, static_cast<float>(frame) / (clip_length - 1));
    };
    // The clip stands for a part of a larger view, whose guide would have seen many more paths.
    go_to(0);
    renderer.set_view(view);
    for (int i = 0; i < 8; ++i) renderer.submit({}), renderer.wait();

    view.size = size;
    std::vector<FloatImage> references;
    for (int frame = 0; frame < clip_length; ++frame) {
        go_to(frame);
        view.first_sample = (1 << 16) + frame * clip_reference_samples;
        references.push_back(render_film(renderer, view, clip_reference_samples).mean);
    }

    view.denoises = true;
    view.denoiser = Denoiser::network;
    const int most_samples = std::array{1, 1, 1, 1, 1, 1, 1, 2, 8, 64}[random() % 10];
    for (int frame = 0; frame < clip_length; ++frame) {
        go_to(frame);
        // A new first sample also empties the film of a camera that stands still.
        view.first_sample = frame;
        const int samples = std::max(most_samples >> random() % 4, 1);
        const LayerImage noisy = render_film(renderer, view, samples);
        clip.add(samples, noisy, renderer.read_flows(), references[frame]);
    }
}

void render_clip(const Context& context, std::filesystem::path file) {
    Scene scene = load_scene(file);
    std::mt19937 random(std::stoul(file.stem()));
    Script script(scene, random);
    const RenderOptions options{.all_features = true, .movers = script.movers};
    Renderer renderer(context, scene, strategy_for(context.device()), scene.settings.trace, options);
    Clip clip;
    add_stills(renderer, scene, random, clip);
    add_moving_frames(renderer, scene, script, random, clip);

    std::ofstream stream(file.replace_extension(".clip"), std::ios::binary);
    for (const auto bytes : {std::as_bytes(std::span(clip.samples)), std::as_bytes(std::span(clip.halves))}) {
        stream.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    }
    if (!stream.flush()) throw Error("{}: it could not be written", file.string());
    fmt::print("{}\n", file.string());
    std::fflush(stdout);
}

}  // namespace
}  // namespace rayscope

int main(int argc, char** argv) try {
    using namespace rayscope;
    const Context context(select_device(list_devices(), ""));
    std::atomic<int> next = 1;
    std::array<std::future<void>, threads> workers;
    for (auto& worker : workers) {
        worker = std::async(std::launch::async, [&] {
            for (int i = next++; i < argc; i = next++) render_clip(context, argv[i]);
        });
    }
    for (auto& worker : workers) worker.get();
} catch (const std::exception& error) {
    fmt::print(stderr, "render_clips: {}\n", error.what());
    return 1;
}
