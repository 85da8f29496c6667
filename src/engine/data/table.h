// This checks the rows of a table, numbers the labels in its columns of text, and copies its
// columns of numbers for fread() to parse.
//
// fread() cannot be told to stop guessing: it drops the rows above those that it trusts, mends
// quotes, and reads "#REF!" as NaN. So it is only given what has passed here. It would also make an
// R string of every field, which takes longer than all the rest.
#ifndef BOXCLUST_DATA_TABLE_H
#define BOXCLUST_DATA_TABLE_H

#include "data/dictionary.h"
#include "data/rows.h"

namespace boxclust {

// The narrowest type that loses nothing of a column. Integers also print as they were typed.
enum class ColumnType : std::uint8_t { kEmpty, kInteger, kNumber, kText };

struct alignas(64) CheckedColumn {
  ColumnType type = ColumnType::kEmpty;
  // For text, the number of each row's label, from 1. For integers that were not copied, their
  // values.
  Dictionary labels;
  std::vector<int> codes;
};

struct CheckedTable {
  std::vector<CheckedColumn> columns;
  std::size_t rows = 0;
  // The first row and line, from 1, of each run of rows on consecutive lines.
  std::vector<double> run_rows;
  std::vector<double> run_lines;
};

// Each row must have `width` fields. The columns that get no codes go to the file `copy`, parted by
// tabs. With `numbers_as_text`, numbers that are not integers count as text.
CheckedTable check_table(std::string_view text, const Dialect& dialect, std::size_t width,
                         bool numbers_as_text, const std::string& copy, Team& team);

}  // namespace boxclust

#endif
