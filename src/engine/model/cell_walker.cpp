#include "model/cell_walker.h"

#include "core/sort.h"

namespace boxclust {

namespace {

constexpr std::size_t kHalfBits = 32;
// Floats add up this many fibers before their sum moves to a double. More would lose digits.
constexpr std::size_t kFibersPerSum = 64;

}  // namespace

CellWalker::CellWalker(const CellStore& store, const Expectation& expectation,
                       const WeightGrid& grid, const Context& context)
    : store_(store),
      expectation_(expectation),
      team_(context.team),
      loops_(loops_for(context.kernels.instructions)),
      zeros_(grid, store.undirected, context),
      marks_(store.dim),
      sums_(*std::max_element(store.dim.begin(), store.dim.end())),
      listed_(*std::max_element(store.dim.begin(), store.dim.end())) {}

void CellWalker::begin(Question question, double effect, const Box& box, std::size_t mode,
                       const Cover& cover, std::size_t skip) {
  team_.check();
  query_ = {expectation_.family,
            question,
            static_cast<float>(expectation_.size),
            static_cast<float>(expectation_.bend),
            static_cast<float>(effect),
            static_cast<float>(std::expm1(effect)),
            store_.implies_zeros};
  cover_ = &cover;
  holds_.assign(cover, box, mode, skip, expectation_.family);
  if (!store_.dense || !holds_.any()) return;
  halves_.resize(round_up(cover.boxes(), kHalfBits) / kHalfBits);
  for (std::size_t half = 0; half < halves_.size(); ++half) {
    halves_[half].resize(store_.dim[mode] + kFloatPadding);
    for (Index element = 0; element < store_.dim[mode]; ++element)
      halves_[half][element] =
          static_cast<std::uint32_t>(cover.of(mode, element)[half / 2] >> half % 2 * kHalfBits);
  }
}

// What reading the fibers of a dense box along `mode` costs, for each cell of the box.
double CellWalker::fiber_cost(const Box& box, std::size_t mode) {
  // Starting a fiber takes about as long as reading this many cells.
  constexpr double kStart = 48;
  return (box[mode].back() - box[mode][0] + kStart) / static_cast<double>(box[mode].size());
}

// The mode along which the cells of the box are reached with the least reading.
std::size_t CellWalker::quickest_mode(const Box& box) const {
  return cheapest_mode(box.size(), [&](std::size_t mode) {
    return store_.dense ? static_cast<std::size_t>(kBatch * fiber_cost(box, mode))
                        : count_listed(box[mode], store_.copies[mode].begin);
  });
}

void CellWalker::list_crossings(const Cell& cell, std::size_t mode) {
  crossings_.clear();
  for (std::size_t word = 0; holds_.any() && word < holds_.words(); ++word) {
    Word bits = holds_.relevant()[word];
    for (std::size_t other = 0; other < store_.dim.size(); ++other) {
      if (other != mode) bits &= cover_->of(other, cell[other])[word];
    }
    for (; bits != 0; bits &= bits - 1) {
      const std::size_t bit = word * kWordBits + first_bit(bits);
      crossings_.push_back(
          {halves_[bit / kHalfBits].data(), 1U << bit % kHalfBits, holds_.of_bit(bit)});
    }
  }
}

// Adds to the batch the answers of the elements [from, to) of each fiber of the cross-section, and
// calls use(a cell of the fiber) after each.
template <class Use>
void CellWalker::walk_fibers(const Box& box, std::size_t mode, Index from, Index to, Use use) {
  const CellStore::Copy& copy = store_.copies[mode];
  const bool scaled = !expectation_.scales.empty();
  const std::vector<Index> sizes = sizes_of(box);
  Cell at{};
  Cell cell{};
  do {
    std::size_t first = 0;
    double weight = expectation_.neutral();
    float scale = 1;
    for (std::size_t other = 0; other < box.size(); ++other) {
      if (other == mode) continue;
      const Index element = cell[other] = box[other][at[other]];
      first += element * copy.strides[other];
      weight = expectation_.combine(weight, expectation_.weights[other][element]);
      if (scaled) scale *= expectation_.scales[other][element];
    }
    list_crossings(cell, mode);
    loops_.answer(query_,
                  {&copy.values[first], expectation_.weights[mode].data(),
                   static_cast<float>(weight), store_.has_offsets ? &copy.offsets[first] : nullptr,
                   scaled ? expectation_.scales[mode].data() : nullptr, scale, nullptr, nullptr,
                   crossings_.data(), crossings_.size(), from, to - from},
                  batch_.answers.data(), kStride);
    use(cell);
  } while (next_tuple(at, sizes, mode));
}

void CellWalker::sum_fibers(const Box& box, std::size_t mode, bool outsiders) {
  const Index end = outsiders ? store_.dim[mode] : box[mode].back() + 1;
  for (Index from = outsiders ? 0 : box[mode][0]; from < end; from += kBatch) {
    const Index to = std::min<Index>(end, from + kBatch);
    std::fill(&sums_[from], &sums_[to], Answers{});
    const auto clear = [&] {
      for (std::size_t k = 0; k < kAnswers; ++k)
        std::fill_n(&batch_.answers[k * kStride], to - from + kFloatPadding, 0);
    };
    const auto move_to_sums = [&] {
      team_.check();
      for (Index i = 0; i < to - from; ++i) {
        for (std::size_t k = 0; k < kAnswers; ++k)
          sums_[from + i][k] += batch_.answers[k * kStride + i];
      }
    };
    clear();
    std::size_t fibers = 0;
    walk_fibers(box, mode, from, to, [&](const Cell&) {
      if (++fibers % kFibersPerSum != 0) return;
      move_to_sums();
      clear();
    });
    move_to_sums();
  }
  if (!outsiders) {
    elements_ = box[mode];
    return;
  }
  elements_.resize(end);
  std::iota(elements_.begin(), elements_.end(), Index{0});
}

// Answers the stored cells of the box a batch at a time, and calls use(their number) after each. In
// `open_mode`, if that is a mode, a cell may have any element. key(mode, element) adds to its key.
template <class Key, class Use>
void CellWalker::walk_entries(const Box& box, std::size_t open_mode, Key key, Use use) {
  const std::size_t pivot = cheapest_mode(box.size(), [&](std::size_t mode) {
    return mode == open_mode ? store_.size + 1 : count_listed(box[mode], store_.copies[mode].begin);
  });
  const CellStore::Copy& copy = store_.copies[pivot];
  const bool adds = expectation_.adds();
  const bool held = holds_.any();
  std::size_t count = 0;
  const auto flush = [&] {
    team_.check();
    for (std::size_t k = 0; k < kAnswers; ++k)
      std::fill_n(&batch_.answers[k * kStride], count + kFloatPadding, 0);
    loops_.answer(query_,
                  {batch_.values.data(), batch_.weights.data(), adds ? 0.0F : 1.0F, nullptr,
                   batch_.scales.data(), 1, held ? batch_.firsts.data() : nullptr,
                   batch_.seconds.data(), nullptr, 0, 0, count},
                  batch_.answers.data(), kStride);
    use(std::exchange(count, 0));
  };
  const auto other = [pivot](std::size_t k) { return k < pivot ? k : k + 1; };
  // A mode that the box has whole, or that is open, needs no marks.
  std::array<const Index*, kMaxModes> marks{};
  std::array<const float*, kMaxModes> weights{};
  for (std::size_t k = 0; k + 1 < box.size(); ++k) {
    weights[k] = expectation_.weights[other(k)].data();
    if (other(k) == open_mode || box[other(k)].size() == store_.dim[other(k)]) continue;
    marks[k] = marks_.of(other(k));
    for (const Index element : box[other(k)]) marks_.set(other(k), element, 0);
  }
  with_mode_count(box.size(), [&](auto modes) {
    const std::size_t width = modes - 1;
    for (const Index element : box[pivot]) {
      const Word* own_bits = cover_->of(pivot, element);
      const float own_weight = expectation_.weights[pivot][element];
      const Index own_key = key(pivot, element);
      for (std::size_t i = copy.begin[element], end = copy.begin[element + 1]; i < end; ++i) {
        const Index* others = &copy.others[i * width];
        bool inside = true;
        for (std::size_t k = 0; k < width; ++k)
          inside &= marks[k] == nullptr || marks[k][others[k]] != 0;
        if (!inside) continue;
        float weight = own_weight;
        Index cell_key = own_key;
        for (std::size_t k = 0; k < width; ++k) {
          weight = adds ? weight + weights[k][others[k]] : weight * weights[k][others[k]];
          cell_key += key(other(k), others[k]);
        }
        if (store_.has_offsets) weight = adds ? weight + copy.offsets[i] : weight * copy.offsets[i];
        if (adds) {
          float scale = expectation_.scales[pivot][element];
          for (std::size_t k = 0; k < width; ++k) scale *= expectation_.scales[other(k)][others[k]];
          batch_.scales[count] = scale;
        }
        if (held) {
          const Hold hold = holds_.of(holds_.find([&](std::size_t word) {
            Word bits = own_bits[word];
            for (std::size_t k = 0; k < width; ++k) bits &= cover_->of(other(k), others[k])[word];
            return bits;
          }));
          batch_.firsts[count] = hold.first;
          batch_.seconds[count] = hold.second;
        }
        batch_.values[count] = copy.values[i];
        batch_.weights[count] = weight;
        batch_.keys[count] = cell_key;
        if (++count == kBatch) flush();
      }
    }
  });
  flush();
  for (std::size_t k = 0; k + 1 < box.size(); ++k) {
    for (std::size_t i = 0; marks[k] != nullptr && i < box[other(k)].size(); ++i)
      marks_.unset(other(k), box[other(k)][i]);
  }
}

void CellWalker::sum_entries(const Box& box, std::size_t mode, bool outsiders) {
  elements_ = box[mode];
  for (const Index element : elements_) {
    listed_[element] = 1;
    sums_[element] = {};
  }
  const auto key = [mode](std::size_t of, Index element) { return of == mode ? element : 0; };
  walk_entries(box, outsiders ? mode : kNoMode, key, [&](std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const Index element = batch_.keys[i];
      if (std::exchange(listed_[element], 1) == 0) {
        elements_.push_back(element);
        sums_[element] = {};
      }
      for (std::size_t k = 0; k < kAnswers; ++k)
        sums_[element][k] += batch_.answers[k * kStride + i];
    }
  });
  for (const Index element : elements_) listed_[element] = 0;
  if (store_.implies_zeros)
    zeros_.add_slices(query_, box, mode, elements_, *cover_, holds_, sums_.data());
}

