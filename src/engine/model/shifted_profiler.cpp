#include "model/shifted_profiler.h"

#include "core/sort.h"

namespace boxclust {

ShiftedProfiler::ShiftedProfiler(const ShiftedLayout& layout, const Context& context)
    : Profiler(layout.dim[layout.core.lead]),
      layout_(layout),
      context_(context),
      mask_sign_(layout.mask_is_observed ? 1 : -1),
      marks_(layout.dim),
      included_(layout.dim[layout.core.lead]),
      classes_(layout.dim.size()),
      part_(layout.dim.size()),
      sums_(layout.dim[layout.core.lead] + kPadding),
      masked_(layout.dim[layout.core.lead] + kPadding) {
  if (layout.baseline) baseline_.emplace(*layout.baseline, layout.undirected);
}

void ShiftedProfiler::profile(const Box& box, std::size_t mode, double effect, const Cover& cover,
                              std::size_t skip, bool outsiders) {
  context_.team.check();
  cover_ = &cover;
  mode_ = mode;
  effect_ = effect;
  const Index reach = outsiders ? choose_reach(box) : box[mode].back() + 1;
  for (std::size_t i = core_reach_; i < elements_.size(); ++i) included_[elements_[i]] = 0;
  core_reach_ = layout_.core.cells > 0 ? std::min(reach, layout_.core.dim[mode]) : 0;
  elements_.resize(core_reach_);
  std::iota(elements_.begin(), elements_.end(), Index{0});
  std::fill_n(worths_.data(), core_reach_, Worth{});
  for (const Index element : box[mode]) include(element);
  const bool overlaps = cover.find_crossing(box, mode, skip, relevant_);
  add_entries(box, reach, overlaps);
  add_totals(box);
  if (!overlaps) return;
  covered_.clear();
  for (const Index element : elements_) {
    if (cover.effect(cover.of(mode, element), relevant_.data()) > 0) covered_.push_back(element);
  }
  classify(box);
  add_covered();
}

// An uncovered element joins only if its slice reaches half the effect, and its total bounds that.
// The effect may yet fall, so the bound is halved again.
Index ShiftedProfiler::choose_reach(const Box& box) const {
  if (layout_.mask || !layout_.totals_bound_sums) return layout_.dim[mode_];
  const double least = (effect_ / 4 + layout_.shift) *
                       count_slice_cells(box, layout_.undirected, mode_, box[mode_][0]);
  const std::vector<double>& totals = layout_.totals[mode_];
  const auto light = std::partition_point(totals.begin(), totals.end(),
                                          [&](double total) { return total >= least; });
  return std::max(
      {static_cast<Index>(light - totals.begin()), cover_->reach(mode_), box[mode_].back() + 1});
}

inline void ShiftedProfiler::include(Index element) {
  if (element < core_reach_ || included_[element] != 0) return;
  included_[element] = 1;
  worths_[element] = {};
  elements_.push_back(element);
}

void ShiftedProfiler::add_entries(const Box& box, Index reach, bool overlaps) {
  if (!layout_.core.partial) return;
  marks_.set(box, [](std::size_t, Index) { return Index{0}; });
  const auto add = [&](const Cell& cell, double sum, double count) {
    include(cell[mode_]);
    Worth& worth = worths_[cell[mode_]];
    worth.sum += sum;
    worth.count += count;
    const double effect = overlaps ? cover_->effect(cell, relevant_.data()) : 0;
    if (effect > 0) add_at_effect(worth, effect, sum, count);
  };
  layout_.values->for_each_crossing(box, marks_, mode_, 0, reach,
                                    [&](const Cell& cell, Index value) { add(cell, value, 0); });
  if (layout_.mask) {
    layout_.mask->for_each_crossing(box, marks_, mode_, 0, reach, [&](const Cell& cell, Index) {
      add(cell, -layout_.shift * mask_sign_, mask_sign_);
    });
  }
  marks_.clear(box);
}

// Sums the fibers at `offsets_` into `sums_` and `masked_`, in batches, and calls use(first batch).
template <class Use>
void ShiftedProfiler::with_core_sums(Index length, Use use) {
  for (std::size_t first = 0; first == 0 || first < offsets_.size(); first += kMaxFibers) {
    const std::size_t count = std::min(kMaxFibers, offsets_.size() - first);
    const Index* offsets = offsets_.data() + first;
    layout_.values->add_fibers(context_.kernels, mode_, offsets, count, 0, length, 1, sums_.data());
    if (layout_.mask)
      layout_.mask->add_fibers(context_.kernels, mode_, offsets, count, 0, length, 1,
                               masked_.data());
    use(first == 0);
    std::fill_n(sums_.data(), length, 0);
    if (layout_.mask) std::fill_n(masked_.data(), length, 0);
  }
}

void ShiftedProfiler::add_totals(const Box& box) {
  const double shift = layout_.shift;
  const double inside = count_slice_cells(box, layout_.undirected, mode_, box[mode_][0]);
  const double outside = count_slice_cells(box, layout_.undirected, mode_, layout_.dim[mode_]);
  offsets_.clear();
  if (core_reach_ > 0) layout_.core.list_fibers(box, mode_, kNoMode, 0, offsets_, scratch_);
  with_core_sums(core_reach_, [&](bool first) {
    const double cells = first ? layout_.observed(outside, 0) : 0;
    for (const Index element : elements_) {
      const double count = cells + mask_sign_ * masked_[element];
      worths_[element].sum += sums_[element] - shift * count;
      worths_[element].count += count;
    }
  });
  // A member vertex has no edge with itself.
  const double loops = layout_.observed(outside - inside, 0);
  for (std::size_t i = 0; loops > 0 && i < box[mode_].size(); ++i)
    worths_[box[mode_][i]].add({shift * loops, -loops});
  if (!baseline_) return;
  baseline_->prepare(box, mode_);
  for (const Index element : elements_)
    worths_[element].sum -= layout_.scale * baseline_->of_element(element);
}

void ShiftedProfiler::classify(const Box& box) {
  const std::size_t words = cover_->words();
  bits_.resize(words);
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    if (mode == mode_) continue;
    Classes& classes = classes_[mode];
    for (Index number = 0; number < classes.names.size(); ++number) classes.members[number].clear();
    classes.names.reset(words, box[mode].size());
    for (const Index element : box[mode]) {
      Word any = 0;
      for (std::size_t word = 0; word < words; ++word)
        any |= bits_[word] = cover_->of(mode, element)[word] & relevant_[word];
      if (any == 0) continue;
      const Index number = classes.names.number(bits_.data());
      if (number == classes.members.size()) classes.members.emplace_back();
      classes.members[number].push_back(element);
    }
  }
}

