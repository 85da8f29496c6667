// A test for counts that are mostly zeros, such as the weights of a graph, which looks only at
// which cells are not zero. It trusts no family, since no count can be too large for it.
//
// The shuffle test compares a box with cells of like margins, so it is blind to a box that holds
// most of them. Here a cell's chance of being present is the product of its elements' shares.
#ifndef BOXCLUST_TEST_PRESENCE_TEST_H
#define BOXCLUST_TEST_PRESENCE_TEST_H

#include "data/cell_store.h"
#include "geometry/cover.h"

namespace boxclust {

// No wrong link puts a box of ones this many times above its margins, so past that it needs no
// shuffle test.
constexpr double kBeyondLink = 2;

// The logarithm of Hoeffding's bound for a box chosen blindly, whose cells under the `earlier`
// boxes count as zeros. It is 0 where the test does not apply.
double log_presence_bound(const CellStore& store, const Box& box, const Cover& earlier, Team& team);

}  // namespace boxclust

#endif
