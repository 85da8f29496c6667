#include "search/climb/starts.h"

#include <functional>

#include "core/sort.h"
#include "model/least_squares.h"

namespace boxclust {
namespace {

// visit(position, score) for the stored cells in [from, to) that are above the baseline and score
// at least `least`, which `visit` may raise. Scores order the cells as their shifted values do.
template <class Visit>
void for_each_above(const Shifted& shifted, std::size_t from, std::size_t to, const double& least,
                    Visit visit) {
  const Tensor& tensor = shifted.tensor;
  if (!shifted.baseline.by_cell()) {
    const double constant = shifted.baseline.constant;
    tensor.with_values([&](const auto* values) {
      for (std::size_t i = from; i < to; ++i) {
        const double value = to_value(values[i]);
        if (value >= least && is_above(value, constant)) visit(static_cast<Index>(i), value);
      }
    });
    return;
  }
  const std::size_t copies = tensor.undirected ? 2 : 1;
  std::size_t seen = 0;
  tensor.for_each_stored(from, to, [&](const Cell& cell, double value) {
    const std::size_t i = seen++;
    if (!(value >= least && value > 0) || i % copies != 0) return;
    const double expected = shifted.baseline.at(cell);
    if (value - expected >= least && is_above(value, expected))
      visit(static_cast<Index>(from + i / copies), value - expected);
  });
}

// Keeps the `count` greatest scores and gives the least of them.
double cut_to(std::vector<double>& scores, std::size_t count) {
  const auto last = scores.begin() + static_cast<std::ptrdiff_t>(count - 1);
  std::nth_element(scores.begin(), last, scores.end(), std::greater<>());
  scores.resize(count);
  return scores.back();
}

// The score of the cell in last place, or 0 if there is room for all.
double last_place(const Shifted& shifted, std::size_t count, Team& team) {
  if (count >= shifted.tensor.stored) return 0;
  struct alignas(64) Pool {
    std::vector<double> scores;
    double least = 0;
  };
  std::vector<Pool> pools(team.size());
  team.for_ranges(shifted.tensor.stored, kCellsPerJob,
                  [&](std::size_t from, std::size_t to, std::size_t worker) {
                    Pool& pool = pools[worker];
                    if (pool.least > shifted.margins.highest) return;
                    for_each_above(shifted, from, to, pool.least, [&](Index, double score) {
                      pool.scores.push_back(score);
                      if (pool.scores.size() == 2 * count)
                        pool.least = std::nextafter(cut_to(pool.scores, count), 2.0);
                    });
                  });
  std::vector<double> scores;
  for (const Pool& pool : pools)
    scores.insert(scores.end(), pool.scores.begin(), pool.scores.end());
  return scores.size() < count ? 0 : cut_to(scores, count);
}

// Groups the cells above the baseline by their elements in `keys`, and makes a box of the best
// `count` groups by score(shifted sum, cells).
template <class Score>
std::vector<Box> group_starts(const Shifted& shifted, const std::vector<std::size_t>& keys,
                              std::size_t count, Team& team, Score score) {
  const Tensor& tensor = shifted.tensor;
  const std::size_t modes = tensor.modes();
  const auto keyed = [&](std::size_t mode) {
    return std::count(keys.begin(), keys.end(), mode) > 0;
  };
  // Mirror images make a vertex's whole neighbourhood one group; otherwise they would repeat
  // groups.
  const bool mirror =
      tensor.undirected && keyed(tensor.undirected.first) != keyed(tensor.undirected.second);
  std::vector<Index> cells;
  std::vector<double> excess;
  for (const Index i : densest_cells(shifted, tensor.stored, team)) {
    tensor.for_each_stored(i, i + 1, [&](const Cell& cell, double value) {
      if (tensor.undirected && !mirror &&
          cell[tensor.undirected.first] > cell[tensor.undirected.second])
        return;
      cells.insert(cells.end(), cell.begin(), cell.begin() + static_cast<std::ptrdiff_t>(modes));
      excess.push_back(value - shifted.baseline.at(cell));
    });
  }
  Elements order = count_up_to(excess.size());
  for (const std::size_t mode : keys) {
    sort_together(order, tensor.dim[mode], team, [&](Index i) { return cells[i * modes + mode]; });
  }

  struct Group {
    double score;
    std::size_t from;
    std::size_t to;
  };
  std::vector<Group> groups;
  for (std::size_t from = 0, to = 0; from < order.size(); from = to) {
    const auto same = [&](std::size_t mode) {
      return cells[order[from] * modes + mode] == cells[order[to] * modes + mode];
    };
    double sum = 0;
    while (to < order.size() && std::all_of(keys.begin(), keys.end(), same))
      sum += excess[order[to++]];
    groups.push_back({score(sum, static_cast<double>(to - from)), from, to});
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const Group& a, const Group& b) { return a.score > b.score; });

