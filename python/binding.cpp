// Lets the Python package call the public API through ctypes. A call is the name of a function and its arguments as
// JSON. An array is its address and its size, and an object is a handle that Python later releases.

#include <dlpack/dlpack.h>

#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/system.hpp"
#include "rayscope/rayscope.hpp"

namespace rayscope::api {
namespace {

using nlohmann::json;

template <class Target>
Target* pointer_in(const json& address) {
    return reinterpret_cast<Target*>(address.get<uintptr_t>());  // NOLINT(performance-no-int-to-ptr)
}

using Handle = std::variant<Scene, Renderer, Array>;

json new_handle(Handle object) {
    return reinterpret_cast<uintptr_t>(new Handle(std::move(object)));
}

/// The arguments of a call. One that is None counts as not given.
class Arguments {
public:
    Arguments(const json& values, CancelFlag flag) : cancel(flag), values_(values) {}

    bool has(const char* name) const { return values_.contains(name) && !values_[name].is_null(); }
    const json& operator[](const char* name) const { return values_.at(name); }
    Arguments part(const char* name) const { return {values_.at(name), cancel}; }

    template <class Value>
    void read(const char* name, Value& value) const {
        if (has(name)) value = values_[name].get<Value>();
    }

    template <class Value>
    std::optional<Value> optional(const char* name) const {
        return has(name) ? std::optional(values_[name].get<Value>()) : std::nullopt;
    }

    template <class Object>
    Object& object(const char* name) const {
        return std::get<Object>(*pointer_in<Handle>(values_.at(name)));
    }

    template <class Element>
    std::span<const Element> array(const char* name) const {
        if (!has(name)) return {};
        return {pointer_in<const Element>(values_[name].at("address")),
                values_[name].at("bytes").get<size_t>() / sizeof(Element)};
    }

    /// A path comes as an array, because it need not be valid UTF-8.
    std::string path(const char* name) const {
        const std::span<const char> bytes = array<char>(name);
        return {bytes.begin(), bytes.end()};
    }

    Matrix pose() const { return array<Matrix>("pose")[0]; }

