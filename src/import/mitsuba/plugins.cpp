#include "import/mitsuba/plugins.hpp"

#include <glm/gtc/type_ptr.hpp>
#include <glm/gtx/transform.hpp>
#include <pugixml.hpp>

#include "import/conventions.hpp"
#include "import/limits.hpp"
#include "import/text.hpp"

namespace rayscope::import::mitsuba {
namespace {

/// "toWorld" becomes "to_world", and "intIOR" becomes "int_ior".
std::string snake_case(std::string_view name) {
    std::string result;
    for (size_t i = 0; i < name.size(); ++i) {
        if (i > 0 && name[i] >= 'A' && name[i] <= 'Z' && name[i - 1] >= 'a' && name[i - 1] <= 'z') result += '_';
        result += name[i];
    }
    return lower_case(result);
}

/// One file's text, parsed.
class XmlFile {
public:
    XmlFile(std::string_view text, FileLocation place) : place_(std::move(place)) {
        place_.in_errors([&] { refuse_utf16(text); });
        for (size_t at = 0; (at = text.find('\n', at)) != text.npos;) line_starts_.push_back(++at);
        const auto result = document_.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
        if (!result) place_at(result.offset).fail("not valid XML: {}", lower_case(result.description()));
    }

    pugi::xml_node root() const { return document_.document_element(); }
    FileLocation place_of(pugi::xml_node node) const { return place_at(node.offset_debug()); }

private:
    FileLocation place_at(size_t offset) const {
        return {place_.included_file,
                1 + static_cast<size_t>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin())};
    }

    pugi::xml_document document_;
    std::vector<size_t> line_starts_;
    FileLocation place_;
};

using Defaults = std::map<std::string, std::string, std::less<>>;

/// An element, whose attributes have their defaults substituted.
struct Element {
    pugi::xml_node node;
    FileLocation place;
    const Defaults& defaults;

    std::string tag() const { return lower_case(node.name()); }
    bool has(const char* name) const { return !node.attribute(name).empty(); }

    std::string text(const char* name) const {
        if (!has(name)) place.fail("<{}> needs the attribute \"{}\"", printable(node.name()), name);
        constexpr size_t max_growth = 4096;
        const std::string_view whole = node.attribute(name).value();
        std::string result;
        for (std::string_view rest = whole; !rest.empty();) {
            result += rest.substr(0, rest.find('$'));
            if (rest.find('$') == rest.npos) break;
            rest.remove_prefix(rest.find('$') + 1);
            size_t length =
                std::ranges::find_if(rest, [](unsigned char c) { return !std::isalnum(c) && c != '_'; }) - rest.begin();
            const std::string_view word = rest.substr(0, length);
            if (length > max_growth) length = 0;
            while (length > 0 && !defaults.contains(rest.substr(0, length))) --length;
            if (length == 0) place.fail("${} has no <default>", printable(word));
            result += defaults.find(rest.substr(0, length))->second;
            if (result.size() > whole.size() + max_growth)
                place.fail("the defaults make an attribute longer than the limit");
            rest.remove_prefix(length);
        }
        return result;
    }

    std::vector<double> numbers(const char* name) const {
        std::string list = text(name);
        std::ranges::replace_if(
            list, [](char c) { return c == ',' || c == ':' || c == '\n' || c == '\r'; }, ' ');
        std::vector<double> result;
        for (Words words(list, place.line); !words.empty();) {
            const std::string_view word = words.next();
            const auto number = parse_number(word);
            if (!number || !(std::abs(*number) < 1e30)) place.fail("\"{}\" is not a finite number", printable(word));
            result.push_back(*number);
        }
        return result;
    }

    glm::dvec3 triple(const char* name) const {
        const std::vector<double> given = numbers(name);
        if (given.size() != 1 && given.size() != 3) place.fail("the attribute \"{}\" needs one number or three", name);
        return given.size() == 1 ? glm::dvec3(given[0]) : glm::make_vec3(given.data());
    }

