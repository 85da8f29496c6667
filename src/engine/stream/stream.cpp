#include "stream/stream.h"

#include <algorithm>

namespace boxclust {
namespace {

// Events that expire at once are dropped together, and what is left is peeled afresh, if there are
// this many, and one for every so many cells. A fresh peel may break ties another way than single
// decrements do, so small expiries are spared it. One that empties the window leaves no ties.
constexpr std::size_t kLeastExpiry = 4096;
constexpr std::size_t kCellsPerExpiry = 8;
constexpr std::size_t kLeastEmptying = 32;

[[noreturn]] void refuse_row(const Batch& batch, std::size_t row, const std::string& problem) {
  throw Error(
      "Row " +
      std::to_string(batch.rows != nullptr ? static_cast<std::size_t>(batch.rows[row]) : row + 1) +
      " of `events` " + problem);
}

}  // namespace

// The slices of a batch's labels, which stay theirs until the batch is over.
class Stream::Pins {
 public:
  Pins(Stream& stream, const Batch& batch)
      : stream_(stream), batch_(batch), slices_(batch.labels.size()) {}

  // Not part of the constructor, so that an interrupt or a lack of memory releases what was pinned.
  void pin(const Poll& poll) {
    for (std::size_t mode = 0; mode < slices_.size(); ++mode)
      slices_[mode].reserve(batch_.labels[mode].size());
    for (std::size_t mode = 0; mode < slices_.size(); ++mode) {
      for (const std::string_view label : batch_.labels[mode]) {
        poll();
        slices_[mode].push_back(stream_.intern(mode, label));
        stream_.slices_[slices_[mode].back()].pinned = true;
      }
    }
  }
  Pins(const Pins&) = delete;
  Pins& operator=(const Pins&) = delete;
  ~Pins() {
    for (const Elements& side : slices_) {
      for (const Index slice : side) {
        stream_.slices_[slice].pinned = false;
        stream_.release(slice);
      }
    }
  }

  const Box& slices() const { return slices_; }
  void get(std::size_t row, Cell& cell) const {
    for (std::size_t mode = 0; mode < slices_.size(); ++mode)
      cell[mode] = slices_[mode][static_cast<std::size_t>(batch_.codes[mode][row] - 1)];
  }

