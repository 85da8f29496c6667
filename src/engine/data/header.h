// These functions read the first lines of a file to learn how to read the rest: its separator,
// whether it has a header, and where the data begins.
#ifndef BOXCLUST_DATA_HEADER_H
#define BOXCLUST_DATA_HEADER_H

#include <optional>

#include "data/rows.h"

namespace boxclust {

// Whether a field was meant as a value. A spreadsheet's "#REF!" was, though it is none.
bool meant_as_value(std::string_view field);

// The separator that gives the most lines the same number of fields or, if they may be `ragged`,
// more than one. `lines` must not split them.
char detect_separator(Rows lines, char quote, bool ragged);

struct TopHints {
  std::vector<std::string_view> wanted;  // The names in the user's formula.
  std::optional<bool> header;
  bool may_have_title;
};

struct Top {
  std::vector<std::string> names;
  bool header;
  std::size_t skip;  // The lines above the data.
};

// A row is left out as a title only if a header follows it.
Top find_top(Rows rows, const TopHints& hints);

// What the banner and the size line of a Matrix Market file declare.
struct MatrixMarket {
  std::vector<double> dim;
  double entries;
  bool dense;
  bool has_values;
  int mirror;  // What an entry is multiplied by in the other triangle, or 0.
  std::size_t size_line;
  bool has_rows;
};

MatrixMarket read_matrix_market(Rows rows);

}  // namespace boxclust

#endif