void CellWalker::sum_slices(Question question, double effect, const Box& box, std::size_t mode,
                            const Cover& cover, std::size_t skip, bool outsiders) {
  // Short fibers are slow, so each slice of a short mode may be read along another.
  constexpr Index kShortMode = 12;
  if (store_.dense && store_.dim[mode] <= kShortMode && box[mode].size() > 1) {
    Box slices = box;
    if (outsiders) slices[mode] = count_up_to(store_.dim[mode]);
    if (2 * fiber_cost(slices, quickest_mode(slices)) < fiber_cost(slices, mode)) {
      const Elements elements = slices[mode];
      std::array<Answers, kShortMode> totals{};
      for (const Index element : elements) {
        slices[mode] = {element};
        totals[element] = sum_box(question, effect, slices, cover, skip);
      }
      for (const Index element : elements_ = elements) sums_[element] = totals[element];
      return;
    }
  }
  begin(question, effect, box, mode, cover, skip);
  if (store_.dense) {
    sum_fibers(box, mode, outsiders);
  } else {
    sum_entries(box, mode, outsiders);
  }
}

Answers CellWalker::sum_box(Question question, double effect, const Box& box, const Cover& cover,
                            std::size_t skip) {
  sum_slices(question, effect, box, quickest_mode(box), cover, skip, false);
  Answers total{};
  for (const Index element : elements_) add(total, sums_[element]);
  return total;
}

