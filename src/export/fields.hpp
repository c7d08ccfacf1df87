#pragma once

#include "export/toml_document.hpp"
#include "scene/scene.hpp"

/// Turns the parts of a scene into the keys and values of their TOML tables. For each type, fields_of always returns
/// the same keys in the same order, so two results can be compared field by field.
namespace rayscope::exporting {

struct Field {
    std::string_view key;
    std::string literal;       ///< the value as TOML text; empty if the key does not apply
    bool is_default = false;   ///< whether the key can be left out
    std::string_view partner;  ///< another key whose change means that this one must be written too

    bool operator==(const Field&) const = default;
};

using Fields = std::vector<Field>;

Fields fields_of(const Settings& settings);
Fields fields_of(const Camera& camera, glm::dvec3 world_offset);
Fields fields_of(const Light& light, glm::dvec3 world_offset);
Fields fields_of(const AreaLight& light, glm::dvec3 world_offset);
Fields fields_of(const Fog& fog, glm::dvec3 world_offset);
Fields fields_of(const Material& material);
Fields fields_of(const Environment& environment, const std::filesystem::path& target);

/// Writes the transform with few digits. The translation may be off by `tolerance`, and the rest by a float's rounding.
///
/// For a transform that is read in doubles, give a point of what it transforms as the `anchor`. At far coordinates, the
/// rounding of a rotation would move that point visibly, so the translation makes up for it.
Fields fields_of(const glm::dmat4& transform, double tolerance, std::optional<glm::dvec3> anchor = std::nullopt);

/// Edits a table that describes `before` so that it describes `after`, and touches only the keys that differ. If
/// `before` is empty, the table's contents are unknown and every key is considered.
void write_fields(const Fields& before, const Fields& after, TomlValue& table);

}  // namespace rayscope::exporting
