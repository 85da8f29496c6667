#include "search/refine/pairs.h"

#include "core/hash.h"
#include "core/sort.h"
#include "model/shrinkage.h"

namespace boxclust {

namespace {

// About this share of the cells counts as surprising, in each direction. More would show fainter
// boxes, at a cost that grows as its square.
constexpr double kSurprisingShare = 0.07;
// For each stored cell and each unit of effort, this many shared fibers may be counted in a mode.
constexpr double kStepsPerCell = 32;
// Past so many stored cells, only this share of the further ones adds to those steps, and to the
// cells that may count as surprising. Small boxes then cost no more than the large ones.
constexpr double kManyCells = 1e6;
constexpr double kFurtherShare = 0.125;
// Listing the cells of a larger tensor takes seconds, so it needs more effort.
constexpr double kMostCells = 5e7;
// The pairs that are kept in each mode. Those of one box crowd the list, so it must be long.
constexpr std::size_t kPairsKept = 256;

// The surprising cells of one direction.
struct Listing {
  std::vector<Elements> elements;  // by mode and cell
  std::vector<float> effects;
};

double affordable_cells(const Model& model, double effort) {
  const auto stored = static_cast<double>(model.stored_cells());
  return std::min(stored, effort * (kManyCells + kFurtherShare * (stored - kManyCells)));
}

// The surprise that about kSurprisingShare of the cells reach, from a fixed sample. Gives nothing
// if far too many cells are tied there, as in dense Boolean data, where pairs say little anyway.
std::optional<double> least_surprise(const Model& model, const Cover& cover, double effort) {
  constexpr std::size_t kSample = 2048;
  const double share = std::min(kSurprisingShare * model.observed_cells(),
                                affordable_cells(model, std::max(effort, 1.0))) /
                       static_cast<double>(model.stored_cells());
  if (share >= 1) return 0.0;
  std::vector<double> surprises;
  bool down = false;
  for (std::size_t k = 0; k < kSample; ++k) {
    const std::optional<Underfit> found = model.underfit(mix(k) % model.stored_cells(), cover);
    if (!found) continue;
    surprises.push_back(found->surprise);
    down |= found->residual < 0;
  }
  const auto kept = static_cast<std::size_t>(share * kSample * (down ? 2 : 1));
  if (kept >= surprises.size()) return 0.0;
  std::sort(surprises.begin(), surprises.end(), std::greater<>());
  const double least = surprises[kept];
  const auto reaching = std::count_if(surprises.begin(), surprises.end(),
                                      [&](double surprise) { return surprise >= least; });
  const double listed =
      static_cast<double>(reaching) / kSample * static_cast<double>(model.stored_cells());
  if (listed > kManyCells * effort &&
      listed > 2 * kSurprisingShare * model.observed_cells() * (down ? 2 : 1))
    return std::nullopt;
  return least;
}

// Up, and then down.
std::array<Listing, 2> list_cells(const Model& model, const Cover& cover, double least,
                                  Team& team) {
  const Undirected& undirected = model.constraints.undirected;
  const std::size_t modes = model.constraints.dim.size();
  const Listing empty{std::vector<Elements>(modes), {}};
  std::vector<std::array<Listing, 2>> parts(jobs_for(model.stored_cells()), {empty, empty});
  team.for_ranges(model.stored_cells(), kCellsPerJob,
                  [&](std::size_t from, std::size_t to, std::size_t) {
                    model.for_each_underfit(from, to, cover, least, [&](Underfit& found) {
                      Listing& own = parts[from / kCellsPerJob][found.residual < 0 ? 1 : 0];
                      // A model may store an edge once or twice. Here it is listed in both
                      // directions.
                      if (undirected && !model.stores_each_edge_once() &&
                          found.cell[undirected.first] > found.cell[undirected.second])
                        return;
                      for (int copy = 0; copy < undirected.copies(); ++copy) {
                        for (std::size_t mode = 0; mode < modes; ++mode)
                          own.elements[mode].push_back(found.cell[mode]);
                        own.effects.push_back(static_cast<float>(found.fitted + found.residual));
                        if (undirected)
                          std::swap(found.cell[undirected.first], found.cell[undirected.second]);
                      }
                    });
                  });
  std::array<Listing, 2> all{empty, empty};
  const auto append = [](auto& to, const auto& more) {
    to.insert(to.end(), more.begin(), more.end());
  };
  for (std::array<Listing, 2>& part : parts) {
    for (std::size_t side = 0; side < 2; ++side) {
      for (std::size_t mode = 0; mode < modes; ++mode)
        append(all[side].elements[mode], part[side].elements[mode]);
      append(all[side].effects, part[side].effects);
    }
    part = {};
  }
  return all;
}

class PairCounter {
 public:
  PairCounter(const Listing& cells, const Cover& cover, const Constraints& allowed,
              std::size_t mode, double budget, const Team& team)
      : cells_(cells), cover_(cover), allowed_(allowed), mode_(mode), budget_(budget), team_(team) {
    group_fibers();
    drop_long_fibers();
    list_by_element();
  }

