#include "model/shifted_profiler.h"

#include "core/sort.h"

namespace boxclust {

// What the other steps cost beside reading one entry, which is the unit of work.
constexpr std::size_t kWorkPerElement = 6;
constexpr std::size_t kFiberCellsPerWork = 32;
// The worths of more elements than this come from slow memory, and cost several times as much.
constexpr std::size_t kElementsInCache = 200000;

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
  work_ += (elements_.size() > kElementsInCache ? 4 : 1) * kWorkPerElement * elements_.size();
  if (!overlaps) return;
  for (std::size_t other = 0; other < box.size(); ++other)
    classify(other, other == mode ? elements_ : box[other]);
  const Classes& covered = classes_[mode];
  class_worths_.assign(covered.names.size(), {});
  add_covered();
  for (Index number = 0; number < covered.names.size(); ++number) {
    for (const Index element : covered.members[number]) worths_[element].add(class_worths_[number]);
  }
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
  work_ += layout_.values->for_each_crossing(
      box, marks_, mode_, 0, reach, [&](const Cell& cell, Index value) { add(cell, value, 0); });
  if (layout_.mask) {
    work_ += layout_.mask->for_each_crossing(
        box, marks_, mode_, 0, reach,
        [&](const Cell& cell, Index) { add(cell, -layout_.shift * mask_sign_, mask_sign_); });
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
    work_ += count * (length / kFiberCellsPerWork + 1);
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

void ShiftedProfiler::classify(std::size_t mode, const Elements& elements) {
  const std::size_t words = cover_->words();
  bits_.resize(words);
  Classes& classes = classes_[mode];
  for (Index number = 0; number < classes.names.size(); ++number) classes.members[number].clear();
  classes.names.reset(words, std::min(elements.size(), cover_->most_held()));
  for (const Index element : elements) {
    Word any = 0;
    for (std::size_t word = 0; word < words; ++word)
      any |= bits_[word] = cover_->of(mode, element)[word] & relevant_[word];
    if (any == 0) continue;
    const Index number = classes.names.number(bits_.data());
    if (number == classes.members.size()) classes.members.emplace_back();
    classes.members[number].push_back(element);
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
  // Each product as its class in every mode.
  Elements found;
  Elements group_of;
  Cell at{};
  for (bool more = classes_[mode_].names.size() > 0; more;) {
    context_.team.check();
    groups_.reset(bits_.size(), static_cast<std::size_t>(std::min<double>(products, kBatch)));
    found.clear();
    group_of.clear();
    for (std::size_t step = 0; more && step < kBatch; ++step, more = next_tuple(at, sizes, mode_)) {
      const std::size_t words = bits_.size();
      const std::size_t one = mode_ == 0 ? 1 : 0;
      const Word* left = classes_[one].names.bits(at[one]);
      Word* bits = bits_.data();
      Word any = 0;
      for (std::size_t mode = one; mode < modes; ++mode) {
        if (mode == mode_ || (mode == one && modes > 2)) continue;
        const Word* own = classes_[mode].names.bits(at[mode]);
        any = 0;
        for (std::size_t word = 0; word < words; ++word) any |= bits[word] = left[word] & own[word];
        left = bits;
      }
      work_ += 1 + words / 4;
      if (any == 0) continue;
      found.insert(found.end(), at.begin(), at.begin() + static_cast<std::ptrdiff_t>(modes));
      group_of.push_back(groups_.number(bits_.data()));
    }
    Elements order = count_up_to(group_of.size());
    const std::vector<std::size_t> begin =
        sort_by_key(order, groups_.size(), context_.team, [&](Index i) { return group_of[i]; });
    for (Index group = 0; group < groups_.size(); ++group) {
      add_group(groups_.bits(group), found, order.data() + begin[group],
                order.data() + begin[group + 1]);
    }
  }
}

void ShiftedProfiler::add_group(const Word* bits, const Elements& products, const Index* first,
                                const Index* last) {
  const Undirected& undirected = layout_.undirected;
  const Classes& covered = classes_[mode_];
  // Few of the words have a bit, and a class meets the group in one of those or not at all.
  filled_words_.clear();
  for (Index word = 0; word < bits_.size(); ++word) {
    if (bits[word] != 0) filled_words_.push_back(word);
  }
  // visit(class, the effect that holds its cells in the group)
  const auto for_each_met = [&](auto visit) {
    for (Index number = 0, count = covered.names.size(); number < count; ++number) {
      for (const Index word : filled_words_) {
        const Word shared = bits[word] & covered.names.bits(number)[word];
        if (shared == 0) continue;
        visit(number, cover_->effect_of_bit(word * kWordBits + first_bit(shared)));
        break;
      }
    }
    work_ += covered.names.size() / 2;
  };
  double cells = 0;
  offsets_.clear();
  for (const Index* product = first; product != last; ++product) {
    const auto lend_members = [&] {
      for (std::size_t mode = 0; mode < part_.size(); ++mode) {
        if (mode != mode_)
          part_[mode].swap(classes_[mode].members[products[*product * part_.size() + mode]]);
      }
    };
    lend_members();
    const double outside = count_slice_cells(part_, undirected, mode_, layout_.dim[mode_]);
    cells += layout_.observed(outside, 0);
    if (core_reach_ > 0) layout_.core.list_fibers(part_, mode_, kNoMode, 0, offsets_, scratch_);
    if (undirected.has(mode_)) {
      const Elements& partners = part_[undirected.second];
      const double loops = layout_.observed(outside / static_cast<double>(partners.size()), 0);
      for (const Index vertex : partners) {
        add_at_effect(worths_[vertex], cover_->effect(bits, cover_->of(mode_, vertex)),
                      layout_.shift * loops, -loops);
      }
    }
    if (baseline_) {
      baseline_->prepare(part_, mode_);
      for_each_met([&](Index number, double effect) {
        work_ += 2 * covered.members[number].size();
        for (const Index element : covered.members[number])
          add_at_effect(worths_[element], effect, -layout_.scale * baseline_->of_element(element),
                        0);
      });
    }
    lend_members();
  }
  const Index summed = offsets_.size() > 0 ? std::min(core_reach_, cover_->reach(mode_)) : 0;
  with_core_sums(summed, [&](bool first_batch) {
    const double zeros = first_batch ? cells : 0;
    std::size_t steps = 0;
    for_each_met([&](Index number, double effect) {
      // The elements of the core come first. Without sums, a whole class is worth the same.
      const Elements& members = covered.members[number];
      const bool alone = members.size() == 1;
      if (!alone) add_at_effect(class_worths_[number], effect, -layout_.shift * zeros, zeros);
      for (const Index element : members) {
        if (element >= summed && !alone) break;
        const double count = (alone ? zeros : 0) + mask_sign_ * masked_[element];
        add_at_effect(worths_[element], effect, sums_[element] - layout_.shift * count, count);
        ++steps;
      }
    });
    work_ += steps;
  });
}

}  // namespace boxclust
