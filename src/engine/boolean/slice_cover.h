// The ones of a row or of a column make a box that covers no zero. At high ranks the best boxes are
// mostly of this kind, and small moves seldom find the right mix of rows and columns.
#ifndef BOXCLUST_BOOLEAN_SLICE_COVER_H
#define BOXCLUST_BOOLEAN_SLICE_COVER_H

#include "boolean/board.h"

namespace boxclust {

// At most `count` such boxes, which cover many ones. None unless the tensor is a matrix.
std::vector<BitBox> cover_with_slices(const Board& cells, const Sides& sides,
                                      const Margins& margins, std::size_t count, const Team& team);

}  // namespace boxclust

#endif
