// These types say how the tiles of a box lie in memory, for the loops that read them with vector
// instructions.
//
// A tile is a part of a box that lies wholly inside or outside every other box. Tiles form a table,
// whose columns are stored in bands of kLanes, one band after another.
#ifndef BOXCLUST_GEOMETRY_TILES_H
#define BOXCLUST_GEOMETRY_TILES_H

#include "core/box.h"

namespace boxclust {

// The columns in a band. Four doubles fill an AVX2 register.
constexpr std::size_t kLanes = 4;

// The number of a band, and one bit for each of its columns that is wanted.
struct Band {
  Index band;
  Index lanes;
};

// Some rows of some bands, in a table of `band_rows` rows a band.
struct Tiles {
  const Index* rows;
  std::size_t row_count;
  const Band* bands;
  std::size_t band_count;
  std::size_t band_rows;
};

}  // namespace boxclust

#endif
