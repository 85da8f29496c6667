// A stream as bytes, little-endian: a signature and a format number; the settings and the clock;
// the slices in their order; the cells, or under a window the events; then a checksum of all that.
// That is format 1, which a directed stream with no baseline still has. Any other has format 2: the
// signature and format number, its options, the bytes of its Stream or History, and a checksum.
#include <cstring>

#include "core/hash.h"
#include "stream/monitor.h"

namespace boxclust {
namespace {

constexpr std::string_view kSignature = "boxclust stream\n";
constexpr std::uint64_t kFormat = 2;
constexpr std::uint64_t kPlainFormat = 1;

std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t sum = 0;
  for (const char byte : bytes)
    sum = (sum ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3ULL + 1;
  return mix(sum);
}

void require(bool sound) {
  if (!sound) throw Error("The saved stream is damaged or cut short. Use another copy of it.");
}

struct Writer {
  void whole(std::uint64_t value, std::size_t width = 8) {
    for (std::size_t i = 0; i < width; ++i) bytes += static_cast<char>(value >> 8 * i & 255U);
  }
  void real(double value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(bits));
    whole(bits);
  }
  void weight(Weight value) {
    whole(static_cast<std::uint64_t>(value));
    whole(static_cast<std::uint64_t>(value >> 64U));
  }
  void text(std::string_view value) {
    whole(value.size(), 4);
    bytes += value;
  }

  std::string bytes;
};

struct Reader {
  std::string_view take(std::size_t count) {
    require(count <= bytes.size());
    const std::string_view part = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return part;
  }
  std::uint64_t whole(std::size_t width = 8) {
    const std::string_view part = take(width);
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < width; ++i)
      value |= std::uint64_t{static_cast<std::uint8_t>(part[i])} << 8 * i;
    return value;
  }
  Index below(std::size_t limit) {
    const std::uint64_t value = whole(4);
    require(value < limit);
    return static_cast<Index>(value);
  }
  double real() {
    const std::uint64_t bits = whole();
    double value = 0;
    std::memcpy(&value, &bits, sizeof(value));
    require(!std::isnan(value));
    return value;
  }
  Weight weight() {
    const std::uint64_t low = whole();
    const std::uint64_t high = whole();
    require(static_cast<double>(high) <= 2 * kMostMass);
    return high * kUnitWeight + low;
  }
  double amount() {
    const double value = real();
    require(std::isfinite(value) && value >= 0);
    return value;
  }
  std::string_view text() {
    const std::string_view value = take(whole(4));
    require(value.find('\0') == std::string_view::npos);
    return value;
  }

  std::string_view bytes;
  std::uint64_t format = 0;
};

Reader open(std::string_view bytes) {
  if (bytes.substr(0, kSignature.size()) != kSignature)
    throw Error("The file is not a saved stream. Give one that `stream_save()` wrote.");
  require(bytes.size() >= kSignature.size() + 12);
  const std::string_view body = bytes.substr(0, bytes.size() - 8);
  Reader reader{body.substr(kSignature.size())};
  const std::uint64_t format = reader.format = reader.whole(4);
  if (format > kFormat) {
    throw Error("This stream was saved by a newer version of boxclust (format " +
                std::to_string(format) + "). Update boxclust to open it.");
  }
  require(format >= kPlainFormat && Reader{bytes.substr(body.size())}.whole() == checksum(body));
  return reader;
}

void write_settings(Writer& out, const Stream::Settings& settings) {
  out.whole(settings.modes.size(), 4);
  for (const std::string& mode : settings.modes) out.text(mode);
  out.real(settings.window);
  out.whole(settings.window_unit, 4);
  out.whole(settings.time_unit, 4);
}

Stream::Settings read_settings(Reader& in) {
  Stream::Settings chosen;
  chosen.modes.resize(in.below(kMaxModes + 1));
  for (std::string& mode : chosen.modes) mode = in.text();
  chosen.window = in.real();
  chosen.window_unit = in.below(2);
  chosen.time_unit = in.below(4);
  require(chosen.modes.size() >= 2 && chosen.window >= 0);
  return chosen;
}

}  // namespace