void CellWalker::visit_cells(Question question, double effect, const Box& box, const Cover& cover,
                             const Keys& keys, const Visit& visit) {
  const std::size_t mode = quickest_mode(box);
  begin(question, effect, box, mode, cover, kNoBox);
  const auto show = [&](std::size_t count) {
    visit(batch_.keys.data(), batch_.answers.data(), count);
  };
  if (!store_.dense) {
    walk_entries(
        box, kNoMode, [&](std::size_t of, Index element) { return keys[of][element]; }, show);
    return;
  }
  const CellStore::Copy& copy = store_.copies[mode];
  batch_.answers.fill(0);
  for (auto first = box[mode].begin(); first != box[mode].end();) {
    const auto last = std::lower_bound(first, box[mode].end(), *first + kBatch);
    const Index from = *first;
    const Index to = last[-1] + 1;
    walk_fibers(box, mode, from, to, [&](const Cell& cell) {
      team_.check();
      Index key = 0;
      const float* values = copy.values.data();
      for (std::size_t other = 0; other < box.size(); ++other) {
        if (other == mode) continue;
        key += keys[other][cell[other]];
        values += cell[other] * copy.strides[other];
      }
      // The observed members move to the front.
      std::size_t count = 0;
      for (auto member = first; member != last; ++member) {
        if (std::isnan(values[*member])) continue;
        batch_.keys[count] = key + keys[mode][*member];
        for (std::size_t k = 0; count != *member - from && k < kAnswers; ++k)
          batch_.answers[k * kStride + count] = batch_.answers[k * kStride + *member - from];
        ++count;
      }
      show(count);
      for (std::size_t k = 0; k < kAnswers; ++k)
        std::fill_n(&batch_.answers[k * kStride], to - from + kFloatPadding, 0);
    });
    first = last;
  }
}

}  // namespace boxclust
