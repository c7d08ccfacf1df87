#include "app/scene_options.hpp"

#include "core/log.hpp"
#include "core/names.hpp"
#include "core/parse.hpp"
#include "import/staging.hpp"
#include "job/record.hpp"
#include "scene/animation.hpp"

namespace rayscope {
namespace {

glm::dvec3 parse_vector(const std::string& text) {
    const auto fields = split_like(text, ',', "X,Y,Z");
    const auto at = [&](size_t i) { return parse_number(fields[i], -1e12, 1e12); };
    return {at(0), at(1), at(2)};
}

ivec2 parse_size(const std::string& text) {
    const auto fields = split_like(text, 'x', "WxH");
    return {parse_integer(fields[0], 1, max_image_side), parse_integer(fields[1], 1, max_image_side)};
}

/// A Reader that parses its text at once, and keeps the assignment to `field(target)` for later.
template <class Target, class Parse, class Field>
Arguments::Reader assigning(std::vector<std::function<void(Target&)>>& changes, Parse parse, Field field) {
    return [&changes, parse, field](const std::string& text) {
        changes.push_back([value = parse(text), field](Target& target) { std::invoke(field, target) = value; });
    };
}

auto number_in(double min, double max) {
    return [=](const std::string& text) { return static_cast<float>(parse_number(text, min, max)); };
}

auto integer_in(int64_t min, int64_t max) {
    return [=](const std::string& text) { return parse_integer(text, min, max); };
}

}  // namespace

void DenoiseOptions::declare(Arguments& arguments, const std::string& help) {
    arguments.flag("--denoise", help, denoises_);
    arguments.option("--denoiser", "NAME",
                     list_names(names_of(denoiser_)) + "; the one that --denoise uses. Default: network",
                     [this](auto& text) { denoiser_ = parse_name<Denoiser>(text); });
    arguments.flag("--upscale", "With --denoise, trace only half the width and height", upscales_);
}

void DenoiseOptions::apply_to(View& view) const {
    view.denoises = denoises_;
    view.denoiser = denoiser_;
    view.upscales = denoises_ && upscales_;
}

const char* DenoiseOptions::needs_whole_picture() const {
    return !denoises_                      ? nullptr
           : denoiser_ == Denoiser::filter ? "--denoiser filter"
           : upscales_                     ? "--upscale"
                                           : nullptr;
}

void TimeOptions::declare(Arguments& arguments) {
    arguments.group("Time");
    arguments.option("--animation", "INDEX|NAME|none", "The glTF animation to play",
                     [this](auto& text) { animation = text; });
    arguments.option("--time", "SECONDS", "Show this moment of the animation and the camera path",
                     [this](auto& text) { seconds = parse_number(text, 0, 1e6); });
}

void DisplayOptions::declare(Arguments& arguments) {
    arguments.option("--exposure", "EV|auto", "The exposure in stops, for the screen, PNG and JPEG",
                     [this](auto& text) {
                         auto_exposure_ = text == "auto";
                         stops_ = auto_exposure_ ? 0 : parse_number(text, -64, 64);
                     });
    arguments.option("--tonemap", "NAME", list_names(names_of(ToneMap{})),
                     [this](auto& text) { tone_map_ = parse_name<ToneMap>(text); });
}

DisplaySettings DisplayOptions::applied_to(DisplaySettings display) const {
    if (stops_) std::tie(display.auto_exposure, display.exposure) = std::pair(auto_exposure_, *stops_);
    display.tone_map = tone_map_.value_or(display.tone_map);
    return display;
}

void SceneOptions::declare_file(Arguments& arguments, Arguments::Need need) {
    arguments.option(
        "SCENE", "", "A .toml scene or a model file", [this](auto& text) { path = text; }, need);
    declare_loading(arguments);
}

void SceneOptions::declare_loading(Arguments& arguments) {
    arguments.option("--gltf-scene", "INDEX|NAME", "The scene to load from a glTF file that has several",
                     [this](auto& text) { gltf_scene_ = text; });
    arguments.option("--variant", "NAME", "The material variant of a glTF file; `info` lists them",
                     [this](auto& text) { variant_ = text; });
    arguments.flag("--confine", "Refuse a scene that refers to a file outside its own folder", confine_);
}

void SceneOptions::declare_looks(Arguments& arguments, const std::string& samples_help) {
    declare_picture(arguments, samples_help);
    declare_camera(arguments);
    declare_light(arguments);
}

void SceneOptions::declare_camera(Arguments& arguments) {
    auto& changes = camera_changes_;
    arguments.group("Camera");
    arguments.option("--camera", takes_all_cameras ? "INDEX|NAME|auto|all" : "INDEX|NAME|auto",
                     "The camera to use. Default: the scene's first, or else auto, which frames it",
                     [this](auto& text) { camera_ = text; });
    arguments.option("--look-from", "X,Y,Z", "The camera's position",
                     [this](auto& text) { position_ = parse_vector(text); });
    arguments.option("--look-at", "X,Y,Z", "The point at the centre of the picture",
                     [this](auto& text) { target_ = parse_vector(text); });
    arguments.option("--up", "X,Y,Z", "The direction that is up in the picture",
                     assigning(changes, parse_vector, &Camera::up));
    arguments.option("--fov", "DEG", "The vertical field of view",
                     [this](auto& text) { fov_ = parse_number(text, 0.001, 179); });
    arguments.option("--aperture", "RADIUS", "The lens's radius, for depth of field",
                     assigning(changes, number_in(0, 1e12), &Camera::aperture));
    arguments.option("--focus", "DISTANCE",
                     "The distance that is in focus. Default: the distance to the point looked at",
                     assigning(changes, number_in(0, 1e12), &Camera::focus_distance));
    arguments.option(
        "--cull", "yes|no",
        "Whether the camera sees through the backs of single-sided materials. Default: only those from glTF",
        assigning(scene_changes_, parse_yes_or_no, [](Scene& s) -> auto& { return s.settings.trace.cull; }));
}

void SceneOptions::declare_light(Arguments& arguments) {
    auto& changes = scene_changes_;
    arguments.group("Light");
    arguments.option("--env", "FILE|R,G,B|sky|studio",
                     "The environment that lights the scene; the studios are " + list_names(names_of(Studio{})),
                     [this](auto& text) { environment_ = text; });
    arguments.option("--backdrop", "R,G,B|blur|environment", "What the camera sees in place of the environment",
                     [this](auto& text) { backdrop_ = parse_backdrop(text); });
    arguments.flag("--ground", "Put a floor under the model that shows only its shadows and reflections", ground_);
    arguments.option("--env-intensity", "FACTOR", "Multiply the environment's brightness",
                     assigning(changes, number_in(0, 1e12), [](Scene& s) -> auto& { return s.environment.intensity; }));
    arguments.option(
        "--env-rotation", "DEG", "Rotate the environment about +Y",
        assigning(changes, number_in(-720, 720), [](Scene& s) -> auto& { return s.environment.rotation; }));
    arguments.option(
        "--bounces", "N", "The most scattering events on a path: 0 shows only emitters, and 1 gives direct light",
        assigning(changes, integer_in(0, max_bounces), [](Scene& s) -> auto& { return s.settings.trace.bounces; }));
    arguments.option(
        "--integrator", "path|preview", "The path tracer, or a preview with only a camera ray and a shadow ray",
        assigning(changes, parse_name<Integrator>, [](Scene& s) -> auto& { return s.settings.trace.integrator; }));
    arguments.option(
        "--sampling", "mis|lights|bsdf", "How paths find light; all three converge to the same picture",
        assigning(changes, parse_name<Sampling>, [](Scene& s) -> auto& { return s.settings.trace.sampling; }));
    arguments.option("--guiding", "on|off",
                     "Whether paths learn where the light comes from, which lowers the noise. Default: on, but off for "
                     "the many views or the blurred frames of `render`",
                     [this](auto& text) { guiding_ = parse_on_or_off(text); });
}

void SceneOptions::declare_picture(Arguments& arguments, const std::string& samples_help) {
    auto& changes = scene_changes_;
    arguments.group("Picture");
    arguments.option("--size", "WxH", "The size of the picture, or of the viewer's window, in pixels",
                     [this](auto& text) { size_ = parse_size(text); });
    arguments.option("--spp", "N", samples_help,
                     [this](auto& text) { samples_ = parse_integer(text, 1, max_samples); });
    arguments.option(
        "--seed", "N", "The seed of the random numbers",
        assigning(changes, integer_in(0, UINT32_MAX), [](Scene& s) -> auto& { return s.settings.trace.seed; }));
    display_.declare(arguments);
    arguments.flag("--transparent", "Leave the background out, with an alpha of 0", transparent_);
    arguments.flag("--transparent-glass", "With --transparent, leave the background out behind smooth glass too",
                   transparent_glass_);
    arguments.option(
        "--filter", "box|gaussian|tent", "The pixel filter; the last two give smoother edges. Default: box",
        assigning(changes, parse_name<PixelFilter>, [](Scene& s) -> auto& { return s.settings.trace.filter; }));
}

/// A camera that is called "all" can still be chosen by its name.
bool SceneOptions::means_all_cameras(const Scene& scene) const {
    return may_name_all_cameras() && !find_choice(scene.cameras, *camera_);
}

std::vector<Camera> SceneOptions::all_cameras(const Scene& scene) const {
    if (!means_all_cameras(scene)) return {};
    std::vector<Camera> cameras = scene.cameras;
    for (Camera& camera : cameras) adjust(camera, scene.world_offset);
    return cameras;
}

/// The camera in a model's file was made for one view, and may not show the model from the other sides.
Camera SceneOptions::orbit_start(const Scene& scene, const std::filesystem::path& file) const {
    const vec2 size = scene.settings.size.value_or(default_size);
    const Box bounds = framing_bounds(scene);
    Camera framing = framing_camera(bounds, size.x / size.y, fov_.value_or(Camera().fov));
    adjust(framing, scene.world_offset);
    if (position_ || (camera_ != "auto" && (camera_ || (extension_of(file) == ".toml" && scene.cameras[0] != framing))))
        return scene.cameras[0];
    Camera camera = orbiting_camera(bounds, size.x / size.y, fov_.value_or(Camera().fov));
    adjust(camera, scene.world_offset);
    return camera;
}

void SceneOptions::choose_camera(Scene& scene) const {
    const bool frames = scene.cameras.empty() || (camera_ == "auto" && !find_choice(scene.cameras, *camera_));
    if (camera_ && !means_all_cameras(scene) && !(frames && camera_ == "auto")) {
        const auto chosen = scene.cameras.begin() + find_camera(scene.cameras, *camera_, "--camera");
        std::rotate(scene.cameras.begin(), chosen, chosen + 1);
    }
    if (frames) {
        const vec2 size = scene.settings.size.value_or(default_size);
        const bool plays = (time.seconds || is_for_viewer) && scene.animation.duration > 0;
        const Box bounds = plays ? bounds_over_time(scene) : framing_bounds(scene);
        scene.cameras.insert(scene.cameras.begin(),
                             framing_camera(bounds, size.x / size.y, fov_.value_or(Camera().fov)));
        if (!overrides_camera()) scene.framed_bounds = bounds;
    }
    adjust(scene.cameras[0], scene.world_offset);
}

void SceneOptions::adjust(Camera& camera, glm::dvec3 world_offset) const {
    if (position_) camera.position = to_scene_space(*position_, world_offset);
    if (target_) camera.target = to_scene_space(*target_, world_offset);
    for (const auto& change : camera_changes_) change(camera);
    if (fov_) std::tie(camera.fov, camera.orthographic_height) = std::pair(*fov_, 0);
    if (camera.position == camera.target)
        throw UsageError("--look-from and --look-at: the camera is at the point that it looks at");
    if (camera.up == vec3(0)) throw UsageError("--up: 0,0,0 is not a direction");
}

void SceneOptions::move_to(Scene& scene, float seconds) const {
    if (fov_) scene.cameras[0].animator.reset();
    pose_without_vertices(scene, seconds);
    if (scene.path.empty() || camera_ || position_) return;
    scene.cameras[0] = camera_at(scene.path, seconds);
    adjust(scene.cameras[0], scene.world_offset);
}

Scene SceneOptions::read(const std::optional<std::filesystem::path>& file) const {
    Scene scene = file ? load_scene(*file, load_options()) : load_default_scene();
    const Backdrop backdrop = backdrop_.value_or(scene.environment.backdrop);
    if (environment_) scene.environment = load_environment(*environment_, scene.warnings);
    scene.environment.backdrop = backdrop;
    // The viewer adds the floor as an edit, so that it can be saved.
    if (ground_ && !is_for_viewer) add_ground(scene);
    for (const auto& change : scene_changes_) change(scene);
    scene.settings.display = display_.applied_to(scene.settings.display);
    if (size_) scene.settings.size = size_;
    if (guiding_) scene.settings.trace.guiding = *guiding_;
    if (samples_ && !is_for_viewer) scene.settings.samples = samples_;
    scene.settings.trace.transparent_background |= transparent_;
    scene.settings.trace.transparent_glass |= transparent_glass_;
    if (transparent_glass_ && !scene.settings.trace.transparent_background)
        log::warning("--transparent-glass does nothing without --transparent");
    for (const std::string& warning : scene.warnings) log::warning(warning);
    return scene;
}

Scene SceneOptions::load(const std::optional<std::filesystem::path>& file) const {
    Scene scene = read(file);
    choose_camera(scene);
    if (time.seconds) {
        move_to(scene, *time.seconds);
        pose_vertices(scene);
    }
    return scene;
}

SceneOptions SceneOptions::for_other_files() const {
    SceneOptions general = *this;
    general.time = {};
    general.gltf_scene_ = general.variant_ = general.camera_ = std::nullopt;
    general.position_ = general.target_ = std::nullopt;
    general.camera_changes_.clear();
    return general;
}

size_t find_camera(const std::vector<Camera>& cameras, const std::string& choice, std::string_view option) {
    if (const auto index = find_choice(cameras, choice)) return *index;
    throw UsageError("{}: there is no camera \"{}\"; the scene has {}", option, choice, list_choices(cameras));
}

void claim_files(const Scene& scene, FileClaims& claims) {
    claims.read("a file of the scene", scene.files);
    if (!scene.environment.file.empty()) claims.read("the environment", {&scene.environment.file, 1});
}

View view_of(const Scene& scene) {
    const Camera& camera = scene.cameras.at(0);
    return {.camera = camera,
            .size = scene.settings.size.value_or(fitted_size(camera, default_size)),
            .trace = scene.settings.trace};
}

void declare_region(Arguments& arguments, std::optional<Region>& region) {
    arguments.option("--region", "X,Y,W,H", "Render only this rectangle, measured from the top left corner",
                     [&region](auto& text) { region = parse_region(text); });
}

}  // namespace rayscope