  std::vector<Box> boxes(std::min(count, groups.size()), Box(modes));
  team.for_each(boxes.size(), [&](std::size_t k, std::size_t) {
    for (std::size_t mode = 0; mode < modes; ++mode) {
      Elements elements;
      for (std::size_t i = groups[k].from; i < groups[k].to; ++i) {
        const Index element = cells[order[i] * modes + mode];
        if (elements.empty() || elements.back() != element) elements.push_back(element);
      }
      sort_and_drop_repeats(elements);
      boxes[k][mode].assign(elements.begin(), elements.end());
    }
    join_vertices(tensor.undirected, boxes[k]);
  });
  return boxes;
}

}  // namespace

void Starts::get(std::size_t start, Box& box) const {
  if (tensor_ == nullptr) {
    box = boxes_[start];
    return;
  }
  Cell cell{};
  tensor_->locate(cells_[start], cell);
  box.resize(tensor_->modes());
  for (std::size_t mode = 0; mode < box.size(); ++mode) box[mode].assign(1, cell[mode]);
  join_vertices(tensor_->undirected, box);
}

std::vector<Index> densest_cells(const Shifted& shifted, std::size_t count, Team& team) {
  const double last = last_place(shifted, count, team);
  const std::size_t jobs = jobs_for(shifted.tensor.stored);
  std::vector<std::vector<Index>> sure(jobs);
  std::vector<std::vector<Index>> tied(jobs);
  team.for_ranges(
      shifted.tensor.stored, kCellsPerJob, [&](std::size_t from, std::size_t to, std::size_t) {
        std::array<std::vector<Index>, 2> found;
        for_each_above(shifted, from, to, last,
                       [&](Index i, double score) { found[score > last ? 0 : 1].push_back(i); });
        sure[from / kCellsPerJob] = std::move(found[0]);
        tied[from / kCellsPerJob] = std::move(found[1]);
      });
  std::vector<Index> cells;
  std::vector<std::size_t> tied_before(1, 0);
  for (std::size_t job = 0; job < jobs; ++job) {
    cells.insert(cells.end(), sure[job].begin(), sure[job].end());
    tied_before.push_back(tied_before.back() + tied[job].size());
  }
  if (tied_before.back() == 0) return cells;
  std::vector<std::size_t> picks(count - cells.size());
  std::iota(picks.begin(), picks.end(), std::size_t{0});
  if (picks.size() < tied_before.back()) picks = team.sample(tied_before.back(), picks.size());
  for (const std::size_t pick : picks) {
    const auto job = static_cast<std::size_t>(
        std::upper_bound(tied_before.begin(), tied_before.end(), pick) - tied_before.begin() - 1);
    cells.push_back(tied[job][pick - tied_before[job]]);
  }
  std::sort(cells.begin(), cells.end());
  return cells;
}

std::vector<Box> slice_starts(const Shifted& shifted, std::size_t mode, std::size_t count,
                              Team& team) {
  return group_starts(shifted, {mode}, count, team, [](double sum, double) { return sum; });
}

std::vector<Box> fiber_starts(const Shifted& shifted, std::size_t mode, std::size_t count,
                              Team& team) {
  std::vector<std::size_t> others;
  for (std::size_t other = 0; other < shifted.tensor.modes(); ++other) {
    if (other != mode) others.push_back(other);
  }
  return group_starts(shifted, others, count, team, power);
}

}  // namespace boxclust
