// The traversal against Embree and against brute force, and the "Geometry" faults that concern hits alone.

#include <glm/ext/matrix_transform.hpp>

#include <random>

#include "fixture.hpp"
#include "import/load.hpp"
#include "support/embree.hpp"

namespace rayscope::test {
namespace {

Scene scene_of(const std::vector<mat3>& triangles) {
    Scene scene{.geometries = {{}}, .meshes = {{"", {{0, 0}}}}, .instances = {{}}, .materials = {{}}};
    Geometry& geometry = scene.geometries[0];
    for (const mat3& triangle : triangles) {
        geometry.triangles.push_back(uvec3(0, 1, 2) + static_cast<uint32_t>(geometry.positions.size()));
        for (int i = 0; i < 3; ++i) geometry.positions.push_back(triangle[i]);
    }
    return scene;
}

/// Möller and Trumbore's test in doubles, with edges inside. -1 for a miss.
float brute_force_distance(const std::vector<mat3>& triangles, const GivenRay& ray) {
    double nearest = -1;
    for (const glm::dmat3 triangle : triangles) {
        const glm::dvec3 a = triangle[1] - triangle[0], b = triangle[2] - triangle[0], d = ray.direction;
        const glm::dvec3 from = glm::dvec3(ray.origin) - triangle[0], p = glm::cross(d, b), q = glm::cross(from, a);
        const glm::dvec3 tuv = glm::dvec3(glm::dot(b, q), glm::dot(from, p), glm::dot(d, q)) / glm::dot(a, p);
        if (tuv.y >= 0 && tuv.z >= 0 && tuv.y + tuv.z <= 1 && tuv.x > 0 && (nearest < 0 || tuv.x < nearest))
            nearest = tuv.x;
    }
    return static_cast<float>(nearest);
}

/// Calls `check` with the hits of each kernel and each kind of node.
void for_each_traversal(const Scene& scene, const std::vector<GivenRay>& rays,
                        const std::function<void(const std::vector<FoundHit>&)>& check, uint64_t copied_triangles = 0) {
    RayCaster caster(test_context(), scene, {.copied_triangles = copied_triangles});
    const Device& device = test_context().device();
    for (const char* text : {"bvh=full", "bvh=mixed", "lanes=scalar", "lanes=xyz", "warps=vote", "warps=solo"}) {
        const Strategy strategy = changed(strategy_for(device), std::array{parse_choice(text)});
        if (!objection_to(strategy, device).empty()) continue;
        for (const bool coherent : {true, false}) {
            SCOPED_TRACE(fmt::format("{}, coherent={}", text, coherent));
            check(caster.cast(rays, strategy, coherent).hits);
        }
    }
}

void expect_all_hit(const Scene& scene, const std::vector<GivenRay>& rays) {
    for_each_traversal(scene, rays, [](const auto& hits) {
        EXPECT_EQ(std::ranges::count(hits, -1, &FoundHit::t), 0) << "of " << hits.size();
    });
}

/// From inside the scene's bounds. Every fourth has its own interval. The second half runs in bundles, as packets need.
std::vector<GivenRay> random_rays(const Scene& scene, size_t count) {
    const Box bounds = bounds_of(scene);
    std::mt19937 random(1);
    std::uniform_real_distribution<float> uniform;
    std::normal_distribution<float> normal;
    std::vector<GivenRay> rays(count);
    for (size_t i = 0; i < count; ++i) {
        rays[i].origin = bounds.min + bounds.size() * vec3{uniform(random), uniform(random), uniform(random)};
        rays[i].direction = vec3{normal(random), normal(random), normal(random)};
        if (const GivenRay leader = rays[i / 32 * 32]; i > count / 2) {
            rays[i] = {glm::mix(leader.origin, rays[i].origin, 1e-3f), 0, leader.direction + 3e-3f * rays[i].direction};
        }
        if (i % 4 == 0) rays[i].t_min = 0.1f * uniform(random) * bounds.size().x;
        if (i % 4 == 0) rays[i].t_max = 3 * rays[i].t_min;
    }
    return rays;
}

void expect_embrees_hits(const Scene& scene, uint64_t copied_triangles = 0) {
    const std::vector<mat3> triangles = triangles_of(scene);
    const std::vector<GivenRay> rays = random_rays(scene, 100'000);
    std::vector<FoundHit> expected(rays.size());
    std::ranges::transform(rays, expected.begin(), std::bind_front(&EmbreeScene::trace, EmbreeScene(triangles)));
    ASSERT_LT(std::ranges::count(expected, -1, &FoundHit::t), 90'000);
    const float tolerance = 1e-5f * glm::length(bounds_of(scene).size());
    const auto check = [&](const std::vector<FoundHit>& hits) {
        int other_distance = 0, other_point = 0;
        for (size_t i = 0; i < rays.size(); ++i) {
            const auto [t, u, v, triangle] = hits[i];
            other_distance += std::abs(t - expected[i].t) > 1e-4f * std::abs(t) + tolerance;
            if (t < 0) continue;
            // Of coincident triangles either may win, so the named point is checked and not the name.
            const vec3 named = triangles.at(static_cast<size_t>(triangle)) * vec3(1 - u - v, u, v);
            other_point += glm::distance(named, rays[i].origin + t * rays[i].direction) > tolerance;
        }
        EXPECT_LE(other_distance, 2) << "only a ray that grazes an edge within rounding may differ";
        EXPECT_EQ(other_point, 0);
    };
    for_each_traversal(scene, rays, check, copied_triangles);
}

TEST(Hits, EqualEmbreesOnRealScenes) {
    SKIP_WITHOUT_DATA();
    for (const char* name : {"sponza.glb", "bathroom.glb", "staircase.glb", "dragon_vrip_res2.ply"}) {
        SCOPED_TRACE(name);
        expect_embrees_hits(load_scene(data_file("bench") / name));
    }
}

TEST(Hits, EqualEmbreesWhereTheTreeIsBuiltInClusters) {
    Scene scene = scene_from("object = { shape = 'torus', detail = 256, grid = { count = [4, 4, 4], step = 1.7 } }");
    ASSERT_GT(triangle_count(scene), 2'000'000);
    expect_embrees_hits(scene, 100'000'000);
}

TEST(Hits, EqualEmbreesOnInstancesCopiedOrNot) {
    Scene scene = scene_from("object = [{ shape = 'torus' }, { shape = 'box' }, { shape = 'quad', size = 9 }]");
    std::mt19937 random(2);
    std::uniform_real_distribution<float> any(-1, 1);
    const auto any_vector = [&] { return vec3{any(random), any(random), any(random)}; };
    for (uint32_t i = 0; i < 60; ++i) {
        const mat4 moved = glm::translate(mat4(1), 4.0f * any_vector());
        const mat4 turned = glm::rotate(moved, 3.0f, any_vector());
        scene.instances.push_back({i % 2, glm::scale(turned, (any_vector() + 1.3f) * (i % 3 ? 1.0f : -1.0f))});
    }
    expect_embrees_hits(scene, 0);
    expect_embrees_hits(scene, 1'000'000);
}

/// A closed cube from 0 to `cells`, whose faces are grids.
std::vector<mat3> grid_cube(int cells) {
    std::vector<mat3> triangles;
    for (int face = 0; face < 6; ++face) {
        for (int cell = 0; cell < cells * cells; ++cell) {
            const auto corner = [&](int across, int down) {
                const ivec2 place(cell % cells + across, cell / cells + down);
                vec3 point(face % 2 * cells);
                point[(face / 2 + 1) % 3] = place.x;
                point[(face / 2 + 2) % 3] = place.y;
                return point;
            };
            triangles.emplace_back(corner(0, 0), corner(1, 0), corner(1, 1));
            triangles.emplace_back(corner(0, 0), corner(1, 1), corner(0, 1));
        }
    }
    return triangles;
}

TEST(Hits, NeverSlipThroughAVertexOrAnEdge) {
    for (const float turn : {0.0f, 0.7f}) {
        Scene scene = scene_of(grid_cube(24));
        const mat4 transform = glm::rotate(glm::translate(mat4(1), vec3(30.1f * turn)), turn, vec3(1, 2, 3));
        scene.instances[0].transform = transform;
        std::vector<GivenRay> rays;
        for (const vec3 inside : {vec3(12), vec3(3.3f, 17.1f, 9.7f)}) {
            const vec3 origin = transform_point(transform, inside);
            for (const mat3& triangle : triangles_of(scene)) {
                for (int i = 0; i < 3; ++i) {
                    rays.push_back({origin, 0, triangle[i] - origin});
                    rays.push_back({origin, 0, glm::normalize(0.5f * (triangle[i] + triangle[(i + 1) % 3]) - origin)});
                }
            }
        }
        // Again with each ray 32 times over, so that packets take them.
        for (size_t i = 0, count = rays.size(); i < 32 * count / 3; ++i) rays.push_back(rays[i / 32 * 3 + i / 32 % 2]);
        expect_all_hit(scene, rays);
        scene.instances.push_back({0, glm::translate(mat4(1), vec3(100))});
        expect_all_hit(scene, rays);
    }
}

/// Narrow bundles stay together to the end. Wider ones meet too many leaves or fill their queue, and split up midway.
TEST(Hits, OfBundlesOfAnyWidthEqualBruteForce) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> uniform(-1, 1);
    const auto point = [&] { return vec3{uniform(random), uniform(random), uniform(random)}; };
    std::vector<mat3> triangles(3000);
    for (mat3& triangle : triangles) {
        const vec3 centre = point();
        triangle = mat3{centre + 0.08f * point(), centre + 0.08f * point(), centre + 0.08f * point()};
    }
    std::vector<GivenRay> rays;
    std::vector<float> expected;
    for (int bundle = 0; bundle < 120; ++bundle) {
        const vec3 origin = 1.5f * point(), direction = glm::normalize(0.5f * point() - origin);
        const float width = std::ldexp(1.0f, -1 - bundle % 10), aperture = bundle % 3 == 0 ? width : 0;
        for (int i = 0; i < 32; ++i) {
            rays.push_back({origin + aperture * point(), 0, direction + width * point()});
            expected.push_back(brute_force_distance(triangles, rays.back()));
        }
    }
    ASSERT_THAT(std::ranges::count(expected, -1), testing::AllOf(testing::Gt(300), testing::Lt(3000)));
    const auto check = [&](const auto& hits) {
        for (size_t i = 0; i < rays.size(); ++i) ASSERT_NEAR(hits[i].t, expected[i], 1e-4) << i;
    };
    Scene scene = scene_of(triangles);
    for_each_traversal(scene, rays, check);
    scene.instances.push_back({0, glm::translate(mat4(1), vec3(0, 0, 1e6f))});
    for_each_traversal(scene, rays, check);
}

TEST(Hits, OfABundleAreNotSpoiltByOneInfiniteRay) {
    std::vector<GivenRay> rays(32, {vec3(1.5f), 0, {1, 0.2f, 0.1f}});
    rays[7].direction.x = infinity;
    for_each_traversal(scene_of(grid_cube(3)), rays, [](const auto& hits) { EXPECT_FLOAT_EQ(hits[0].t, 1.5f); });
}

TEST(Hits, FindATinyTriangle) {
    for (const vec3 corner : {vec3(0), vec3(1, 2, 3)}) {
        const Scene scene = scene_of({mat3(corner, corner + vec3(1e-5f, 0, 0), corner + vec3(0, 1e-5f, 0))});
        expect_all_hit(scene, {{corner + vec3(3e-6f, 3e-6f, 1), 0, {0, 0, -1}}});
    }
}

TEST(Hits, OfAxisParallelRaysInTheBoxesPlanesEqualBruteForce) {
    const std::vector<mat3> triangles = grid_cube(6);
    std::vector<GivenRay> rays;
    for (int place = 0; place < 9 * 9; ++place) {
        for (int kind = 0; kind < 3 * 8; ++kind) {
            const int axis = kind / 8;
            const ivec2 across(place % 9 - 1, place / 9 - 1);
            vec3 origin(2.5f), direction(0);
            origin[(axis + 1) % 3] = across.x;
            origin[(axis + 2) % 3] = across.y;
            direction[axis] = 1;
            rays.push_back({origin, 0, direction * vec3(kind & 1 ? -1 : 1, kind & 2 ? -1 : 1, kind & 4 ? -1 : 1)});
        }
    }
    for_each_traversal(scene_of(triangles), rays, [&](const auto& hits) {
        for (size_t i = 0; i < rays.size(); ++i)
            ASSERT_NEAR(hits[i].t, brute_force_distance(triangles, rays[i]), 1e-5) << i;
    });
}

TEST(Hits, SurviveAThousandCopiesOfOneTriangle) {
    expect_all_hit(scene_of(std::vector(1000, mat3(1))), {{vec3(0), 0, vec3(1)}});
}

TEST(Hits, SurviveTrianglesThatDoubleInSizeAndDistance) {
    std::vector<mat3> triangles;
    std::vector<GivenRay> rays;
    for (int i = 0; i < 100; ++i) {
        const float size = std::ldexp(1.0f, i - 61);
        triangles.push_back(mat3(size));
        rays.push_back({vec3(0.3f * size), 0, vec3(1)});
    }
    rays.push_back({vec3(1e12f), 0, vec3(-1)});
    for_each_traversal(scene_of(triangles), rays, [&](const auto& hits) {
        for (int i = 0; i < 100; ++i) EXPECT_EQ(hits[i].triangle, i);
        EXPECT_EQ(hits[100].triangle, 99);
    });
}

TEST(Hits, CountTheirWork) {
    RayCaster caster(test_context(), scene_of({mat3(1)}));
    const std::vector<GivenRay> rays{{vec3(0), 0, vec3(1)}, {vec3(5), 0, vec3(1)}};
    for (const bool coherent : {true, false}) {
        const RayWork work = caster.count_work(rays, default_strategy(), coherent);
        EXPECT_EQ(work.nodes, 1);
        EXPECT_EQ(work.pairs, 0.5);
        EXPECT_THAT(work.node_steps, testing::AnyOf(0.5, 1)) << "a warp takes both rays in one turn";
    }
}

TEST(Hits, MissForRaysThatMakeNoSense) {
    const float nan = std::nanf("");
    const std::vector<GivenRay> rays{
        {vec3(nan), 0, vec3(1)}, {vec3(1), 0, vec3(nan)}, {vec3(1), 0, vec3(0)}, {vec3(1), 5, vec3(1), 1}};
    for_each_traversal(scene_of(grid_cube(3)), rays,
                       [](const auto& hits) { EXPECT_EQ(std::ranges::count(hits, -1, &FoundHit::t), 4); });
}

}  // namespace
}  // namespace rayscope::test