std::string Stream::sealed(std::string_view body) {
  Writer out{std::string(body)};
  out.whole(checksum(body));
  return std::move(out.bytes);
}

std::string Stream::save() const {
  check_whole();
  Writer out{std::string(kSignature)};
  out.whole(kPlainFormat, 4);
  write_settings(out, settings);
  out.real(now_);
  out.real(events_);

  Elements numbers(slices_.size());
  Index next = 0;
  out.whole(dense_.order().size(), 4);
  for (const Ordering::Item& item : dense_.order().items()) {
    numbers[item.slice] = next++;
    out.whole(slices_[item.slice].mode, 4);
    out.text(slices_[item.slice].label);
    out.whole(dense_.birth(item.slice));
    out.whole(item.kept ? 1 : 0, 4);
  }
  const CellTable& cells = dense_.cells();
  const auto write_cell = [&](Index entry, Weight weight) {
    for (std::size_t mode = 0; mode < cells.modes(); ++mode)
      out.whole(numbers[cells.cell(entry)[mode]], 4);
    out.weight(weight);
  };
  out.whole(windowed() ? queue_.size() : cells.size());
  for (const Event& event : queue_) {
    write_cell(event.entry, event.weight);
    out.real(event.time);
  }
  for (Index entry = 0; entry < cells.end() && !windowed(); ++entry) {
    if (cells.balance(entry).value == 0) continue;
    write_cell(entry, cells.balance(entry).value);
    out.weight(cells.balance(entry).doubt);
  }
  return sealed(out.bytes);
}

std::unique_ptr<Stream> Stream::load(std::string_view bytes) {
  Reader in = open(bytes);
  require(in.format == kPlainFormat);
  const Settings chosen = read_settings(in);
  auto stream = std::make_unique<Stream>(chosen);
  stream->now_ = in.real();
  stream->events_ = in.real();

  DenseStream& dense = stream->dense_;
  std::vector<Ordering::Item> items;
  for (std::uint64_t left = in.whole(4); left > 0; --left) {
    const Index mode = in.below(chosen.modes.size());
    const Index slice = stream->intern(mode, in.text());
    const std::uint64_t birth = in.whole();
    require(slice == items.size() && birth < DenseStream::kModeStep / 2);
    dense.set_birth(slice, mode, birth);
    items.push_back({0, slice, in.below(2) == 1});
  }
  Cell cell{};
  for (std::uint64_t left = in.whole(); left > 0; --left) {
    for (std::size_t mode = 0; mode < chosen.modes.size(); ++mode) {
      cell[mode] = in.below(items.size());
      require(stream->slices_[cell[mode]].mode == mode);
    }
    Balance balance{in.weight()};
    const double time = stream->windowed() ? in.real() : 0;
    if (!stream->windowed()) {
      balance.doubt = in.weight();
      require(dense.cells().find(cell.data()) == kNone);
    }
    const Index entry = dense.fill(cell.data(), balance);
    require(balance.value > 0 && to_double(dense.mass()) <= 2 * kMostMass);
    if (stream->windowed()) stream->queue_.push_back({balance.value, time, entry});
  }
  require(in.bytes.empty());
  for (const Ordering::Item& item : items) require(!dense.cells().links(item.slice).empty());
  dense.arrange(items);
  return stream;
}