    const CancelFlag cancel;

private:
    const json& values_;
};

Image image_in(const Arguments& image) {
    const json& shape = image["shape"];
    Image result{shape[1], shape[0], shape[2], image.array<float>("values")};
    if (image["type"] == "uint8") result.values = image.array<uint8_t>("values");
    if (image["type"] == "uint16") result.values = image.array<uint16_t>("values");
    return result;
}

Grid grid_in(const Arguments& given, const char* name) {
    if (!given.has(name)) return {};
    return {given[name].at("size"), given.part(name).array<float>("values")};
}

Environment environment_in(const Arguments& environment) {
    if (environment.has("color")) return environment["color"].get<Vector>();
    if (environment.has("path")) return environment.path("path");
    return image_in(environment);
}

LoadOptions load_options_in(const Arguments& given) {
    return {given.optional<std::string>("gltf_scene"), given.optional<std::string>("animation"),
            given.optional<std::string>("variant"), given["confine"], given.cancel};
}

Material material_in(const Arguments& given) {
    Material material{given["name"]};
    for (const auto& [name, value] : given["values"].items()) {
        if (value.is_object()) material.textures[name] = image_in({value, nullptr});
        if (value.is_array()) material.values[name] = value.get<Vector>();
        if (value.is_boolean()) material.values[name] = value.get<bool>();
        if (value.is_number()) material.values[name] = value.get<double>();
        if (value.is_string()) material.values[name] = value.get<std::string>();
    }
    return material;
}

std::vector<Camera> cameras_in(const Arguments& given) {
    const auto poses = given.array<Matrix>("camera_to_world");
    const auto intrinsics = given.array<std::array<double, 4>>("intrinsics");
    const auto fovs = given.array<double>("fov"), heights = given.array<double>("orthographic_height"),
               nears = given.array<double>("near_distance"), apertures = given.array<double>("aperture"),
               focuses = given.array<double>("focus");
    std::vector<Camera> cameras(poses.size());
    for (size_t i = 0; i < poses.size(); ++i) {
        cameras[i] = {poses[i],   fovs[i],  intrinsics.empty() ? std::nullopt : std::optional(intrinsics[i]),
                      heights[i], nears[i], apertures[i],
                      focuses[i]};
    }
    return cameras;
}

json describe(const std::vector<Camera>& cameras) {
    json all = json::array();
    for (const Camera& camera : cameras) {
        all.push_back({camera.to_world, camera.fov, camera.orthographic_height, camera.near_distance, camera.aperture,
                       camera.focus});
    }
    return all;
}

Options options_in(const Arguments& given) {
    Options options{.size = given.optional<std::array<int, 2>>("size"),
                    .spp = given.optional<int>("spp"),
                    .bounces = given.optional<int>("bounces"),
                    .seed = given.optional<uint32_t>("seed"),
                    .env_intensity = given.optional<double>("env_intensity"),
                    .env_rotation = given.optional<double>("env_rotation"),
                    .time = given.optional<double>("time"),
                    .aperture = given.optional<double>("aperture"),
                    .focus = given.optional<double>("focus"),
                    .integrator = given.optional<std::string>("integrator"),
                    .sampling = given.optional<std::string>("sampling"),
                    .tonemap = given.optional<std::string>("tonemap"),
                    .filter = given.optional<std::string>("filter"),
                    .cull = given.optional<bool>("cull"),
                    .transparent = given.optional<bool>("transparent"),
                    .transparent_glass = given.optional<bool>("transparent_glass"),
                    .cancel = given.cancel};
    if (given.has("backdrop") && given["backdrop"].is_string()) options.backdrop = given["backdrop"].get<std::string>();
    if (given.has("backdrop") && given["backdrop"].is_array()) options.backdrop = given["backdrop"].get<Vector>();
    if (given.has("env")) options.env = environment_in(given.part("env"));
    if (given.has("exposure") && given["exposure"].is_string()) options.exposure = given["exposure"].get<std::string>();
    if (given.has("exposure") && given["exposure"].is_number()) options.exposure = given["exposure"].get<double>();
    given.read("guiding", options.guiding);
    given.read("denoise", options.denoise);
    given.read("denoiser", options.denoiser);
    given.read("layers", options.layers);
    given.read("to_cuda", options.to_cuda);
    return options;
}

json render(const Arguments& given) {
    auto& renderer = given.object<Renderer>("renderer");
    const auto& scene = given.object<Scene>("scene");
    const Options options = options_in(given.part("options"));
    const Worlds worlds{given.array<Matrix>("poses"),
                        given.array<Vector>("material_colors"),
                        given.array<Vector>("light_intensities"),
                        given.array<Matrix>("light_poses"),
                        given.array<double>("env_intensities"),
                        given.array<double>("env_rotations")};
    const Result result = given.has("cameras")
                              ? renderer.render(scene, cameras_in(given.part("cameras")), options, worlds)
                              : renderer.render(scene, 0, 1, options, worlds);
    json layers;
    for (const auto& [name, array] : result.layers) {
        static constexpr const char* types[] = {"<f4", "<i4", "|u1"};
        layers[name] = {{"handle", new_handle(array)},
                        {"address", reinterpret_cast<uintptr_t>(array.data.get())},
                        {"shape", array.shape},
                        {"type", types[static_cast<int>(array.type)]},
                        {"cuda_device", array.cuda_device.value_or(-1)}};
    }
    return layers;
}

json call_on_scene(std::string_view name, Scene& scene, const Arguments& given) {
    if (name == "add_material") return scene.add_material(material_in(given));
    if (name == "add_mesh") {
        const Mesh mesh{given.array<float>("vertices"), given.array<int32_t>("faces"), given.array<float>("normals"),
                        given.array<float>("uvs"), given.array<float>("colors")};
        return scene.add_mesh(mesh, given.optional<int>("material"), given.pose(), given["name"]);
    }
    if (name == "add_instance")
        return scene.add_instance(given["of"], given.pose(), given.optional<int>("material"), given["name"]);
    if (name == "add_file") return scene.add_file(given.path("path"), given.pose(), load_options_in(given));
    if (name == "add_volume")
        return scene.add_volume(grid_in(given, "density"), material_in(given), given.pose(),
                                grid_in(given, "emission"));
    if (name == "set_fog") {
        scene.set_fog({given["scattering"], given["absorption"], given["asymmetry"],
                       given.optional<std::array<Vector, 2>>("box")});
        return {};
    }
    if (name == "add_light") {
        return scene.add_light({given["type"], given["intensity"], given["position"], given["direction"],
                                given["inner_angle"], given["outer_angle"], given["angular_radius"]});
    }
    if (name == "instance_names") return scene.instance_names();
    if (name == "material_names") return scene.material_names();
    if (name == "poses") return scene.poses();
    if (name == "material_colors") return scene.material_colors();
    if (name == "bounds") return scene.bounds();
    if (name == "cameras") return describe(scene.cameras());
    if (name == "cameras_around")
        return describe(scene.cameras_around(given["shape"], given["count"], given["fov"], given["aspect"]));
    if (name == "light_intensities") {
        json intensities = json::array();
        for (const Light& light : scene.lights()) intensities.push_back(light.intensity);
        return intensities;
    }
    if (name == "add_ground") {
        scene.add_ground();
        return {};
    }
    if (name != "set_environment") throw std::logic_error("the binding has no such function");
    scene.set_environment(environment_in(given.part("env")), given["intensity"], given["rotation"]);
    return {};
}

json call(std::string_view name, const Arguments& given) {
    if (name == "version") return RAYSCOPE_VERSION;
    if (name == "new_scene")
        return new_handle(given.has("path") ? Scene(given.path("path"), load_options_in(given)) : Scene());
    if (name == "new_renderer") return new_handle(Renderer(given["device"]));
    if (name == "device_name") return given.object<Renderer>("renderer").device_name();
    if (name == "render") return render(given);
    if (name == "prepare") {
        given.object<Renderer>("renderer")
            .prepare(given.object<Scene>("scene"), options_in(given.part("options")), given["for_poses"]);
    } else if (name == "write_views") {
        std::vector<std::filesystem::path> pictures;
        for (const json& picture : given["pictures"]) pictures.emplace_back(Arguments(picture, nullptr).path("path"));
        write_views(given.path("path"), cameras_in(given.part("cameras")), given["size"], pictures);
    } else if (name == "copy_from_cuda") {
        copy_from_cuda(pointer_in<void>(given["from"]),
                       {pointer_in<std::byte>(given["to"]["address"]), given["to"]["bytes"].get<size_t>()});
    } else {
        return call_on_scene(name, given.object<Scene>("scene"), given);
    }
    return {};
}

/// Warnings come from any thread, and wait here for the end of a call.
class Warnings {
public:
    static std::vector<std::string> take() {
        static Warnings& all = *new Warnings();  // Threads may still log while the process ends.
        const std::scoped_lock lock(all.mutex_);
        return std::exchange(all.messages_, {});
    }

private:
    Warnings() {
        set_warning_handler([this](const std::string& message) {
            const std::scoped_lock lock(mutex_);
            messages_.push_back(message);
        });
    }

