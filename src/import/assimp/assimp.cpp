#include <assimp/config.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <set>

#include "core/files.hpp"
#include "import/assimp/materials.hpp"
#include "import/assimp/rehearsal.hpp"
#include "import/conventions.hpp"
#include "import/image_table.hpp"
#include "import/model.hpp"
#include "import/phong.hpp"
#include "import/polygon.hpp"
#include "import/single_mesh.hpp"
#include "import/vertices.hpp"
#include "import/warnings.hpp"

namespace Assimp {

/// Takes the place of the library's own, which aborts. Debian's build keeps its assertions, and a damaged 3MF archive
/// fails them; the importer reports what is thrown here as its error.
void aiAssertViolation(const char* condition, const char*, int) {  // NOLINT(readability-identifier-naming)
    throw rayscope::Error("the file is damaged ({} does not hold)", condition);
}

}  // namespace Assimp

namespace rayscope::import {
namespace {

vec3 to_vec3(const aiVector3D& v) {
    return {v.x, v.y, v.z};
}

Geometry read_geometry(const aiMesh& mesh, Scene& scene) {
    Geometry geometry;
    for (unsigned i = 0; i < mesh.mNumVertices; ++i) {
        geometry.positions.push_back(to_vec3(mesh.mVertices[i]));
        if (mesh.HasNormals()) geometry.normals.push_back(to_vec3(mesh.mNormals[i]));
        for (unsigned set = 0; set < 2; ++set) {
            if (mesh.HasTextureCoords(set)) geometry.uvs[set].push_back(flip_v(to_vec3(mesh.mTextureCoords[set][i])));
        }
        if (const aiColor4D* colors = mesh.mColors[0]) {
            geometry.colors.push_back(from_srgb({colors[i].r, colors[i].g, colors[i].b}));
        }
    }
    std::vector<vec3> outline;
    std::vector<uvec3> triangles;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        if (face.mNumIndices < 3) warn(scene, "points and lines are left out");
        outline.clear();
        for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
            if (index >= mesh.mNumVertices) throw Error("vertex index {} is out of range", index);
            outline.push_back(geometry.positions[index]);
        }
        triangulate(outline, triangles);
        for (const uvec3& t : triangles) {
            geometry.triangles.emplace_back(face.mIndices[t.x], face.mIndices[t.y], face.mIndices[t.z]);
        }
    }
    weld(geometry);
    return geometry;
}

/// assimp takes a COLLADA texture's UV set from the number in a name, and some exporters count from 1.
void fall_back_to_first_uv_set(const aiScene& file, std::vector<Material>& materials) {
    std::set<size_t> with_second_set;
    for (const aiMesh* mesh : std::span(file.mMeshes, file.mNumMeshes)) {
        if (mesh->HasTextureCoords(1)) with_second_set.insert(mesh->mMaterialIndex);
    }
    for (size_t i = 0; i < materials.size(); ++i) {
        if (with_second_set.contains(i)) continue;
        for (std::optional<Texture>& texture : materials[i].textures) {
            if (texture) texture->uv_set = 0;
        }
    }
}

/// An FBX file names its axes, and its unit in centimetres.
mat4 fbx_to_world(const aiMetadata& settings) {
    mat3 axes(0);
    const std::string names[] = {"CoordAxis", "UpAxis", "FrontAxis"};
    for (int ours = 0; ours < 3; ++ours) {
        int32_t theirs = ours, sign = 1;
        settings.Get(names[ours], theirs);
        settings.Get(names[ours] + "Sign", sign);
        axes[std::clamp(theirs, 0, 2)][ours] = sign < 0 ? -1 : 1;
    }
    float unit = 1;
    settings.Get("UnitScaleFactor", unit);
    return {(glm::determinant(axes) == 0 ? mat3(1) : axes) * (unit > 0 ? unit / 100 : 1)};
}

/// assimp itself turns and scales COLLADA.
mat4 file_to_world(const aiScene& file, const std::string& extension) {
    if (extension == ".3mf") return {mat3({1, 0, 0}, {0, 0, -1}, {0, 1, 0})};
    return extension == ".fbx" && file.mMetaData ? fbx_to_world(*file.mMetaData) : mat4(1);
}

void add_instances(const aiScene& file, const mat4& to_world, Scene& scene) {
    std::map<std::vector<unsigned>, uint32_t> meshes;
    std::vector<std::pair<const aiNode*, mat4>> stack{{file.mRootNode, to_world}};
    while (!stack.empty()) {
        const aiNode& node = *stack.back().first;
        const mat4 transform = stack.back().second * glm::transpose(glm::make_mat4(&node.mTransformation.a1));
        stack.pop_back();
        for (unsigned i = node.mNumChildren; i-- > 0;) stack.emplace_back(node.mChildren[i], transform);
        if (node.mNumMeshes == 0) continue;

        const auto [entry, is_new] =
            meshes.try_emplace({node.mMeshes, node.mMeshes + node.mNumMeshes}, scene.meshes.size());
        if (is_new) {
            Mesh& mesh = scene.meshes.emplace_back(Mesh{.name = node.mName.C_Str()});
            for (const unsigned index : entry->first) {
                if (index >= file.mNumMeshes || file.mMeshes[index]->mMaterialIndex >= file.mNumMaterials) {
                    throw Error("the node \"{}\" has a mesh or material that is out of range", mesh.name);
                }
                mesh.parts.push_back({index, file.mMeshes[index]->mMaterialIndex});
            }
        }
        scene.instances.push_back({entry->second, transform});
        scene.labels.push_back({.node_name = add_node_name(scene, node.mName.C_Str())});
    }
}

const aiScene* read_into(Assimp::Importer& importer, const Source& source) {
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    return importer.ReadFile(source.path.string(), 0);
}

/// assimp trusts strides, and recurses without bound over nested and cyclic nodes.
void check_assimp_survives(const Source& source) {
    constexpr unsigned least_seconds = 60, bytes_a_second = 100'000;
    const auto task = [&] {
        Assimp::Importer importer;
        read_into(importer, source);
    };
    if (!survives_rehearsal(task, least_seconds + source.bytes.size() / bytes_a_second)) {
        throw Error("the file is damaged, or its nodes are cyclic or nested too deeply: assimp crashes or hangs on it");
    }
}

}  // namespace

Scene read_with_assimp(const Source& source, const LoadOptions&) {
    check_assimp_survives(source);
    Assimp::Importer importer;
    const aiScene* file = read_into(importer, source);
    if (!file || !file->mRootNode) throw Error("cannot read it: {}", importer.GetErrorString());

    Scene scene;
    if (file->HasAnimations()) warn(scene, "animations are left out");
    if (file->HasCameras()) warn(scene, "cameras are left out");
    if (file->HasLights()) warn(scene, "lights are left out");
    for (const aiMesh* mesh : std::span(file->mMeshes, file->mNumMeshes)) {
        scene.geometries.push_back(read_geometry(*mesh, scene));
    }
    ImageTable images;
    for (const aiMaterial* material : std::span(file->mMaterials, file->mNumMaterials)) {
        scene.materials.push_back(read_assimp_material(*file, *material, source.path, images));
    }
    fall_back_to_first_uv_set(*file, scene.materials);
    add_instances(*file, file_to_world(*file, extension_of(source.path)), scene);
    require_faces(scene);
    images.decode_into(scene);
    std::ranges::for_each(scene.materials, prefer_maps_to_numbers);
    return scene;
}

}  // namespace rayscope::import
