#include "model/zero_sums.h"

#include "core/sort.h"
#include "data/cell_store.h"

namespace boxclust {

namespace {

// The step between nodes, in the logarithm of the weight or in standard deviations. The error grows
// as its square, and the time as the square of its inverse.
constexpr double kStep = 0.25;
// A Poisson zero is linear in its base, so the step only keeps the nodes within a float.
constexpr double kLinearStep = 8;
// Gaussian weights past this are all far beyond the reach of Huber's loss.
constexpr double kFarthest = 50;

WeightGrid::Place place_on(const WeightGrid& grid, double weight) {
  if (grid.adds) weight = std::clamp(weight, -kFarthest, kFarthest);
  const auto node =
      static_cast<std::int32_t>(std::floor((grid.adds ? weight : std::log(weight)) / grid.step));
  const double below = grid.weight_of(node);
  return {node, static_cast<float>((weight - below) / (grid.weight_of(node + 1) - below))};
}

std::pair<std::int32_t, std::int32_t> node_range(const Elements& elements,
                                                 const std::vector<WeightGrid::Place>& places) {
  std::int32_t lowest = places[elements[0]].node;
  std::int32_t highest = lowest;
  for (const Index element : elements) {
    lowest = std::min(lowest, places[element].node);
    highest = std::max(highest, places[element].node);
  }
  return {lowest, highest + 1};
}

std::size_t span(std::int32_t lowest, std::int32_t highest) {
  return static_cast<std::size_t>(highest - lowest) + 1;
}

}  // namespace

WeightGrid::WeightGrid(const Expectation& expectation, const std::vector<Index>& dim,
                       const Undirected& undirected)
    : adds(expectation.adds()), step(expectation.family == Family::kPoisson ? kLinearStep : kStep) {
  for (std::int32_t node = -kListedNodes; node < kListedNodes; ++node)
    listed_weights.push_back(adds ? node * step : std::exp(node * step));
  for (std::size_t mode = 0; mode < dim.size(); ++mode) {
    places.emplace_back(dim[mode]);
    place_mode(expectation, mode, undirected);
  }
}

void WeightGrid::place_mode(const Expectation& expectation, std::size_t mode,
                            const Undirected& undirected) {
  const std::vector<float>& weights = expectation.weights[mode];
  for (std::size_t e = 0; e < places[mode].size(); ++e)
    places[mode][e] = place_on(*this, weights[e]);
  if (mode != undirected.first) return;
  loops.resize(places[mode].size());
  for (std::size_t e = 0; e < loops.size(); ++e)
    loops[e] = place_on(*this, expectation.combine(weights[e], weights[e]));
}

void ZeroSums::add_slices(const Query& query, const Box& box, std::size_t mode,
                          const Elements& elements, const Cover& cover, const Holds& holds,
                          Answers* sums) {
  query_ = query;
  query_.less_zero = false;
  cover_ = &cover;
  holds_ = &holds;
  begin_cross_section();
  for (std::size_t other = 0; other < box.size(); ++other) {
    if (other != mode) cross_with(box[other], other, grid_.places[other]);
  }
  add_to_elements(elements, mode, grid_.places[mode], 1, sums);
  if (!undirected_) return;

  // A vertex has no edge with itself, so those cells are taken off again.
  const bool along_vertices = undirected_.has(mode);
  Elements vertices = along_vertices ? elements : box[undirected_.first];
  std::sort(vertices.begin(), vertices.end());
  vertices =
      intersect(vertices, box[along_vertices ? undirected_.partner(mode) : undirected_.second]);
  if (vertices.empty()) return;
  begin_cross_section();
  for (std::size_t other = 0; other < box.size(); ++other) {
    if (other != mode && !undirected_.has(other))
      cross_with(box[other], other, grid_.places[other]);
  }
  if (along_vertices) {
    add_to_elements(vertices, mode, grid_.loops, -1, sums);
  } else {
    cross_with(vertices, undirected_.first, grid_.loops);
    add_to_elements(elements, mode, grid_.places[mode], -1, sums);
  }
}

// The sets of boxes that so many elements can have, the empty one included.
std::size_t ZeroSums::most_sets(std::size_t elements) const {
  return std::min(elements, cover_->most_held()) + 1;
}

void ZeroSums::open_tally(Tally& tally, std::size_t sets, std::int32_t lowest,
                          std::int32_t highest) {
  tally.sets.reset(holds_->words(), holds_->any() ? sets : 1);
  tally.lowest = lowest;
  tally.highest = highest;
  rows_.clear();
  bits_.resize(holds_->words());
}

// The cells at each node, from the lowest, of the boxes that are in both sets.
double* ZeroSums::row_of(Tally& tally, const Word* a, const Word* b) {
  const std::size_t width = span(tally.lowest, tally.highest);
  for (std::size_t word = 0; word < bits_.size(); ++word) bits_[word] = a[word] & b[word];
  const std::size_t first = tally.sets.number(bits_.data()) * width;
  if (first == rows_.size()) rows_.resize(first + width, 0);
  return &rows_[first];
}

void ZeroSums::close_tally(Tally& tally) {
  tally.entries.clear();
  tally.begin.assign(1, 0);
  for (const double* cells = rows_.data(); cells != rows_.data() + rows_.size();) {
    for (std::int32_t node = tally.lowest; node <= tally.highest; ++node, ++cells) {
      if (*cells != 0) tally.entries.push_back({node, *cells});
    }
    tally.begin.push_back(tally.entries.size());
  }
}

// Before any mode is crossed, the cross-section is one cell that every box holds.
void ZeroSums::begin_cross_section() {
  open_tally(cross_, 1, 0, 0);
  *row_of(cross_, holds_->relevant(), holds_->relevant()) = 1;
  close_tally(cross_);
}

void ZeroSums::cross_with(const Elements& members, std::size_t mode, const Places& places) {
  const auto [lowest, highest] = node_range(members, places);
  open_tally(side_, most_sets(members.size()), lowest, highest);
  // Most elements are in no box, and need no look-up.
  const std::vector<Word> none(holds_->words(), 0);
  row_of(side_, none.data(), none.data());
  for (const Index element : members) {
    const bool held = holds_->any() && holds_->any_of(cover_->of(mode, element));
    double* cells =
        (held ? row_of(side_, cover_->of(mode, element), holds_->relevant()) : rows_.data()) +
        (places[element].node - lowest);
    cells[0] += 1 - places[element].share;
    cells[1] += places[element].share;
  }
  close_tally(side_);

  open_tally(product_, std::size_t{cross_.sets.size()} * side_.sets.size(), cross_.lowest + lowest,
             cross_.highest + highest);
  for (Index a = 0; a < cross_.sets.size(); ++a) {
    team_.check();
    for (Index b = 0; b < side_.sets.size(); ++b) {
      double* cells = row_of(product_, cross_.sets.bits(a), side_.sets.bits(b));
      for (std::size_t i = cross_.begin[a]; i < cross_.begin[a + 1]; ++i) {
        const Tally::Entry one = cross_.entries[i];
        for (std::size_t j = side_.begin[b]; j < side_.begin[b + 1]; ++j)
          cells[one.node + side_.entries[j].node - product_.lowest] +=
              one.cells * side_.entries[j].cells;
      }
    }
  }
  close_tally(product_);
  std::swap(cross_, product_);
}

// Pools the cross-section by what holds its cells in the slice of an element that `set` holds.
void ZeroSums::pool_by_hold(const Word* set) {
  for (const Index number : pooled_) {
    Table& table = tables_[number];
    std::fill(table.cells.begin(), table.cells.end(), 0);
    table.last = -1;
  }
  pooled_.clear();
  for (Index k = 0; k < cross_.sets.size(); ++k) {
    const Word* own = cross_.sets.bits(k);
    const Holds::Pair pair = holds_->find([&](std::size_t word) { return set[word] & own[word]; });
    Index& number = table_of_[holds_->number(pair)];
    if (number == 0) {
      const std::size_t length = bases_.size() - kFloatPadding;
      const Hold hold = holds_->of(pair);
      const std::vector<float> zeros(bases_.size(), 0);
      const std::vector<float> ones(bases_.size(), 1);
      const std::vector<float> firsts(bases_.size(), hold.first);
      const std::vector<float> seconds(bases_.size(), hold.second);
      Table& table = tables_.emplace_back();
      table.answers.resize(kAnswers * bases_.size());
      table.cells.resize(span(cross_.lowest, cross_.highest));
      loops_.answer(query_,
                    {zeros.data(), bases_.data(), grid_.adds ? 0.0F : 1.0F, nullptr, ones.data(), 1,
                     firsts.data(), seconds.data(), nullptr, 0, 0, length},
                    table.answers.data(), bases_.size());
      number = static_cast<Index>(tables_.size());
    }
    Table& table = tables_[number - 1];
    if (table.last < 0) {
      pooled_.push_back(number - 1);
      table.first = cross_.highest - cross_.lowest;
      table.last = 0;
    }
    for (std::size_t i = cross_.begin[k]; i < cross_.begin[k + 1]; ++i) {
      const std::int32_t at = cross_.entries[i].node - cross_.lowest;
      table.cells[static_cast<std::size_t>(at)] += cross_.entries[i].cells;
      table.first = std::min(table.first, at);
      table.last = std::max(table.last, at);
    }
  }
}

// The pooled cross-section's answers for an element whose weight is on this node.
Answers ZeroSums::answer_at(std::int32_t node) {
  Answers found{};
  const std::size_t stride = bases_.size();
  for (const Index number : pooled_) {
    const Table& table = tables_[number];
    const float* answers = table.answers.data() + (node + cross_.lowest - first_node_);
    for (auto at = static_cast<std::size_t>(table.first);
         at <= static_cast<std::size_t>(table.last); ++at) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kAnswers; ++k)
        found[k] += table.cells[at] * answers[k * stride + at];
    }
  }
  return found;
}