    std::mutex mutex_;
    std::vector<std::string> messages_;
};

[[maybe_unused]] const bool collects_warnings = Warnings::take().empty();

/// A tensor of DLPack, which keeps the array's memory alive.
struct ExportedArray {
    Array array;
    DLManagedTensor tensor{};
};

}  // namespace

extern "C" {

/// Returns JSON with `warnings`, and `value` or `error`. It lasts until the thread's next call. `cancel` is a byte that
/// Python may set meanwhile.
RAYSCOPE_API const char* rayscope_call(const char* name, const char* arguments, CancelFlag cancel) noexcept {
    thread_local std::string text;
    json reply;
    try {
        reply["value"] = call(name, {json::parse(arguments), cancel});
    } catch (const std::bad_alloc&) {
        reply["error"] = "out of memory";
    } catch (const std::exception& error) {
        reply["error"] = error.what();
    }
    reply["warnings"] = Warnings::take();
    text = reply.dump(-1, ' ', false, json::error_handler_t::replace);
    return text.c_str();
}

RAYSCOPE_API void rayscope_release(void* handle) noexcept {
    delete static_cast<Handle*>(handle);
}

RAYSCOPE_API DLManagedTensor* rayscope_export(void* handle) noexcept {
    auto* exported = new (std::nothrow) ExportedArray{*std::get_if<Array>(static_cast<Handle*>(handle))};
    if (!exported) return nullptr;
    Array& array = exported->array;
    static constexpr DLDataType types[] = {{kDLFloat, 32, 1}, {kDLInt, 32, 1}, {kDLUInt, 8, 1}};
    exported->tensor = {
        .dl_tensor = {.data = array.data.get(),
                      .device = {array.cuda_device ? kDLCUDA : kDLCPU, array.cuda_device.value_or(0)},
                      .ndim = static_cast<int>(array.shape.size()),
                      .dtype = types[static_cast<int>(array.type)],
                      .shape = array.shape.data()},
        .manager_ctx = exported,
        .deleter = [](DLManagedTensor* tensor) { delete static_cast<ExportedArray*>(tensor->manager_ctx); }};
    return &exported->tensor;
}

/// The destructor of a DLPack capsule. A library that takes the tensor renames the capsule, and then owns the tensor.
RAYSCOPE_API void rayscope_drop_capsule(void* capsule) noexcept {
    const auto is_valid =
        reinterpret_cast<int (*)(void*, const char*)>(system::find_loaded_function("PyCapsule_IsValid"));
    const auto pointer_of =
        reinterpret_cast<void* (*)(void*, const char*)>(system::find_loaded_function("PyCapsule_GetPointer"));
    if (is_valid(capsule, "dltensor") == 0) return;
    auto* tensor = static_cast<DLManagedTensor*>(pointer_of(capsule, "dltensor"));
    tensor->deleter(tensor);
}

}  // extern "C"

}  // namespace rayscope::api
