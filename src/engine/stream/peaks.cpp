#include "stream/peaks.h"

#include <algorithm>
#include <set>

namespace boxclust {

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

}  // namespace boxclust
