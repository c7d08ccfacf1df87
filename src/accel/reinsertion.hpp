#pragma once

#include "accel/binary_tree.hpp"

namespace rayscope {

/// Moves subtrees to where they add least area (Meister and Bittner 2018, "Parallel reinsertion for bounding volume
/// hierarchy optimization"). The result does not depend on the number of threads.
void reinsert_subtrees(BinaryTree& tree);

}  // namespace rayscope