    /// From `value`, or from `x`, `y` and `z`.
    glm::dvec3 vector(double absent) const {
        if (has("value")) return triple("value");
        const auto component = [&](const char* name) { return has(name) ? triple(name).x : absent; };
        return {component("x"), component("y"), component("z")};
    }
};

glm::dmat4 read_matrix(const Element& element) {
    const std::vector<double> rows = element.numbers("value");
    if (rows.size() == 16) return glm::transpose(glm::make_mat4(rows.data()));
    if (rows.size() != 9) element.place.fail("a matrix needs 9 or 16 numbers, and has {}", rows.size());
    return {glm::transpose(glm::make_mat3(rows.data()))};
}

glm::dmat4 read_transform_step(const Element& element) {
    const std::string tag = element.tag();
    if (tag == "translate") return glm::translate(element.vector(0));
    if (tag == "scale") return glm::scale(element.vector(1));
    if (tag == "rotate") return rotation_about(element.vector(0), element.triple("angle").x);
    if (tag == "matrix") return read_matrix(element);
    if (tag != "lookat") element.place.fail("<{}> cannot be in a transform", printable(tag));
    const glm::dvec3 origin = element.triple("origin"), target = element.triple("target");
    const bool looks_along_y = origin.x == target.x && origin.z == target.z;
    return looking_at(origin, target,
                      element.has("up") ? element.triple("up") : glm::dvec3(0, !looks_along_y, looks_along_y));
}

/// Mitsuba 0.x also has colours in the form #rrggbb.
glm::dvec3 read_color(const Element& element) {
    const std::string text = element.text("value");
    if (!text.starts_with('#')) return element.triple("value");
    if (text.size() != 7 || text.find_first_not_of("0123456789abcdefABCDEF", 1) != text.npos)
        element.place.fail("a colour needs the form #rrggbb");
    const int packed = std::stoi(text.substr(1), nullptr, 16);
    return glm::dvec3(packed >> 16, packed >> 8 & 255, packed & 255) / 255.0;
}

class PluginParser {
public:
    explicit PluginParser(Translation& translation) : translation_(translation) {}

    SceneElement parse() {
        const XmlFile file(translation_.source.bytes, {nullptr, 1});
        const Element root{file.root(), file.place_of(file.root()), defaults_};
        if (root.tag() != "scene") root.place.fail("not a Mitsuba scene: its outermost element is not <scene>");
        SceneElement scene;
        scene.is_old = root.has("version") && root.text("version").starts_with("0.");
        read_children(file, file.root(), scene, 0);
        return scene;
    }

private:
    void read_children(const XmlFile& file, pugi::xml_node parent, Plugin& owner, int depth) {
        for (const pugi::xml_node node : parent.children()) {
            if (node.type() != pugi::node_element) continue;
            const Element element{node, file.place_of(node), defaults_};
            element.place.in_errors([&] { read_element(file, element, owner, depth); });
        }
    }

    void read_element(const XmlFile& file, const Element& element, Plugin& owner, int depth) {
        static constexpr std::string_view values[] = {"float", "integer", "boolean",   "string",
                                                      "rgb",   "srgb",    "spectrum",  "blackbody",
                                                      "point", "vector",  "transform", "animation"};
        const std::string tag = element.tag();
        check_limit(depth + 1, max_nesting, "nested elements");
        if (find_name(values, tag)) return owner.parameters.add(read_parameter(file, element));
        if (tag == "default") return void(defaults_.try_emplace(element.text("name"), element.text("value")));
        if (tag == "alias") return void(ids_[element.text("as")] = referenced(element));
        if (tag == "path") return translation_.leave_out("element", tag);
        if (tag == "include") {
            return translation_.includes.read(
                element.text("filename"), element.place, translation_.scene,
                [&](std::string_view text, const FileLocation& place) {
                    const XmlFile included(text, place);
                    const pugi::xml_node root = included.root();
                    read_children(included, root.name() == std::string_view("scene") ? root : root.parent(), owner,
                                  depth + 1);
                });
        }
        const auto child = tag == "ref" ? referenced(element) : read_plugin(file, element, depth);
        owner.children.push_back({element.has("name") ? snake_case(element.text("name")) : "", child});
        owner.height = std::max(owner.height, child->height + 1);
        check_limit(owner.height, max_nesting, "nested references");
    }

