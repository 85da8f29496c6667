// These functions read the text format of the nclusterbox program by NclusterBox's authors.
//
// A line has one field for each mode, then a value unless the file is Boolean. A field has one or
// more elements, and the line stands for their Cartesian product.
#ifndef BOXCLUST_DATA_TEXT_FORMAT_H
#define BOXCLUST_DATA_TEXT_FORMAT_H

#include <string_view>

#include "core/box.h"
#include "core/team.h"

namespace boxclust {

struct TextFormat {
  // Any of these ASCII characters, in any number, parts two fields or two elements.
  std::string_view field_separators;
  std::string_view element_separators;
};

// Labels are views of the text, numbered as they first come.
using Labels = std::vector<std::vector<std::string_view>>;

struct ParsedCells {
  Labels labels;
  std::vector<Elements> index;
  std::vector<double> values;
};

struct TextLimits {
  double line_cells;
  double cells;
};

ParsedCells parse_cells(std::string_view text, const TextFormat& format, bool boolean,
                        const TextLimits& limits, const Team& team);

struct ParsedBoxes {
  Labels labels;
  std::vector<Box> boxes;
};

// Whatever follows a line's first `modes` fields is ignored.
ParsedBoxes parse_boxes(std::string_view text, const TextFormat& format, std::size_t modes,
                        const Team& team);

}  // namespace boxclust

#endif