// The settings and the clocks; the slices; the cells; then the runs in the window.
std::string History::save() const {
  check_whole();
  Writer out;
  write_settings(out, settings);
  for (const double value : {now_, age_, since_halving_, events_, weighted_events_, weight_})
    out.real(value);
  const auto write_tally = [&](const Tally& tally) {
    out.real(tally.held);
    out.real(tally.past);
    out.real(tally.unusual);
  };
  write_tally(whole_);
  Elements slice_numbers(slices_.size());
  out.whole(slices_.size() - free_.size());
  for (Index slice = 0, next = 0; slice < slices_.size(); ++slice) {
    if (slices_[slice].mode == kNone) continue;
    slice_numbers[slice] = next++;
    out.whole(slices_[slice].mode, 4);
    out.text(slices_[slice].label);
    write_tally(slices_[slice].tally);
  }
  Elements cell_numbers(tallies_.size());
  out.whole(cells_.size());
  for (Index entry = 0, next = 0; entry < tallies_.size(); ++entry) {
    if (tallies_[entry].runs == 0 && tallies_[entry].past == 0) continue;
    cell_numbers[entry] = next++;
    for (std::size_t mode = 0; mode < cells_.modes(); ++mode)
      out.whole(slice_numbers[cells_.cell(entry)[mode]], 4);
    write_tally(tallies_[entry]);
  }
  out.whole(queue_.size());
  for (const Run& run : queue_) {
    for (const double value : {run.time, run.weight, run.ordinary}) out.real(value);
    out.whole(cell_numbers[run.entry], 4);
  }
  return std::move(out.bytes);
}

std::unique_ptr<History> History::load(std::string_view bytes) {
  Reader in{bytes};
  auto loaded = std::make_unique<History>(read_settings(in));
  History& own = *loaded;
  own.now_ = in.real();
  for (double* value :
       {&own.age_, &own.since_halving_, &own.events_, &own.weighted_events_, &own.weight_})
    *value = in.amount();
  const auto read_tally = [&] { return Tally{in.amount(), in.amount(), in.amount()}; };
  own.whole_ = read_tally();
  for (std::uint64_t i = 0, count = in.whole(); i < count; ++i) {
    const Index mode = in.below(own.cells_.modes());
    require(own.intern(mode, in.text()) == i);
    own.slices_.back().tally = read_tally();
  }
  Cell cell{};
  for (std::uint64_t i = 0, count = in.whole(); i < count; ++i) {
    for (std::size_t mode = 0; mode < own.cells_.modes(); ++mode) {
      cell[mode] = in.below(own.slices_.size());
      require(own.slices_[cell[mode]].mode == mode);
    }
    require(own.enter(cell.data()) == i);
    own.tallies_.back() = read_tally();
  }
  for (std::uint64_t left = in.whole(); left > 0; --left) {
    own.queue_.push_back({in.real(), in.amount(), in.amount(), in.below(own.tallies_.size())});
    require(own.queue_.back().ordinary > 0);
    own.each_tally(own.queue_.back().entry, [](Tally& tally) { ++tally.runs; });
  }
  // A cell with neither would be taken for a free entry, and left out of the next file.
  for (const Tally& tally : own.tallies_) require(tally.runs > 0 || tally.past > 0);
  require(in.bytes.empty());
  return loaded;
}

std::string Monitor::save() const {
  if (!history_ && options_.undirected.empty()) return stream_->save();
  Writer out{std::string(kSignature)};
  out.whole(kFormat, 4);
  out.whole(options_.history ? 1 : 0, 4);
  out.whole(options_.undirected.empty() ? 0 : 1, 4);
  for (const Index mode : options_.undirected) out.whole(mode, 4);
  out.bytes += history_ ? history_->save() : stream_->save();
  return Stream::sealed(out.bytes);
}

std::unique_ptr<Monitor> Monitor::load(std::string_view bytes) {
  Reader in = open(bytes);
  std::unique_ptr<Monitor> monitor(new Monitor);
  Options& options = monitor->options_;
  if (in.format != kPlainFormat) {
    options.history = in.below(2) == 1;
    if (in.below(2) == 1) options.undirected = {in.below(kMaxModes), in.below(kMaxModes)};
    bytes = in.bytes;
  }
  if (options.history) {
    monitor->history_ = History::load(bytes);
  } else {
    monitor->stream_ = Stream::load(bytes);
  }
  const Elements& pair = options.undirected;
  require(pair.empty() || (pair[0] < pair[1] && pair[1] < monitor->settings().modes.size()));
  return monitor;
}

}  // namespace boxclust