  // Tells whether every pair was counted.
  bool count(std::vector<Proposal>& found) {
    // A member of a box has more surprising cells than its like, so the budget goes to those first.
    Elements anchors = count_up_to(allowed_.dim[mode_]);
    keep_if(anchors, [&](Index e) { return degree(e) >= 2; });
    double steps = 0;
    for (std::size_t fiber = 0; fiber + 1 < fiber_begin_.size(); ++fiber)
      steps += square(length(fiber)) / 2;
    const bool whole = steps <= budget_;
    if (!whole)
      std::stable_sort(anchors.begin(), anchors.end(),
                       [&](Index a, Index b) { return degree(a) > degree(b); });
    std::array<std::vector<Pair>, 2> pairs;
    shared_.assign(allowed_.dim[mode_], 0);
    met_.resize(shared_.size() + 1);
    for (const Index anchor : anchors) {
      team_.check();
      if (!whole && budget_ < 0) break;
      const std::array<Pair, 2> best = best_partners(anchor, whole);
      for (std::size_t kind = 0; kind < best.size(); ++kind) {
        if (best[kind].surprise > 0) pairs[kind].push_back(best[kind]);
      }
    }
    for (std::vector<Pair>& own : pairs) {
      const auto kept = own.begin() + static_cast<std::ptrdiff_t>(std::min(own.size(), kPairsKept));
      std::partial_sort(own.begin(), kept, own.end(), [](const Pair& a, const Pair& b) {
        return a.surprise != b.surprise ? a.surprise > b.surprise : a.first < b.first;
      });
    }
    // The pairs within a known box would crowd out all others, so the two kinds take turns.
    for (std::size_t rank = 0; rank < kPairsKept && found.size() < kPairsKept; ++rank) {
      for (const std::vector<Pair>& own : pairs) {
        if (rank < own.size()) found.push_back(propose(own[rank]));
      }
    }
    return whole;
  }

 private:
  struct Pair {
    double surprise;
    Index first;
    Index second;
  };
  // A cell of an element: its fiber, and its place among the fibers' cells.
  struct Entry {
    Index fiber;
    Index place;
  };

  static double square(std::size_t count) {
    return static_cast<double>(count) * static_cast<double>(count);
  }
  std::size_t length(std::size_t fiber) const {
    return fiber_begin_[fiber + 1] - fiber_begin_[fiber];
  }
  std::size_t degree(Index element) const {
    return entry_begin_[element + 1] - entry_begin_[element];
  }

  // Sorts the cells by fiber and then by element, and keeps the fibers that have two or more.
  void group_fibers() {
    const std::vector<Elements>& elements = cells_.elements;
    Elements order = count_up_to(cells_.effects.size());
    const auto sort_by = [&](std::size_t mode) {
      const auto key = [&](Index cell) { return elements[mode][cell]; };
      if (!std::is_sorted(order.begin(), order.end(),
                          [&](Index a, Index b) { return key(a) < key(b); }))
        sort_by_key(order, allowed_.dim[mode], team_, key);
    };
    sort_by(mode_);
    for (std::size_t mode = 0; mode < elements.size(); ++mode) {
      if (mode != mode_) sort_by(mode);
    }
    const auto same_fiber = [&](Index a, Index b) {
      for (std::size_t mode = 0; mode < elements.size(); ++mode) {
        if (mode != mode_ && elements[mode][a] != elements[mode][b]) return false;
      }
      return true;
    };
    fiber_begin_.assign(1, 0);
    for (std::size_t from = 0, to = 1; from < order.size(); from = to++) {
      team_.check();
      while (to < order.size() && same_fiber(order[from], order[to])) ++to;
      if (to - from < 2) continue;
      order_.insert(order_.end(), &order[from], &order[to - 1] + 1);
      fiber_begin_.push_back(order_.size());
    }
  }

