// coverage MODEL: renders a model from eight sides, and prints how much of each view it covers.

#include <algorithm>
#include <iostream>
#include <rayscope/rayscope.hpp>

int main(int count, char** words) try {
    namespace api = rayscope::api;
    if (count != 2) throw api::Error("usage: coverage MODEL");
    const api::Scene scene(words[1]);
    const std::vector<api::Camera> cameras = scene.cameras_around("orbit", 8);
    constexpr int side = 64, pixels = side * side;

    api::Renderer renderer;
    const api::Result result = renderer.render(scene, cameras, {.size = {{side, side}}, .layers = {"instance"}});
    const auto* ids = static_cast<const int32_t*>(result.layers.at("instance").data.get());
    for (size_t view = 0; view < cameras.size(); ++view, ids += pixels) {
        std::cout << "view " << view << ": " << 100 - 100 * std::count(ids, ids + pixels, 0) / pixels << "%\n";
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
