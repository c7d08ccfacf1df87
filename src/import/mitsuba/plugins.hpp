#pragma once

#include "import/translation/translation.hpp"

namespace rayscope::import::mitsuba {

using namespace translation;

/// An element that makes an object, such as `<bsdf type="diffuse">`. Its names are in Mitsuba 3's snake_case, whichever
/// version the file has.
struct Plugin {
    struct Child {
        std::string name;
        std::shared_ptr<const Plugin> plugin;
    };

    std::string kind, type, id;
    Parameters parameters;
    std::vector<Child> children;  ///< with the references resolved
    FileLocation place;
    int height = 0;  ///< of the tree below it

    /// The first child that is of this kind, or that has this name.
    const Plugin* of_kind(std::string_view wanted) const;
    const Plugin* named(std::string_view wanted) const;

    std::vector<const Plugin*> all_of_kind(std::string_view wanted) const;

    const Parameter& require(const std::string& name) const;
    mat4 transform(const std::string& name = "to_world") const;
    void warn_of_unused(Scene& scene) const;
};

struct SceneElement : Plugin {
    bool is_old = false;  ///< whether it is for Mitsuba 0.x
};

/// Parses the file and those that it includes, and substitutes the defaults.
SceneElement parse_plugins(Translation& translation);

/// Translates the BSDFs and their textures, each only once.
class Bsdfs {
public:
    Bsdfs(Translation& translation, bool is_old)
        : translation_(translation), surfaces_(translation.surfaces), is_old_(is_old) {}

    const Material& material_of(const Plugin& bsdf);

    /// A parameter that is a number, a colour or a texture.
    Paint paint_of(const Plugin& owner, const std::string& name, const Paint& absent, bool is_light = false);
    vec3 color_of(const Plugin& owner, const std::string& name, vec3 absent, bool is_light = false);

private:
    const Paint& texture_of(const Plugin& texture);
    Paint translate_texture(const Plugin& texture);
    Material translate(const Plugin& bsdf);
    std::optional<Material> translate_layered(const Plugin& bsdf);
    Material translate_principled(const Plugin& bsdf);
    Material roughened(Material material, const Plugin& bsdf);

    Translation& translation_;
    Surfaces& surfaces_;
    bool is_old_;
    std::map<const Plugin*, Material> materials_;
    std::map<const Plugin*, Paint> textures_;
};

/// Mitsuba's own binary formats: one mesh of a .serialized file, and a .vol file with the box that it names.
Geometry read_serialized(std::string_view bytes, uint32_t index);
std::pair<Grid, Box> read_vol(std::string_view bytes);

}  // namespace rayscope::import::mitsuba