    std::shared_ptr<const Plugin> read_plugin(const XmlFile& file, const Element& element, int depth) {
        const auto plugin = std::make_shared<Plugin>(
            Plugin{element.tag(), element.text("type"), element.has("id") ? element.text("id") : ""});
        plugin->place = element.place;
        read_children(file, element.node, *plugin, depth + 1);
        if (!plugin->id.empty()) ids_[plugin->id] = plugin;
        return plugin;
    }

    std::shared_ptr<const Plugin> referenced(const Element& element) const {
        const auto found = ids_.find(element.text("id"));
        if (found == ids_.end())
            element.place.fail("nothing before this line has the id \"{}\"", printable(element.text("id")));
        return found->second;
    }

    glm::dmat4 read_transform(const XmlFile& file, pugi::xml_node transform) const {
        glm::dmat4 matrix(1);
        for (const pugi::xml_node node : transform.children()) {
            const FileLocation place = file.place_of(node);
            if (node.type() == pugi::node_element)
                place.in_errors([&] { matrix = read_transform_step({node, place, defaults_}) * matrix; });
        }
        return matrix;
    }

    Parameter read_parameter(const XmlFile& file, const Element& element) {
        Parameter parameter{.name = snake_case(element.text("name")), .type = element.tag(), .place = element.place};
        const std::string& type = parameter.type;
        const auto store = [&](const auto& value, size_t count) {
            parameter.numbers.assign(glm::value_ptr(value), glm::value_ptr(value) + count);
        };
        if (type == "string" || type == "boolean") {
            parameter.texts = {element.text("value")};
        } else if (type == "spectrum" && element.has("filename")) {
            parameter.texts = {element.text("filename")};
        } else if (type == "point" || type == "vector") {
            store(element.vector(0), 3);
        } else if (type == "transform" || type == "animation") {
            if (type == "animation") translation_.approximate("element", type, "its first transform");
            store(read_transform(file, type == "animation" ? element.node.child("transform") : element.node), 16);
        } else if (type == "srgb") {
            store(glm::dvec3(vec3(from_srgb(read_color(element)))), 3);
        } else if (type == "rgb" && element.text("value").starts_with('#')) {
            store(read_color(element), 3);
        } else if (type == "blackbody") {
            const std::string kelvin = element.text("temperature");
            const double scale = element.has("scale") ? element.triple("scale").x : 1;
            store(scale * glm::dvec3(blackbody_radiance(
                              parse_number(kelvin.substr(0, kelvin.find_first_of("Kk"))).value_or(0))),
                  3);
            parameter.type = "rgb";
        } else {
            parameter.numbers = element.numbers("value");
            if (type == "spectrum" && element.text("value").find(':') == std::string::npos) parameter.type = "rgb";
        }
        return parameter;
    }

    Translation& translation_;
    Defaults defaults_;
    std::map<std::string, std::shared_ptr<const Plugin>> ids_;
};

}  // namespace

const Plugin* Plugin::of_kind(std::string_view wanted) const {
    const auto found = std::ranges::find_if(children, [&](const Child& child) { return child.plugin->kind == wanted; });
    return found == children.end() ? nullptr : found->plugin.get();
}

const Plugin* Plugin::named(std::string_view wanted) const {
    const auto found = std::ranges::find(children, wanted, &Child::name);
    return found == children.end() ? nullptr : found->plugin.get();
}

std::vector<const Plugin*> Plugin::all_of_kind(std::string_view wanted) const {
    std::vector<const Plugin*> found;
    for (const Child& child : children) {
        if (child.plugin->kind == wanted) found.push_back(child.plugin.get());
    }
    return found;
}

const Parameter& Plugin::require(const std::string& name) const {
    const Parameter* parameter = parameters.find(name);
    if (!parameter) place.fail("the {} \"{}\" needs the parameter \"{}\"", printable(kind), printable(type), name);
    return *parameter;
}

mat4 Plugin::transform(const std::string& name) const {
    const Parameter* parameter = parameters.find(name);
    return parameter ? mat4(glm::make_mat4(parameter->exactly(16).data())) : mat4(1);
}

void Plugin::warn_of_unused(Scene& scene) const {
    parameters.warn_of_unused(scene, fmt::format("the {} \"{}\"", printable(kind), printable(type)));
}

SceneElement parse_plugins(Translation& translation) {
    return PluginParser(translation).parse();
}

}  // namespace rayscope::import::mitsuba
