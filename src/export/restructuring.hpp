#pragma once

#include <memory>
#include <set>

#include "export/save.hpp"

namespace rayscope {

namespace exporting {
struct EditedFile;
}

/// Makes the edits that change which meshes, materials or images a scene has. They are made in the text of its scene
/// file, which is then loaded, so whatever they make can be saved.
///
/// All indices and positions are those of the scene that was given. Removing must come last, and from the highest index
/// down.
class Restructuring {
public:
    /// `edited` is as for save_scene, and must outlive this object.
    Restructuring(const SceneSource& source, const Scene& edited);
    ~Restructuring();

    /// A new shape or model stands on the floor, to the right of the others as the camera sees them. If the camera is
    /// among them, as in a room, it appears where the camera looks.
    void add_shape(std::string_view shape, const Camera& camera);
    void add_model(const std::filesystem::path& file, const Camera& camera);
    void add_floor();
    void add_area_light(const AreaLight& light);

    /// Adds a copy of an object, or only of those parts of it that have these values of Origin::index.
    void duplicate(uint32_t object, const std::set<uint32_t>& parts = {});

    void set_hidden(uint32_t object, bool is_hidden);
    void set_parts_hidden(uint32_t object, const std::set<uint32_t>& parts, bool are_hidden);
    void set_visible_to_camera(uint32_t object, bool is_visible);
    void set_variant(uint32_t object, const std::optional<std::string>& variant);

    /// Without a file, it removes the texture. A new texture shows in full, whatever value it multiplies.
    void set_texture(uint32_t material, TextureSlot slot, const std::optional<std::filesystem::path>& file);

    /// Gives a material other values, and takes away the textures that `values` lacks.
    void replace_material(uint32_t material, const Material& values);

    void remove(uint32_t object);
    void remove_area_light(size_t index);

    /// The scene file as it was before these edits.
    const SceneText& before() const { return before_; }

    SceneText text() const;

    /// Loads that text.
    Scene load() const;

private:
    vec3 spot_for(const Box& added, const Camera& camera) const;
    std::string add_material(std::string_view name, const Material& material);
    void drop_unused_overrides(uint32_t object);

    const Scene& edited_;
    std::unique_ptr<exporting::EditedFile> file_;
    SceneText before_;
    std::set<uint32_t> left_;  ///< the objects that no longer use the model as it was loaded for them
};

}  // namespace rayscope