// Products of classes that the same boxes hold form a group, whose fibers are added in one go.
void ShiftedProfiler::add_covered() {
  // Products grouped at once. More make larger groups, which are quicker to add, and take more
  // memory.
  constexpr std::size_t kBatch = 2048;
  const std::size_t modes = classes_.size();
  std::vector<Index> sizes(modes, 1);
  double products = 1;
  for (std::size_t mode = 0; mode < modes; ++mode) {
    if (mode != mode_) products *= sizes[mode] = classes_[mode].names.size();
  }
  std::vector<Cell> found;

  std::vector<Index> group_of;
  Cell at{};
  for (bool more = !covered_.empty(); more;) {
    context_.team.check();
    groups_.reset(bits_.size(), static_cast<std::size_t>(std::min<double>(products, kBatch)));
    found.clear();
    group_of.clear();
    for (std::size_t step = 0; more && step < kBatch; ++step, more = next_tuple(at, sizes, mode_)) {
      Word any = 0;
      for (std::size_t word = 0; word < bits_.size(); ++word) {
        bits_[word] = ~Word{0};
        for (std::size_t mode = 0; mode < modes; ++mode) {
          if (mode != mode_) bits_[word] &= classes_[mode].names.bits(at[mode])[word];
        }
        any |= bits_[word];
      }
      if (any == 0) continue;
      found.push_back(at);
      group_of.push_back(groups_.number(bits_.data()));
    }
    Elements order = count_up_to(found.size());
    const std::vector<std::size_t> begin =
        sort_by_key(order, groups_.size(), context_.team, [&](Index i) { return group_of[i]; });
    for (Index group = 0; group < groups_.size(); ++group) {
      add_group(groups_.bits(group), found, order.data() + begin[group],
                order.data() + begin[group + 1]);
    }
  }
}

void ShiftedProfiler::add_group(const Word* bits, const std::vector<Cell>& products,
                                const Index* first, const Index* last) {
  const Undirected& undirected = layout_.undirected;
  const auto effect_of = [&](Index element) {
    return cover_->effect(bits, cover_->of(mode_, element));
  };
  double cells = 0;
  offsets_.clear();
  for (const Index* product = first; product != last; ++product) {
    const auto lend_members = [&] {
      for (std::size_t mode = 0; mode < part_.size(); ++mode) {
        if (mode != mode_) part_[mode].swap(classes_[mode].members[products[*product][mode]]);
      }
    };
    lend_members();
    const double outside = count_slice_cells(part_, undirected, mode_, layout_.dim[mode_]);
    cells += layout_.observed(outside, 0);
    if (core_reach_ > 0) layout_.core.list_fibers(part_, mode_, kNoMode, 0, offsets_, scratch_);
    if (undirected.has(mode_)) {
      const Elements& partners = part_[undirected.second];
      const double loops = layout_.observed(outside / static_cast<double>(partners.size()), 0);
      for (const Index vertex : partners)
        add_at_effect(worths_[vertex], effect_of(vertex), layout_.shift * loops, -loops);
    }
    if (baseline_) {
      baseline_->prepare(part_, mode_);
      for (const Index element : covered_) {
        const double effect = effect_of(element);
        if (effect > 0)
          add_at_effect(worths_[element], effect, -layout_.scale * baseline_->of_element(element),
                        0);
      }
    }
    lend_members();
  }
  with_core_sums(std::min(core_reach_, cover_->reach(mode_)), [&](bool first_batch) {
    const double base = first_batch ? cells : 0;
    for (const Index element : covered_) {
      const double count = base + mask_sign_ * masked_[element];
      add_at_effect(worths_[element], effect_of(element), sums_[element] - layout_.shift * count,
                    count);
    }
  });
}

}  // namespace boxclust