  // A hub's fiber is shared by almost any pair, says little, and costs the square of its length.
  // Where the budget is short, the longest go, but never more than half of the cells.
  void drop_long_fibers() {
    std::vector<std::size_t> lengths;
    for (std::size_t fiber = 0; fiber + 1 < fiber_begin_.size(); ++fiber)
      lengths.push_back(length(fiber));
    std::sort(lengths.begin(), lengths.end());
    constexpr std::size_t kHubFactor = 4;
    std::size_t middle = 0;
    std::size_t longest = 0;
    double steps = 0;
    std::size_t cells = 0;
    for (const std::size_t length : lengths) {
      if (2 * cells < order_.size()) middle = length;
      cells += length;
      steps += square(length) / 2;
      if (length == middle || steps <= budget_ / 2 ||
          (steps <= budget_ && length <= kHubFactor * middle))
        longest = length;
    }
    if (steps <= budget_) return;
    longest = std::max(longest, middle + middle / 2);
    std::vector<std::size_t> begin(1, 0);
    Elements kept;
    for (std::size_t fiber = 0; fiber + 1 < fiber_begin_.size(); ++fiber) {
      if (length(fiber) > longest) continue;
      kept.insert(kept.end(), &order_[fiber_begin_[fiber]],
                  &order_[fiber_begin_[fiber + 1] - 1] + 1);
      begin.push_back(kept.size());
    }
    order_ = std::move(kept);
    fiber_begin_ = std::move(begin);
  }

  // By chance, two elements share fibers in proportion to the product of their numbers of cells.
  // Those numbers are shrunk, or the members of a box would pass for busy.
  void list_by_element() {
    double pairs = 0;
    for (std::size_t fiber = 0; fiber + 1 < fiber_begin_.size(); ++fiber) {
      pairs += square(length(fiber)) - static_cast<double>(length(fiber));
      for (std::size_t place = fiber_begin_[fiber]; place < fiber_begin_[fiber + 1]; ++place) {
        members_.push_back(cells_.elements[mode_][order_[place]]);
        entries_.push_back({static_cast<Index>(fiber), static_cast<Index>(place)});
      }
    }
    entry_begin_ = sort_by_key(entries_, allowed_.dim[mode_], team_,
                               [&](const Entry& entry) { return members_[entry.place]; });
    const double cells = std::max(1.0, static_cast<double>(entries_.size()));
    std::vector<Estimate> degrees;
    degrees.reserve(allowed_.dim[mode_]);
    for (Index e = 0; e < allowed_.dim[mode_]; ++e)
      degrees.push_back({static_cast<double>(degree(e)), allowed_.dim[mode_] / cells});
    const Prior prior = learn_prior(degrees);
    for (const Estimate& own : degrees)
      busyness_.push_back(static_cast<float>(prior.shrink(own) * std::sqrt(pairs) / cells));
  }

  // The best partner that is in no box with the anchor, and the best that is. With `later_only`,
  // each pair is left to its first element.
  std::array<Pair, 2> best_partners(Index anchor, bool later_only) {
    std::size_t met = 0;
    for (std::size_t i = entry_begin_[anchor]; i < entry_begin_[anchor + 1]; ++i) {
      const std::size_t from = later_only ? entries_[i].place + 1 : fiber_begin_[entries_[i].fiber];
      const std::size_t to = fiber_begin_[entries_[i].fiber + 1];
      budget_ -= static_cast<double>(to - from);
      for (std::size_t place = from; place < to; ++place) {
        met_[met] = members_[place];
        met += shared_[members_[place]]++ == 0 ? 1 : 0;
      }
    }
    std::array<Pair, 2> bests{};
    const Word* own = cover_.of(mode_, anchor);
    const bool held = cover_.effect(own, own) != 0;
    for (std::size_t k = 0; k < met; ++k) {
      const double shared = std::exchange(shared_[met_[k]], 0);
      if (shared < 2 || met_[k] == anchor) continue;
      Pair& best = bests[held && cover_.effect(own, cover_.of(mode_, met_[k])) != 0 ? 1 : 0];
      // Poisson's likelihood ratio, which the quick test before it bounds from above.
      const double expected = busyness_[anchor] * busyness_[met_[k]];
      if (shared <= expected ||
          (shared - expected) * (shared - expected) <= 2 * expected * best.surprise)
        continue;
      const double surprise = shared * std::log(shared / expected) - shared + expected;
      if (surprise > best.surprise) best = {surprise, anchor, met_[k]};
    }
    return bests;
  }

