#include "import/gltf/container.hpp"

#include <nlohmann/json.hpp>

#include <charconv>

#include "core/error.hpp"
#include "core/names.hpp"
#include "import/gltf/extensions.hpp"
#include "import/limits.hpp"
#include "import/reader.hpp"
#include "import/text.hpp"

namespace rayscope::import::gltf {
namespace {

using nlohmann::json;

/// Finds the chunks of a .glb file. Returns the JSON chunk and sets `binary_chunk`.
std::string_view split_glb(std::string_view bytes, std::string_view& binary_chunk) {
    constexpr size_t header_size = 12, chunk_header_size = 8;
    if (bytes.size() < header_size + chunk_header_size) throw Error("the file is cut short, inside its header");
    if (const auto version = read_as<uint32_t>(&bytes[4]); version != 2) {
        throw Error("glTF version {} is not supported, only version 2", version);
    }
    const auto length = read_as<uint32_t>(&bytes[8]);
    if (length > bytes.size()) throw Error("the file is cut short: it has {} of {} bytes", bytes.size(), length);

    std::string_view text;
    for (bytes = bytes.substr(0, length).substr(std::min<size_t>(header_size, length));
         bytes.size() >= chunk_header_size;) {
        const auto size = read_as<uint32_t>(bytes.data());
        const std::string_view type = bytes.substr(4, 4), chunk = bytes.substr(chunk_header_size, size);
        if (chunk.size() < size) throw Error("a chunk of {} bytes runs past the end of the file", size);
        if (type == "JSON" && text.empty()) text = chunk;
        if (type.starts_with("BIN") && binary_chunk.empty()) binary_chunk = chunk;
        bytes.remove_prefix(chunk_header_size + size);
    }
    return text;
}

/// The library's messages quote from the text. That part is left out, because the file may not be glTF at all.
json parse(std::string_view text) {
    refuse_utf16(text);
    try {
        return json::parse(text);
    } catch (const json::parse_error& error) {
        std::string_view message = error.what();
        message.remove_prefix(message.find("] ") + 2);
        throw Error("not valid JSON: {}", message.substr(0, message.find("; last read")));
    } catch (const json::out_of_range&) {
        throw Error("not valid JSON: a number is too large");
    }
}

/// Whether the member is one that nothing rendered depends on. Such members are dropped, so they may hold anything.
bool is_unread(std::string_view key, const std::string& path) {
    static constexpr std::string_view keys[] = {"asset", "extras", "min", "max"};
    return find_name(keys, key) || (path.ends_with(".extensions") && !find_name(supported_extensions, key));
}

/// If a member of the object at `path` has the wrong type, returns the type that it should have, and otherwise an empty
/// text. A null counts as an absent member.
std::string_view missing_type(std::string_view key, const json& value, const std::string& path) {
    static constexpr std::string_view integers[] = {
        "buffer",    "bufferView", "byteLength", "byteOffset", "byteStride",
        "camera",    "count",      "index",      "indices",    "inverseBindMatrices",
        "magFilter", "material",   "mesh",       "mode",       "sampler",
        "scene",     "skin",       "source",     "texCoord",   "wrapS",
        "wrapT"};
    static constexpr std::string_view numbers[] = {
        "alphaCutoff", "aspectRatio", "innerConeAngle",  "intensity", "metallicFactor", "outerConeAngle",
        "range",       "rotation",    "roughnessFactor", "scale",     "xmag",           "yfov",
        "ymag"};
    static constexpr std::string_view lists[] = {
        "attenuationColor",    "baseColorFactor", "children", "color",  "diffuseFactor",
        "emissiveFactor",      "joints",          "matrix",   "offset", "sheenColorFactor",
        "specularColorFactor", "translation",     "weights"};
    if (value.is_null() || (key == "indices" && path.ends_with("sparse")) ||
        (key == "mode" && path.ends_with("compression")))
        return "";
    const bool in_node = path.starts_with(".nodes"), in_uv_transform = path.ends_with("KHR_texture_transform");
    if (find_name(lists, key) || (key == "scale" && (in_node || in_uv_transform)) || (key == "rotation" && in_node) ||
        (key == "nodes" && !path.empty()) || (key == "specularFactor" && path.ends_with("Glossiness"))) {
        return value.is_array() && std::ranges::all_of(value, &json::is_number) ? "" : "a list of numbers";
    }
    if (find_name(integers, key) || path.ends_with(".attributes"))
        return value.is_number_integer() ? "" : "a whole number";
    if (find_name(numbers, key)) return value.is_number() ? "" : "a number";
    if (key == "doubleSided" || key == "normalized" || key == "visible")
        return value.is_boolean() ? "" : "true or false";
    return (key == "alphaMode" || key == "interpolation") && !value.is_string() ? "text in quotes" : "";
}

/// tinygltf silently ignores a value of the wrong type, so the types are checked here. A whole number that is written
/// like 2.0, which glTF allows, is turned into an integer. Any other mismatch is an error.
void check_types(json& parent, const std::string& path, int depth) {
    if (depth > max_nesting) throw Error("values are nested deeper than the limit of {}", max_nesting);
    for (const auto& item : parent.items()) {
        json& value = item.value();
        const std::string& key = item.key();
        const auto value_path = [&] {
            return fmt::format(fmt::runtime(parent.is_array() ? "{}[{}]" : "{}.{}"), path, key);
        };
        if (is_unread(key, path)) {
            value = nullptr;
        } else if (value.is_structured()) {
            check_types(value, value_path(), depth + 1);
        } else if (value.is_number_float()) {
            const auto number = value.get<double>();
            const bool is_index =
                number >= 0 && number <= std::numeric_limits<int>::max() && number == std::trunc(number);
            if (is_index) value = static_cast<unsigned>(number);
        }
        if (const std::string_view type = parent.is_object() ? missing_type(key, value, path) : ""; !type.empty()) {
            throw Error("{} is {:.80}, and must be {}", value_path().substr(1), value.dump(), type);
        }
    }
}

json take(json& root, const char* key) {
    json value = root.contains(key) ? std::move(root[key]) : json::array();
    root.erase(key);
    return value;
}

std::vector<Resource> take_resources(json& root, const char* key) {
    std::vector<Resource> resources;
    for (const json& entry : take(root, key)) {
        try {
            resources.push_back({entry.value("uri", ""), entry.value("name", ""), entry.value("bufferView", -1)});
        } catch (const json::exception&) {
            throw Error("{}[{}] has a value of the wrong type", key, resources.size());
        }
    }
    return resources;
}

void set_where_absent(json& root, const char* list, const char* key, int64_t value) {
    if (!root.contains(list)) return;
    for (json& entry : root[list]) {
        if (entry.is_object()) entry.emplace(key, value);
    }
}

/// glTF allows animation channels without a node, for extensions to use, but tinygltf refuses them. Those of
/// KHR_animation_pointer get the node -1 and their pointer as the path, and the others are dropped.
void adapt_channels_without_nodes(json& root) {
    if (!root.contains("animations")) return;
    const json::json_pointer pointer("/target/extensions/KHR_animation_pointer/pointer");
    for (json& animation : root["animations"]) {
        if (!animation.contains("channels") || !animation["channels"].is_array()) continue;
        for (json& channel : animation["channels"]) {
            if (channel.contains(pointer) && channel[pointer].is_string())
                channel["target"] = {{"node", -1}, {"path", channel[pointer]}};
        }
        std::erase_if(animation["channels"].get_ref<json::array_t&>(), [](const json& channel) {
            return !channel.contains("target") || !channel["target"].contains("node");
        });
    }
}

/// Returns the major and the minor number of a version such as "2.0". `key` names it in the error message.
std::pair<unsigned, unsigned> parse_version(const json& asset, const char* key) {
    const std::string text = asset[key].is_string() ? asset[key].get<std::string>() : "";
    const char* const end = text.data() + text.size();
    unsigned major = 0, minor = 0;
    auto parsed = std::from_chars(text.data(), end, major);
    if (parsed.ec == std::errc() && parsed.ptr != end) {
        parsed = std::from_chars(*parsed.ptr == '.' ? parsed.ptr + 1 : end, end, minor);
    }
    if (parsed.ec != std::errc()) throw Error("asset.{} must be a version in quotes, such as \"2.0\"", key);
    return {major, minor};
}

/// A later minor version only adds to glTF 2.0, so it is read, unless `minVersion` says that it needs the additions.
void check_version(const json& root) {
    if (!root.contains("asset") || !root["asset"].contains("version")) {
        throw Error("not a glTF file: it has no asset.version");
    }
    const json& asset = root["asset"];
    if (const auto [major, minor] = parse_version(asset, "version"); major != 2) {
        throw Error("glTF version {}.{} is not supported, only version 2", major, minor);
    }
    if (!asset.contains("minVersion") || asset["minVersion"].is_null()) return;
    if (const auto needed = parse_version(asset, "minVersion"); needed > std::pair(2U, 0U)) {
        throw Error("its minVersion asks for glTF {}.{}, and rayscope reads version 2.0", needed.first, needed.second);
    }
}

}  // namespace

Container open_container(std::string_view bytes) {
    Container container;
    json root = parse(bytes.starts_with("glTF") ? split_glb(bytes, container.binary_chunk) : bytes);
    check_version(root);
    check_types(root, "", 0);
    adapt_channels_without_nodes(root);
    container.buffers = take_resources(root, "buffers");
    container.images = take_resources(root, "images");

    json views = take(root, "bufferViews");
    if (!views.is_array()) throw Error("bufferViews is not an array");
    set_where_absent(root, "accessors", "bufferView", static_cast<int64_t>(views.size()));
    set_where_absent(root, "skins", "inverseBindMatrices", -1);
    views.push_back({{"buffer", 0}, {"byteLength", 1}});
    root["bufferViews"] = std::move(views);
    container.json = root.dump();
    return container;
}

}  // namespace rayscope::import::gltf
