#include "stream/history.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

namespace boxclust {
namespace {

// The past is halved after this many windows. More remember rarer habits, and take more memory.
constexpr double kHalfLife = 2048;
// A cell is forgotten once its past is below this many events of the mean weight.
constexpr double kLeastPast = 0.3;
// An event whose surprises exceed this many mean weights joins the past only in part. Less keeps a
// long attack unusual for longer, and is slower to accept a lasting change.
constexpr double kOrdinarySurprise = 100;
// This share of the weight that was kept out of the past counts in the score of later events.
constexpr double kLingering = 0.001;

// The deviance of one Poisson rate for both the window and the past, if the window's is the higher.
// It allows for chance in the past too, so that a short past makes nothing surprising.
double surprise(double held, double past, double exposure) {
  if (exposure == 0 || held <= exposure * past) return 0;
  const double rate = (held + past) / (1 + exposure);
  const double of_past = past > 0 ? past * std::log(past / rate) : 0;
  return std::max(0.0, 2 * (held * std::log(held / (rate * exposure)) + of_past));
}

}  // namespace

History::History(Stream::Settings chosen)
    : settings(std::move(chosen)), cells_(settings.modes.size()), by_label_(settings.modes.size()) {
  if (!std::isfinite(settings.window) || settings.window <= 0) {
    throw Error(
        "`baseline = \"history\"` needs a finite `window` above 0. Give one a little longer than "
        "the bursts that you expect.");
  }
}

// The `plain` surprise, with two changes that rank single events better. What was unusual before
// stays a little suspect. And what has a long past counts for less, since real activity is burstier
// than Poisson's.
double History::suspicion(const Tally& tally, double exposure, double plain) {
  const double held = tally.held + kLingering * tally.unusual;
  const double value = held == tally.held ? plain : surprise(held, tally.past, exposure);
  return value > 0 ? value * std::sqrt(held / (held + tally.past)) : 0;
}

// What the window should hold for each unit of the past, or 0 with no past. It rises when the whole
// stream is busy, but does not fall when it is quiet, which would make steady cells surprising.
double History::exposure() const {
  if (whole_.past <= 0) return 0;
  return std::max(whole_.held / whole_.past, age_ > 1 ? 1 / (age_ - 1) : 0);
}

Index History::intern(std::size_t mode, std::string_view label) {
  const auto known = by_label_[mode].find(label);
  if (known != by_label_[mode].end()) return known->second;
  if (free_.empty()) {
    free_.push_back(static_cast<Index>(slices_.size()));
    slices_.emplace_back();
    cells_.reserve_slices(slices_.size());
  }
  const Index slice = free_.back();
  free_.pop_back();
  slices_[slice] = {std::string(label), static_cast<Index>(mode), {}};
  by_label_[mode].emplace(slices_[slice].label, slice);
  return slice;
}

Index History::enter(const Index* cell) {
  Index entry = cells_.find(cell);
  if (entry == kNone) {
    entry = cells_.insert(cell);
    tallies_.resize(cells_.end());
  }
  return entry;
}

void History::check_whole() const {
  if (torn_) throw Error("The stream ran out of memory. Go back to a copy from `stream_save()`.");
}

void History::check_rows(const Batch& batch) const {
  if (batch.times == nullptr && batch.size > 0)
    throw Error("A stream with a window needs the `time` of each event.");
  for (std::size_t row = 0; row < batch.size; ++row) {
    const double weight = batch.weights[row];
    const char* problem = nullptr;
    if (!(weight == 0 || (weight >= kLeastWeight && weight <= kMostMass))) {
      problem = "has a weight that is NA, negative or out of range. Give 0, or 1e-15 to 1e18.";
    } else if (!std::isfinite(batch.times[row])) {
      problem = "has a time that is NA or infinite. Give it one, or drop the row.";
    } else if (batch.times[row] < (row > 0 ? batch.times[row - 1] : now_)) {
      problem = "goes back in time. Push events in order of time.";
    }
    if (problem == nullptr) continue;
    const auto number = batch.rows != nullptr ? static_cast<std::size_t>(batch.rows[row]) : row + 1;
    throw Error("Row " + std::to_string(number) + " of `events` " + problem);
  }
}

void History::advance(double time) {
  if (!queue_.empty()) {
    const double step = std::min(time, queue_.back().time + settings.window) - now_;
    age_ += step / settings.window;
    since_halving_ += step / settings.window;
  }
  now_ = time;
  for (; !queue_.empty() && queue_.front().time + settings.window < time; queue_.pop_front()) {
    const Run& run = queue_.front();
    each_tally(run.entry, [&](Tally& tally) {
      tally.held = --tally.runs == 0 ? 0 : std::max(0.0, tally.held - run.weight);
      tally.past += run.ordinary;
      tally.unusual += run.weight - run.ordinary;
    });
  }
  if (since_halving_ >= kHalfLife) forget();
}

void History::forget() {
  since_halving_ = 0;
  ++halvings_;
  age_ = (age_ + 1) / 2;
  const auto halve = [](Tally& tally) {
    tally.past /= 2;
    tally.unusual /= 2;
  };
  halve(whole_);
  const double least = kLeastPast * weight_ / weighted_events_;
  for (Index entry = 0; entry < tallies_.size(); ++entry) {
    Tally& tally = tallies_[entry];
    if (tally.runs > 0 || tally.past / 2 >= least) {
      halve(tally);
    } else if (tally.past > 0) {
      tally = {};
      cells_.erase(entry);
    }
  }
  for (Index slice = 0; slice < slices_.size(); ++slice) {
    Slice& own = slices_[slice];
    halve(own.tally);
    if (own.mode == kNone || !cells_.links(slice).empty()) continue;
    by_label_[own.mode].erase(own.label);
    own = {};
    free_.push_back(slice);
  }
}

void History::add(Index entry, double weight) {
  const bool fresh = queue_.empty() || queue_.back().entry != entry || queue_.back().time != now_;
  if (fresh) queue_.push_back({now_, 0, 0, entry});
  each_tally(entry, [&](Tally& tally) {
    tally.held += weight;
    tally.runs += fresh ? 1 : 0;
  });
  const double scale = exposure();
  double surprises = 0;
  each_tally(entry, [&](const Tally& tally) {
    if (&tally == &whole_) return;
    const double plain = surprise(tally.held, tally.past, scale);
    surprises += plain;
    score_ += suspicion(tally, scale, plain);
  });
  weight_ += weight;
  ++weighted_events_;
  const double limit = kOrdinarySurprise * weight_ / weighted_events_;
  const double part = surprises > limit ? limit / surprises : 1;
  queue_.back().weight += weight;
  queue_.back().ordinary += weight * part * part;
}

void History::push(const Batch& batch, const Poll& poll,
                   const std::function<void(std::size_t)>& after) {
  check_whole();
  check_rows(batch);
  // The slice of each label of the batch. It holds until the next halving, which may free it.
  struct Known {
    Index slice = kNone;
    std::uint64_t halvings = 0;
  };
  std::vector<std::vector<Known>> known;
  known.reserve(batch.labels.size());
  for (const auto& labels : batch.labels) known.emplace_back(labels.size());
  Cell cell{};
  for (std::size_t row = 0; row < batch.size; ++row) {
    torn_ = true;
    if (batch.times[row] != now_) advance(batch.times[row]);
    score_ = 0;
    if (batch.weights[row] > 0) {
      for (std::size_t mode = 0; mode < known.size(); ++mode) {
        const auto code = static_cast<std::size_t>(batch.codes[mode][row] - 1);
        Known& label = known[mode][code];
        if (label.slice == kNone || label.halvings != halvings_)
          label = {intern(mode, batch.labels[mode][code]), halvings_};
        cell[mode] = label.slice;
      }
      add(enter(cell.data()), batch.weights[row]);
    }
    torn_ = false;
    ++events_;
    after(row);
    poll();
  }
}

double History::total(const DenseBox& box, double Tally::*part) const {
  std::unordered_set<Index> inside;
  Elements cheapest;
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  for (std::size_t mode = 0; mode < box.members.size(); ++mode) {
    Elements side;
    std::size_t links = 0;
    for (const std::string_view label : box.members[mode]) {
      const auto known = by_label_[mode].find(label);
      if (known == by_label_[mode].end()) continue;
      side.push_back(known->second);
      links += cells_.links(known->second).size();
    }
    inside.insert(side.begin(), side.end());
    if (links >= fewest) continue;
    fewest = links;
    cheapest = std::move(side);
  }
  std::vector<double> terms;
  for (const Index slice : cheapest) {
    const auto& links = cells_.links(slice);
    for (const Index *link = links.data(), *end = link + links.size(); link != end;
         link += cells_.modes()) {
      if (std::all_of(link + 1, link + cells_.modes(), [&](Index i) { return inside.count(i); }))
        terms.push_back(tallies_[*link].*part);
    }
  }
  // Sorted terms give the same sum in a loaded stream, whose links are in another order.
  std::sort(terms.begin(), terms.end());
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

DenseBox History::box(const Poll& poll) const {
  check_whole();
  const std::size_t modes = cells_.modes();
  const double scale = exposure();
  sums_.resize(slices_.size());
  listed_.resize(tallies_.size());
  std::vector<std::pair<Index, double>> surprises;
  surprises.reserve(std::min(queue_.size(), cells_.size()));
  double most = 0;
  for (const Run& run : queue_) {
    if (listed_[run.entry]) continue;
    listed_[run.entry] = true;
    const Tally& tally = tallies_[run.entry];
    const double value =
        surprises.emplace_back(run.entry, surprise(tally.held, tally.past, scale)).second;
    most = std::max(most, value);
    for (std::size_t mode = 0; mode < modes; ++mode) sums_[cells_.cell(run.entry)[mode]] += value;
  }
  // No element of the best box brings less than the score of the best single cell. Leaving such
  // elements out keeps the bound on the score, and saves most of the work.
  for (auto& [entry, value] : surprises) {
    listed_[entry] = false;
    for (std::size_t mode = 0; mode < modes; ++mode) {
      if (sums_[cells_.cell(entry)[mode]] * static_cast<double>(modes) < most) value = 0;
    }
  }
  for (const auto& [entry, value] : surprises) {
    for (std::size_t mode = 0; mode < modes; ++mode) sums_[cells_.cell(entry)[mode]] = 0;
  }

  DenseStream dense(modes);
  std::unordered_map<Index, Index> numbers;
  Elements slices;
  Cell cell{};
  for (const auto& [entry, value] : surprises) {
    if (value <= most * kLeastWeight) continue;
    if (poll) poll();
    for (std::size_t mode = 0; mode < modes; ++mode) {
      const Index slice = cells_.cell(entry)[mode];
      const auto [number, fresh] = numbers.try_emplace(slice, static_cast<Index>(slices.size()));
      cell[mode] = number->second;
      if (!fresh) continue;
      slices.push_back(slice);
      dense.reserve_slices(slices.size());
      dense.set_birth(cell[mode], mode, cell[mode]);
    }
    dense.fill(cell.data(), {to_weight(value / most), 0});
  }
  DenseBox found{std::vector<std::vector<std::string_view>>(modes)};
  if (slices.empty()) return found;
  Elements all(slices.size());
  std::iota(all.begin(), all.end(), 0);
  dense.peel(all, poll);
  for (const Index number : dense.order().kept_slices())
    found.members[slices_[slices[number]].mode].push_back(slices_[slices[number]].label);
  found.score = most * dense.box().score();
  found.mass = mass(found);
  return found;
}

}  // namespace boxclust
