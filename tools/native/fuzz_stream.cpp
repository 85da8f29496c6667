// A libFuzzer harness for loading saved streams. It mends the checksum, so that mutations reach the
// checks behind it, and then uses whatever loads.
#include <cstdlib>

#include "stream/stream.h"

using namespace boxclust;

namespace {

// Takes a little off some cells, or under a window adds to them, and then lets everything expire.
void exercise(Stream& stream) {
  const CellTable& cells = stream.dense().cells();
  const int code = 1;
  for (Index step = 0; step < 8 && step < cells.end(); ++step) {
    if (cells.balance(step).value == 0) continue;
    const double weight = step % 2 == 0 || std::isfinite(stream.settings.window)
                              ? 1.5
                              : -to_double(cells.balance(step).value);
    const double time = step < 4 ? 20 + step : 1e300;
    std::vector<std::string> labels;
    for (std::size_t mode = 0; mode < cells.modes(); ++mode)
      labels.emplace_back(stream.label(cells.cell(step)[mode]));
    Batch batch{1, {}, {}, &weight, &time};
    for (const std::string& label : labels) {
      batch.labels.push_back({label});
      batch.codes.push_back(&code);
    }
    try {
      stream.push(
          batch, [] {}, [](std::size_t) {});
    } catch (const Error&) {
    }
    stream.box();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  std::unique_ptr<Stream> stream;
  try {
    stream =
        Stream::load(size < 8 ? std::string(bytes) : Stream::sealed(bytes.substr(0, size - 8)));
  } catch (const Error&) {
    return 0;
  }
  // What loads must also save and load again.
  if (Stream::load(stream->save())->score() != stream->score()) std::abort();
  exercise(*stream);
  return 0;
}
