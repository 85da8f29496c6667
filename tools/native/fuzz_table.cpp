// A libFuzzer harness for the reading of tables, baskets and Matrix Market headers. The reading in
// pieces must agree with one plain pass over the rows.
#include <cstdlib>

#include "data/header.h"
#include "data/table.h"

using namespace boxclust;

namespace {

void compare(std::string_view text, const Dialect& dialect, std::size_t width, bool as_text) {
  Team team(1, nullptr);
  const CheckedTable table = check_table(text, dialect, width, as_text, "/dev/null", team);
  Rows rows(text, dialect, [] {});
  std::size_t row = 0;
  for (; rows.next(); ++row) {
    for (std::size_t at = 0; at < width; ++at) {
      const CheckedColumn& column = table.columns[at];
      if (column.codes.empty()) continue;
      const int code = column.codes.at(row);
      const std::string found = column.type == ColumnType::kText
                                    ? std::string(column.labels.text(static_cast<Index>(code)))
                                    : std::to_string(code);
      if (found != rows.fields().at(at)) std::abort();
    }
  }
  if (row != table.rows) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string text(reinterpret_cast<const char*>(data), size);
  // Now and then, the text is made long enough to be read in several pieces.
  const std::string given = text;
  while (size % 64 == 63 && text.size() < 400000) text += given;
  const Poll poll = [] {};
  try {
    read_matrix_market({text, {' ', '"', "", 0}, poll});
  } catch (const Error&) {
  }
  try {
    const char quote = size % 5 == 0 ? '\0' : '"';
    Dialect dialect{'\n', '\0', size % 3 == 0 ? "#" : "", 0};
    dialect.separator = detect_separator({text, dialect, poll}, quote, size % 7 == 0);
    dialect.quote = quote;
    const Top top = find_top({text, dialect, poll}, {{"a", "value"}, {}, true});
    dialect.skip = top.skip;
    compare(text, dialect, top.names.size(), size % 2 == 0);
  } catch (const Error&) {
  }
  return 0;
}
