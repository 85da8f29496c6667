// A libFuzzer harness for loading saved streams. It mends the checksum, so that mutations reach the
// checks behind it, and then uses whatever loads.
#include <cstdlib>

#include "stream/monitor.h"

using namespace boxclust;

namespace {

// Adds to the cells of the stream's box or, without a window, takes from them, and then lets
// everything expire.
void exercise(Monitor& monitor) {
  const Poll poll = [] {};
  const int code = 1;
  for (std::size_t step = 0; step < 8; ++step) {
    const double weight = step % 2 == 0 || std::isfinite(monitor.settings().window) ? 1.5 : -1;
    const double time = step < 4 ? 20 + static_cast<double>(step) : 1e300;
    std::vector<std::string> labels;
    for (const std::vector<std::string_view>& side : monitor.box(poll).members)
      labels.emplace_back(side.empty() ? "new" : side[step % side.size()]);
    labels.resize(monitor.settings().modes.size(), "new");
    Batch batch{1, {}, {}, &weight, &time};
    for (const std::string& label : labels) {
      batch.labels.push_back({label});
      batch.codes.push_back(&code);
    }
    try {
      monitor.push(batch, poll, [](std::size_t) {});
    } catch (const Error&) {
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  std::unique_ptr<Monitor> stream;
  try {
    stream =
        Monitor::load(size < 8 ? std::string(bytes) : Stream::sealed(bytes.substr(0, size - 8)));
  } catch (const Error&) {
    return 0;
  }
  // What loads must also save and load again.
  if (Monitor::load(stream->save())->score() != stream->score()) std::abort();
  exercise(*stream);
  return 0;
}
