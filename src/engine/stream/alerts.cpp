#include "stream/alerts.h"

#include <algorithm>
#include <set>

namespace boxclust {
namespace {

// The highest `count` peaks of the scores that are more than `window` apart, highest first. A peak
// is the first event of a run of equal scores with lower ones on both sides.
Elements highest_peaks(const double* times, const std::vector<double>& scores, double window,
                       std::size_t count) {
  Elements peaks;
  for (std::size_t from = 0, to = 0; from < scores.size(); from = to) {
    while (to < scores.size() && scores[to] == scores[from]) ++to;
    const double before = from > 0 ? scores[from - 1] : 0;
    if (scores[from] > before && (to == scores.size() || scores[from] > scores[to]))
      peaks.push_back(static_cast<Index>(from));
  }
  std::stable_sort(peaks.begin(), peaks.end(),
                   [&](Index a, Index b) { return scores[a] > scores[b]; });
  Elements chosen;
  std::set<double> taken;
  for (auto peak = peaks.begin(); peak != peaks.end() && chosen.size() < count; ++peak) {
    const auto near = taken.lower_bound(times[*peak] - window);
    if (near != taken.end() && *near <= times[*peak] + window) continue;
    taken.insert(times[*peak]);
    chosen.push_back(*peak);
  }
  return chosen;
}

}  // namespace

Alerts::Alerts(const Stream::Settings& settings, Batch events, std::size_t count, const Poll& poll,
               const std::function<void(std::size_t)>& report)
    : scores(events.size) {
  {
    Stream stream(settings);
    stream.push(events, poll, [&](std::size_t row) {
      scores[row] = stream.score();
      report(row);
    });
  }
  peaks = highest_peaks(events.times, scores, settings.window, count);

  // The peaks are known only at the end, so a second pass, up to the last, fetches their boxes.
  std::unordered_map<std::size_t, std::size_t> ranks;
  for (const Index row : peaks) ranks.emplace(row, ranks.size());
  events.size = peaks.empty() ? 0 : *std::max_element(peaks.begin(), peaks.end()) + 1;
  boxes.resize(peaks.size());
  Stream stream(settings);
  stream.push(events, poll, [&](std::size_t row) {
    if (const auto rank = ranks.find(row); rank != ranks.end()) {
      DenseBox& box = boxes[rank->second] = stream.box();
      for (auto& side : box.members) {
        for (std::string_view& label : side) label = *labels_.emplace(label).first;
      }
    }
    report(scores.size() + row);
  });
}

}  // namespace boxclust
