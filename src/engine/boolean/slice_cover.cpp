#include "boolean/slice_cover.h"

#include <map>
#include <numeric>

namespace boxclust {
namespace {

// The ways of sharing the boxes between rows and columns that are tried, and the turns that the two
// take in each. More cover a few more ones, and each costs a pass over the chosen slices.
constexpr std::size_t kSplits = 24;
constexpr std::size_t kTurns = 4;

}  // namespace

std::vector<BitBox> cover_with_slices(const Board& cells, const Sides& sides,
                                      const Margins& margins, std::size_t count, const Team& team) {
  if (sides.modes() != 2) return {};
  const std::unique_ptr<Board> board = cells.blank(1);
  BitBox tied = sides.blank();
  const auto box_of = [&](std::size_t mode, Index element) {
    team.check();
    BitBox box = sides.blank();
    sides.add(box, mode, element);
    board->vote(box, 1 - mode, false, kForbidden, box, tied);
    return box;
  };
  std::array<std::map<Index, Elements>, 2> known;
  const auto ones_of = [&](std::size_t mode, Index element) -> const Elements& {
    const auto [entry, is_new] = known[mode].try_emplace(element);
    if (is_new) sides.list(box_of(mode, element), 1 - mode, entry->second);
    return entry->second;
  };
  // Chooses the slices of `mode` that add most to those of the other, and returns what both cover.
  const auto choose = [&](Box& chosen, std::size_t mode, std::size_t wanted) {
    team.check();
    double covered = 0;
    std::vector<double> open = margins.totals[mode];
    for (const Index other : chosen[1 - mode]) {
      covered += margins.totals[1 - mode][other];
      for (const Index element : ones_of(1 - mode, other)) --open[element];
    }
    Elements& order = chosen[mode];
    order.resize(open.size());
    std::iota(order.begin(), order.end(), Index{0});
    const auto end = order.begin() + static_cast<std::ptrdiff_t>(std::min(wanted, order.size()));
    std::nth_element(order.begin(), end, order.end(), [&](Index a, Index b) {
      return std::pair(open[a], b) > std::pair(open[b], a);
    });
    order.erase(end, order.end());
    std::sort(order.begin(), order.end());
    for (const Index element : order) covered += open[element];
    return covered;
  };
  Box best(2);
  double most = 0;
  const std::size_t splits = std::min(kSplits, count);
  for (std::size_t split = 0; split <= splits; ++split) {
    const std::size_t rows = count * split / splits;
    for (std::size_t first = 0; first < 2; ++first) {
      Box chosen(2);
      for (std::size_t turn = first; turn < first + kTurns; ++turn) {
        const double covered = choose(chosen, turn % 2, turn % 2 == 0 ? rows : count - rows);
        if (covered > most) best = chosen;
        most = std::max(most, covered);
      }
    }
  }
  std::vector<BitBox> boxes;
  for (std::size_t mode = 0; mode < 2; ++mode) {
    for (const Index element : best[mode]) boxes.push_back(box_of(mode, element));
  }
  return boxes;
}

}  // namespace boxclust
