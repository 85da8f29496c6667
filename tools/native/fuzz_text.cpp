// A libFuzzer harness for the parser of the nclusterbox text format.
#include <cstdlib>

#include "data/text_format.h"

using namespace boxclust;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const Team team(1, nullptr);
  const TextFormat format{" \t:", ",;"};
  for (const bool boolean : {false, true}) {
    try {
      const ParsedCells cells = parse_cells(text, format, boolean, {1e3, 1e4}, team);
      for (std::size_t mode = 0; mode < cells.index.size(); ++mode) {
        if (cells.index[mode].size() != cells.values.size()) std::abort();
        for (const Index element : cells.index[mode]) {
          if (cells.labels[mode].at(element).empty()) std::abort();
        }
      }
    } catch (const Error&) {
    }
  }
  try {
    parse_boxes(text, format, 2 + size % 3, team);
  } catch (const Error&) {
  }
  return 0;
}
