#pragma once

#include "import/translation/translation.hpp"

namespace rayscope::import::pbrt {

using namespace translation;

/// Such as `Shape "sphere" "float radius" [2]`, or `Translate 0 1 0`.
struct Statement {
    std::string keyword;
    std::vector<double> numbers;
    std::vector<std::string> texts;  ///< before the parameters
    Parameters parameters;
    FileLocation place;

    const Parameter& require(const std::string& name) const;
    void warn_of_unused(Scene& scene, std::string_view kind, std::string_view type) const;
};

/// Calls `handle` with each statement, which has as many numbers and texts as its keyword needs.
void parse_statements(std::string_view text, const FileLocation& file,
                      const std::function<void(const Statement&)>& handle);

/// Translates the textures and the materials, and keeps those that have names.
class Materials {
public:
    explicit Materials(Translation& translation) : translation_(translation), surfaces_(translation.surfaces) {}

    void add_texture(const Statement& statement);
    void add_named(const Statement& statement);
    const Material& named(const std::string& name) const;
    Material translate(const std::string& type, const Statement& statement);

    /// A parameter that is a number, a colour or a texture.
    Paint paint_of(const Parameters& given, const std::string& name, const Paint& absent,
                   bool is_in_number_texture = false);
    vec3 color_of(const Parameters& given, const std::string& name, vec3 absent);

    /// The colour of a light, times its scale. A spectrum has the luminance 1, as in pbrt.
    vec3 light_of(const Parameters& given, const std::string& name);

private:
    Paint translate_texture(const Statement& statement, bool is_number);
    Material translate_base(const std::string& type, const Statement& statement);
    Material conductor(const Parameters& given, const std::string& prefix);
    Material subsurface(const Parameters& given);
    Material roughened(Material material, const Parameters& given, const std::string& prefix = "");
    float ior_of(const Parameters& given, float absent);

    Translation& translation_;
    Surfaces& surfaces_;
    std::map<std::string, Paint> number_textures_, color_textures_;  ///< one of each may have the same name
    std::map<std::string, Material> materials_;
};

/// Returns nothing for a shape that is left out. Adds to `transform` what makes the unit shape into this one.
std::optional<Shape> shape_of(const Statement& statement, Translation& translation, mat4& transform);

}  // namespace rayscope::import::pbrt
