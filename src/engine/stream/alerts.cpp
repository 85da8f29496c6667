#include "stream/alerts.h"

#include <algorithm>

namespace boxclust {
namespace {

// Against history, the box is found this often in a window. More see more of a burst that nearly
// fills the window, and take longer.
constexpr double kLooksPerWindow = 3;
// An alert lasts while the box keeps this share of its peak's score and most of its members.
constexpr double kLastingScore = 0.25;

// A peak is the first event of a run of equal scores with lower ones on both sides.
Elements peaks_by_height(const std::vector<double>& scores) {
  Elements peaks;
  for (std::size_t from = 0, to = 0; from < scores.size(); from = to) {
    while (to < scores.size() && scores[to] == scores[from]) ++to;
    const double before = from > 0 ? scores[from - 1] : 0;
    if (scores[from] > before && (to == scores.size() || scores[from] > scores[to]))
      peaks.push_back(static_cast<Index>(from));
  }
  std::stable_sort(peaks.begin(), peaks.end(),
                   [&](Index a, Index b) { return scores[a] > scores[b]; });
  return peaks;
}

// The members of each mode must be sorted.
bool continues(const DenseBox& peak, const DenseBox& box) {
  if (box.score < kLastingScore * peak.score) return false;
  for (std::size_t mode = 0; mode < box.members.size(); ++mode) {
    const auto& own = peak.members[mode];
    const auto& other = box.members[mode];
    const auto shared = std::count_if(other.begin(), other.end(), [&](std::string_view label) {
      return std::binary_search(own.begin(), own.end(), label);
    });
    if (2 * static_cast<std::size_t>(shared) <= std::max(own.size(), other.size())) return false;
  }
  return true;
}

}  // namespace

Alerts::Alerts(const Stream::Settings& settings, const Monitor::Options& options,
               const Batch& events, std::size_t count, const Poll& poll, const Report& report)
    : scores(events.size) {
  if (options.history) {
    Monitor monitor(settings, options);
    follow_history(monitor, events, poll, report);
    choose_peaks(events.times, settings.window, count);
  } else {
    follow_densest(settings, options, events, count, poll, report);
  }
  describe(events, settings.window, options.undirected, poll);
}

void Alerts::note_box(const Monitor& monitor, std::size_t row, const Poll& poll) {
  Finding& box = noted_[static_cast<Index>(row)] = monitor.box(poll);
  for (auto& side : box.members) {
    for (std::string_view& label : side) label = *labels_.insert(std::string(label)).first;
    std::sort(side.begin(), side.end());
  }
}

void Alerts::follow_densest(const Stream::Settings& settings, const Monitor::Options& options,
                            Batch events, std::size_t count, const Poll& poll,
                            const Report& report) {
  {
    Monitor monitor(settings, options);
    monitor.push(events, poll, [&](std::size_t row) {
      scores[row] = monitor.score();
      report(row);
    });
  }
  choose_peaks(events.times, settings.window, count);

  // The peaks are known only at the end, so a second pass, up to the last, fetches their boxes.
  const std::unordered_set<std::size_t> wanted(peaks.begin(), peaks.end());
  events.size = peaks.empty() ? 0 : *std::max_element(peaks.begin(), peaks.end()) + 1;
  Monitor monitor(settings, options);
  monitor.push(events, poll, [&](std::size_t row) {
    if (wanted.count(row) > 0) note_box(monitor, row, poll);
    report(scores.size() + row);
  });
}

// Each look is at the last event of a step of time. Its score stands until the next look, or for a
// window at most.
void Alerts::follow_history(Monitor& monitor, const Batch& events, const Poll& poll,
                            const Report& report) {
  event_scores.resize(events.size);
  const double window = monitor.settings().window;
  double step_end = events.size > 0 ? events.times[0] + window / kLooksPerWindow : 0;
  double score = 0;
  double stands_until = 0;
  monitor.push(events, poll, [&](std::size_t row) {
    event_scores[row] = monitor.score();
    if (row + 1 == events.size || events.times[row + 1] > step_end) {
      note_box(monitor, row, poll);
      score = noted_.rbegin()->second.score;
      stands_until = events.times[row] + window;
      if (row + 1 < events.size) step_end = events.times[row + 1] + window / kLooksPerWindow;
    }
    scores[row] = events.times[row] <= stands_until ? score : 0;
    report(2 * row);
  });
}

// The first and last of the looks around a peak that found much the same box with no break.
std::pair<Index, Index> Alerts::episode(Index peak, const double* times, double window) const {
  const auto top = noted_.find(peak);
  if (top == noted_.end()) return {peak, peak};
  const auto reach = [&](auto look, const auto& end) {
    Index last = peak;
    for (; look != end && std::abs(times[look->first] - times[last]) <= window &&
           look->second.score <= top->second.score && continues(top->second, look->second);
         ++look)
      last = look->first;
    return last;
  };
  return {reach(std::make_reverse_iterator(top), noted_.rend()), reach(top, noted_.end())};
}

// The highest peaks that are more than a window from a higher one, and outside its episode.
void Alerts::choose_peaks(const double* times, double window, std::size_t count) {
  std::map<double, std::pair<Index, Index>> taken;  // episodes, by the time of the peak
  for (const Index peak : peaks_by_height(scores)) {
    if (peaks.size() == count) break;
    const auto next = taken.lower_bound(times[peak] - window);
    if (next != taken.end() && (next->first <= times[peak] + window || next->second.first <= peak))
      continue;
    if (next != taken.begin() && peak <= std::prev(next)->second.second) continue;
    peaks.push_back(peak);
    episodes_.push_back(taken[times[peak]] = episode(peak, times, window));
  }
}

// Finds the events of each box in the windows of its episode.
void Alerts::describe(const Batch& events, double window, const Elements& undirected,
                      const Poll& poll) {
  const double* times = events.times;
  const auto label = [&](std::size_t mode, Index row) {
    return events.labels[mode][static_cast<std::size_t>(events.codes[mode][row] - 1)];
  };
  for (std::size_t rank = 0; rank < peaks.size(); ++rank) {
    Finding& box = boxes.emplace_back(noted_.at(peaks[rank]));
    const auto [first_look, last_look] = episodes_[rank];
    const double opening = times[first_look];
    const double* oldest = std::partition_point(
        times, times + first_look, [&](double time) { return time + window < opening; });
    Index start = kNone;
    Index end = 0;
    double mass = 0;
    for (auto row = static_cast<Index>(oldest - times); row <= last_look; ++row) {
      poll();
      bool inside = events.weights[row] > 0 &&
                    (undirected.empty() || label(undirected[0], row) != label(undirected[1], row));
      for (std::size_t mode = 0; mode < box.members.size() && inside; ++mode) {
        const auto& side = box.members[mode];
        inside = std::binary_search(side.begin(), side.end(), label(mode, row));
      }
      if (!inside) continue;
      start = std::min(start, row);
      end = row;
      mass += events.weights[row];
    }
    starts.push_back(std::min(start, peaks[rank]));
    ends.push_back(start == kNone ? peaks[rank] : end);
    if (first_look == last_look) continue;
    box.mass = mass;
    box.expected *= std::max(1.0, (times[ends.back()] - times[starts.back()]) / window);
  }
}

}  // namespace boxclust