  Proposal propose(const Pair& pair) const {
    Box box(allowed_.dim.size());
    double total = 0;
    double cells = 0;
    std::size_t j = entry_begin_[pair.second];
    for (std::size_t i = entry_begin_[pair.first]; i < entry_begin_[pair.first + 1]; ++i) {
      while (j + 1 < entry_begin_[pair.second + 1] && entries_[j].fiber < entries_[i].fiber) ++j;
      if (entries_[j].fiber != entries_[i].fiber) continue;
      for (const Index cell : {order_[entries_[i].place], order_[entries_[j].place]}) {
        for (std::size_t mode = 0; mode < box.size(); ++mode)
          box[mode].push_back(cells_.elements[mode][cell]);
        total += cells_.effects[cell];
        ++cells;
      }
    }
    for (Elements& side : box) sort_and_drop_repeats(side);
    join_vertices(allowed_.undirected, box);
    // These cells were picked for being high, so the box's own effect is less. One free step then
    // lets in the elements that have most of them.
    constexpr double kShareOfEffect = 0.8;
    return {std::move(box), kShareOfEffect * total / cells, mode_, 1};
  }

  const Listing& cells_;
  const Cover& cover_;
  const Constraints& allowed_;
  std::size_t mode_;
  double budget_;
  const Team& team_;
  // The cells by fiber, each one's element, and where each fiber begins.
  Elements order_;
  Elements members_;
  std::vector<std::size_t> fiber_begin_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> entry_begin_;
  std::vector<float> busyness_;
  Elements shared_;
  Elements met_;
};

}  // namespace

Pairs find_pairs(const Model& model, const Cover& cover, double effort, Team& team) {
  const Constraints& allowed = model.constraints;
  const auto stored = static_cast<double>(model.stored_cells());
  if (stored == 0 || stored > kMostCells * effort) return {{}, stored > 0};
  const std::optional<double> least = least_surprise(model, cover, effort);
  if (!least) return {{}, true};
  const std::array<Listing, 2> cells = list_cells(model, cover, *least, team);
  // A small box has few members in the long modes, so the two longest are where its pairs stand
  // out.
  Elements modes = count_up_to(allowed.dim.size());
  keep_if(modes, [&](Index mode) { return allowed.is_free(mode); });
  std::stable_sort(modes.begin(), modes.end(),
                   [&](Index a, Index b) { return allowed.dim[a] > allowed.dim[b]; });
  modes.resize(std::min<std::size_t>(modes.size(), 2));
  std::vector<std::vector<Proposal>> found(2 * modes.size());
  std::vector<std::uint8_t> whole(found.size(), 1);
  team.for_each(found.size(), [&](std::size_t job, std::size_t) {
    const Listing& own = cells[job % 2];
    if (own.effects.empty()) return;
    whole[job] = PairCounter(own, cover, allowed, modes[job / 2],
                             kStepsPerCell * effort *
                                 std::max<double>(affordable_cells(model, 1), kCellsPerJob),
                             team)
                         .count(found[job])
                     ? 1
                     : 0;
  });
  // The lists take turns, since their scores do not compare.
  Pairs pairs{{}, std::count(whole.begin(), whole.end(), 0) > 0};
  for (std::size_t rank = 0; rank < kPairsKept; ++rank) {
    for (std::vector<Proposal>& list : found) {
      if (rank < list.size()) pairs.proposals.push_back(std::move(list[rank]));
    }
  }
  return pairs;
}

}  // namespace boxclust