void ZeroSums::add_to_elements(const Elements& elements, std::size_t mode, const Places& places,
                               double sign, Answers* sums) {
  const auto [lowest, highest] = node_range(elements, places);
  first_node_ = cross_.lowest + lowest;
  bases_.assign(span(first_node_, cross_.highest + highest) + kFloatPadding, 1);
  for (std::size_t at = 0; at + kFloatPadding < bases_.size(); ++at) {
    const double base = grid_.weight_of(first_node_ + static_cast<std::int32_t>(at));
    bases_[at] = static_cast<float>(std::min(base, 1.0 / kLeastBase));
  }
  tables_.clear();
  pooled_.clear();
  table_of_.assign(holds_->pairs(), 0);

  // The elements that the same boxes hold share one pooling. Most are in no box, which is set 0.
  open_tally(side_, most_sets(elements.size()), 0, 0);
  std::fill(bits_.begin(), bits_.end(), 0);
  side_.sets.number(bits_.data());
  Elements set_of(elements.size(), 0);
  for (std::size_t i = 0; holds_->any() && i < elements.size(); ++i) {
    Word any = 0;
    for (std::size_t word = 0; word < bits_.size(); ++word)
      any |= bits_[word] = cover_->of(mode, elements[i])[word] & holds_->relevant()[word];
    if (any != 0) set_of[i] = side_.sets.number(bits_.data());
  }
  Elements order = count_up_to(elements.size());
  const std::vector<std::size_t> begin =
      sort_by_key(order, side_.sets.size(), team_, [&](Index i) { return set_of[i]; });
  std::vector<Answers> at_node(span(lowest, highest));
  Elements known_for(at_node.size(), side_.sets.size());
  for (Index set = 0; set < side_.sets.size(); ++set) {
    team_.check();
    pool_by_hold(side_.sets.bits(set));
    const auto answers = [&, first = lowest](std::int32_t node) -> const Answers& {
      const auto at = static_cast<std::size_t>(node - first);
      if (std::exchange(known_for[at], set) != set) at_node[at] = answer_at(node);
      return at_node[at];
    };
    for (std::size_t i = begin[set]; i < begin[set + 1]; ++i) {
      const Index element = elements[order[i]];
      const WeightGrid::Place place = places[element];
      add(sums[element], answers(place.node), sign * (1 - place.share));
      add(sums[element], answers(place.node + 1), sign * place.share);
    }
  }
}

}  // namespace boxclust