 private:
  Stream& stream_;
  const Batch& batch_;
  Box slices_;
};

Stream::Stream(Settings chosen)
    : settings(std::move(chosen)),
      dense_(settings.modes.size()),
      by_label_(settings.modes.size()) {}

Index Stream::intern(std::size_t mode, std::string_view label) {
  const auto known = by_label_[mode].find(label);
  if (known != by_label_[mode].end()) return known->second;
  if (free_.empty()) {
    dense_.reserve_slices(slices_.size() + 1);
    // Releasing must never need memory.
    if (free_.capacity() <= slices_.size()) free_.reserve(2 * slices_.size() + 1);
    slices_.emplace_back();
    free_.push_back(static_cast<Index>(slices_.size() - 1));
  }
  const Index slice = free_.back();
  slices_[slice].label = label;
  by_label_[mode].emplace(slices_[slice].label, slice);
  slices_[slice].mode = static_cast<Index>(mode);
  free_.pop_back();
  return slice;
}

void Stream::release(Index slice) {
  if (!dense_.cells().links(slice).empty()) return;
  Slice& own = slices_[slice];
  if (own.pinned || own.mode == kNone) return;
  by_label_[own.mode].erase(own.label);
  own = {};
  free_.push_back(slice);
}

void Stream::check_whole() const {
  if (torn_)
    throw Error(
        "The stream ran out of memory in the middle of an event. Go back to a copy from "
        "`stream_save()`.");
}

void Stream::check_rows(const Batch& batch, bool ordered) const {
  double now = now_;
  double mass = to_double(dense_.mass());
  // The oldest held event and the oldest row that the window has not yet left behind.
  auto held = queue_.begin();
  std::size_t oldest = 0;
  for (std::size_t row = 0; row < batch.size; ++row) {
    const double weight = batch.weights[row];
    if (!std::isfinite(weight))
      refuse_row(batch, row,
                 "has a weight that is NA or infinite. Give it a finite one, or drop the row.");
    if (weight < 0 && (windowed() || batch.rows != nullptr))
      refuse_row(batch, row,
                 "has a negative weight. A window takes only increments, and undoes them itself.");
    if (weight != 0 && std::abs(weight) < kLeastWeight)
      refuse_row(batch, row,
                 "has a weight below the limit of 1e-15. Scale the weights up, or round it to 0.");
    if (batch.times != nullptr) {
      if (!std::isfinite(batch.times[row]))
        refuse_row(batch, row, "has a time that is NA or infinite. Give it one, or drop the row.");
      if (batch.times[row] < now)
        refuse_row(batch, row, "goes back in time. Push events in order of time.");
      now = batch.times[row];
      for (; held != queue_.end() && expired(held->time, now); ++held)
        mass -= to_double(held->weight);
      for (; expired(batch.times[oldest], now); ++oldest) mass -= batch.weights[oldest];
    }
    mass += ordered ? weight : std::abs(weight);
    if (mass > kMostMass || weight < -kMostMass)
      refuse_row(batch, row,
                 "takes the total weight past the limit of 1e18. Scale the weights down.");
  }
}

void Stream::check_balances(const Batch& batch, const Pins& pins, const Poll& poll) const {
  if (std::none_of(batch.weights, batch.weights + batch.size,
                   [](double weight) { return weight < 0; }))
    return;
  // The trial numbers the batch's own labels, so that it costs no more than the batch.
  const CellTable& cells = dense_.cells();
  CellTable trial(cells.modes());
  std::unordered_map<Index, Index> numbers;
  Box local = pins.slices();
  for (Elements& side : local) {
    for (Index& slice : side)
      slice = numbers.emplace(slice, static_cast<Index>(numbers.size())).first->second;
  }
  trial.reserve_slices(numbers.size());
  Cell cell{};
  Cell key{};
  for (std::size_t row = 0; row < batch.size; ++row) {
    poll();
    for (std::size_t mode = 0; mode < local.size(); ++mode)
      key[mode] = local[mode][static_cast<std::size_t>(batch.codes[mode][row] - 1)];
    Index entry = trial.find(key.data());
    if (entry == kNone) {
      entry = trial.insert(key.data());
      pins.get(row, cell);
      const Index real = cells.find(cell.data());
      if (real != kNone) trial.balance(entry) = cells.balance(real);
    }
    trial.balance(entry).add(to_weight(batch.weights[row]));
    if (trial.balance(entry).value < 0)
      refuse_row(batch, row,
                 "takes its cell below zero. A decrement can take only what the cell holds.");
  }
}

void Stream::expire_together(std::size_t count, const Poll& poll) {
  std::vector<DenseStream::Loss> losses(count);
  for (std::size_t k = 0; k < count; ++k) losses[k] = {queue_[k].weight, queue_[k].entry};
  torn_ = true;
  const Elements emptied = dense_.take_all(losses, [&] {
    torn_ = false;
    poll();
    torn_ = true;
  });
  queue_.erase(queue_.begin(), queue_.begin() + static_cast<std::ptrdiff_t>(count));
  for (const Index slice : emptied) release(slice);
  torn_ = false;
}

// If `poll` throws, the window has slid only part of the way, and the next event finishes that.
void Stream::expire(double now, const Poll& poll) {
  const CellTable& cells = dense_.cells();
  std::size_t count = 0;
  for (auto event = queue_.begin(); event != queue_.end() && expired(event->time, now); ++event)
    ++count;
  if (count == queue_.size() ? count >= kLeastEmptying
                             : count >= std::max(kLeastExpiry, cells.size() / kCellsPerExpiry)) {
    expire_together(count, poll);
    return;
  }
  Cell cell{};
  for (; count > 0; --count) {
    const Event& event = queue_.front();
    std::copy_n(cells.cell(event.entry), cells.modes(), cell.begin());
    torn_ = true;
    if (dense_.set(cell.data(), event.entry,
                   {cells.balance(event.entry).value - event.weight, 0}) == kNone) {
      for (std::size_t mode = 0; mode < cells.modes(); ++mode) release(cell[mode]);
    }
    queue_.pop_front();
    torn_ = false;
    if (count > 1) poll();
  }
}

void Stream::apply(const Index* cell, double weight, double time) {
  if (weight == 0) return;
  Index entry = dense_.cells().find(cell);
  Balance balance = entry == kNone ? Balance() : dense_.cells().balance(entry);
  balance.add(to_weight(weight));
  entry = dense_.set(cell, entry, balance);
  if (windowed()) queue_.push_back({to_weight(weight), time, entry});
}

void Stream::push(const Batch& batch, const Poll& poll,
                  const std::function<void(std::size_t)>& after) {
  check_whole();
  if (windowed() && batch.times == nullptr && batch.size > 0)
    throw Error("A stream with a window needs the `time` of each event.");
  check_rows(batch, true);
  Pins pins(*this, batch);
  pins.pin(poll);
  check_balances(batch, pins, poll);
  Cell cell{};
  for (std::size_t row = 0; row < batch.size; ++row) {
    if (batch.times != nullptr) now_ = batch.times[row];
    if (windowed()) expire(now_, poll);
    pins.get(row, cell);
    torn_ = true;
    apply(cell.data(), batch.weights[row], now_);
    torn_ = false;
    ++events_;
    after(row);
    poll();
  }
}

void Stream::peel(const Batch& batch, const Poll& poll) {
  check_rows(batch, false);
  Pins pins(*this, batch);
  pins.pin(poll);
  CellTable totals(settings.modes.size());
  totals.reserve_slices(slices_.size());
  Cell cell{};
  // Increments go first, so that the order of the rows plays no part.
  for (const bool increments : {true, false}) {
    for (std::size_t row = 0; row < batch.size; ++row) {
      poll();
      if ((batch.weights[row] >= 0) != increments) continue;
      pins.get(row, cell);
      const Index entry = totals.find(cell.data());
      Balance& total = totals.balance(entry != kNone ? entry : totals.insert(cell.data()));
      total.add(to_weight(batch.weights[row]));
      if (total.value < 0)
        refuse_row(batch, row,
                   "takes the total of its cell below zero. Check the negative weights.");
    }
  }
  for (Index entry = 0; entry < totals.end(); ++entry) {
    poll();
    if (totals.balance(entry).value > 0) dense_.fill(totals.cell(entry), totals.balance(entry));
  }
  Elements all;
  for (std::size_t mode = 0; mode < pins.slices().size(); ++mode) {
    for (const Index slice : pins.slices()[mode]) {
      dense_.set_birth(slice, mode, all.size());
      all.push_back(slice);
    }
  }
  sort_and_drop_repeats(all);
  dense_.peel(all, poll);
}

DenseBox Stream::box() const {
  check_whole();
  DenseBox box{std::vector<std::vector<std::string_view>>(settings.modes.size()),
               to_double(dense_.box().mass), score()};
  for (const Index slice : dense_.order().kept_slices())
    box.members[slices_[slice].mode].push_back(slices_[slice].label);
  return box;
}

}  // namespace boxclust
