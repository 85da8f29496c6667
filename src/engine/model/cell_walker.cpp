#include "model/cell_walker.h"

#include "core/sort.h"
#include "core/vectors.h"

namespace boxclust {

namespace {

constexpr std::size_t kHalfBits = 32;
// Floats add up this many fibers before their sum moves to a double. More would lose digits.
constexpr std::size_t kFibersPerSum = 64;
// What the other steps cost beside answering one entry, which is the unit of work.
constexpr std::size_t kWorkPerSlice = 6;
constexpr std::size_t kWorkPerElement = 12;
constexpr std::size_t kSiftsPerWork = 4;
constexpr std::size_t kFiberCellsPerWork = 4;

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
      listed_(*std::max_element(store.dim.begin(), store.dim.end())),
      met_(*std::max_element(store.dim.begin(), store.dim.end())) {}

void CellWalker::begin(Question question, double effect, const Box& box, std::size_t mode,
                       const Cover& cover, std::size_t skip) {
  team_.check();
  const Hold lift = hold_of(expectation_.family, effect);
  query_ = {expectation_.family,
            question,
            static_cast<float>(expectation_.size),
            static_cast<float>(expectation_.bend),
            lift.first,
            lift.second,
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

// Of the boxes in `crossed_`, those that also hold this element.
void CellWalker::list_crossings(std::size_t mode, Index element) {
  crossings_.clear();
  for (std::size_t word = 0; word < crossed_.size(); ++word) {
    for (Word bits = crossed_[word] & cover_->of(mode, element)[word]; bits != 0;
         bits &= bits - 1) {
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
  // The fibers that differ only in the first other mode share the work on the rest.
  const std::size_t inner = mode == 0 ? 1 : 0;
  std::vector<Index> sizes = sizes_of(box);
  sizes[inner] = 1;
  Run run{nullptr,
          expectation_.weights[mode].data(),
          0,
          nullptr,
          scaled ? expectation_.scales[mode].data() : nullptr,
          1,
          nullptr,
          nullptr,
          nullptr,
          0,
          from,
          to - from};
  Cell at{};
  Cell cell{};
  do {
    std::size_t first = 0;
    double weight = expectation_.neutral();
    float scale = 1;
    crossed_.assign(holds_.relevant(), holds_.relevant() + (holds_.any() ? holds_.words() : 0));
    for (std::size_t other = inner + 1; other < box.size(); ++other) {
      if (other == mode) continue;
      const Index element = cell[other] = box[other][at[other]];
      first += element * copy.strides[other];
      weight = expectation_.combine(weight, expectation_.weights[other][element]);
      if (scaled) scale *= expectation_.scales[other][element];
      for (std::size_t word = 0; word < crossed_.size(); ++word)
        crossed_[word] &= cover_->of(other, element)[word];
    }
    for (const Index element : box[inner]) {
      const std::size_t position = first + (cell[inner] = element) * copy.strides[inner];
      list_crossings(inner, element);
      run.values = &copy.values[position];
      run.weight =
          static_cast<float>(expectation_.combine(weight, expectation_.weights[inner][element]));
      if (store_.has_offsets) run.offsets = &copy.offsets[position];
      if (scaled) run.scale = scale * expectation_.scales[inner][element];
      run.crossings = crossings_.data();
      run.crossing_count = crossings_.size();
      loops_.answer(query_, run, batch_.answers.data(), kStride);
      use(cell);
    }
    work_ += box[inner].size() * (kWorkPerSlice + (to - from) / kFiberCellsPerWork);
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

// The mode whose members have the fewest entries, of those that are not `open_mode`.
std::size_t CellWalker::choose_pivot(const Box& box, std::size_t open_mode,
                                     std::size_t preferred) const {
  return cheapest_mode(box.size(), [&](std::size_t mode) {
    if (mode == open_mode) return ~std::size_t{0};
    return 2 * count_listed(box[mode], store_.copies[mode].begin) + (mode == preferred ? 0 : 1);
  });
}

// Appends to the batch `count` entries of the slice of `element`. The i-th is at position(i).
template <class Count, class Position>
void CellWalker::gather(Count modes, std::size_t pivot, Index element, std::size_t count,
                        Position position) {
  const CellStore::Copy& copy = store_.copies[pivot];
  const std::size_t width = modes - 1;
  const auto other = [pivot](std::size_t k) { return k < pivot ? k : k + 1; };
  const std::size_t first = batch_.count;
  const auto combine_into = [&](auto& out, const std::vector<std::vector<float>>& by_element,
                                auto combine) {
    std::array<const float*, kMaxModes> tables;
    for (std::size_t k = 0; k < width; ++k) tables[k] = by_element[other(k)].data();
    const float own = by_element[pivot][element];
    const Index* others = copy.others.data();
    const float* values = copy.values.data();
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t at = position(i);
      float combined = own;
      for (std::size_t k = 0; k < width; ++k)
        combined = combine(combined, tables[k][others[at * width + k]]);
      out[first + i] = combined;
      batch_.values[first + i] = values[at];
      batch_.positions[first + i] = static_cast<Index>(at);
    }
  };
  const bool adds = expectation_.adds();
  if (adds) {
    combine_into(batch_.weights, expectation_.weights, std::plus<>());
    combine_into(batch_.scales, expectation_.scales, std::multiplies<>());
  } else {
    combine_into(batch_.weights, expectation_.weights, std::multiplies<>());
  }
  for (std::size_t i = 0; store_.has_offsets && i < count; ++i) {
    float& weight = batch_.weights[first + i];
    weight = adds ? weight + copy.offsets[position(i)] : weight * copy.offsets[position(i)];
  }
  batch_.count += count;
  batch_.stretches[batch_.stretch_count++] = {element, static_cast<Index>(batch_.count)};
  if (!holds_.any()) return;

  const Word* own = cover_->of(pivot, element);
  const std::size_t words = holds_.words();
  std::array<const Word*, kMaxModes> tables;
  for (std::size_t k = 0; k < width; ++k) tables[k] = cover_->of(other(k), 0);
  const auto hold_each = [&](auto hold_of) {
    for (std::size_t i = 0; i < count; ++i) {
      const Hold hold = hold_of(&copy.others[position(i) * width]);
      batch_.firsts[first + i] = hold.first;
      batch_.seconds[first + i] = hold.second;
    }
  };
  const auto shared = [&, relevant = own[0] & holds_.relevant()[0]](const Index* others) {
    Word bits = relevant;
    for (std::size_t k = 0; k < width; ++k) bits &= tables[k][others[k]];
    return bits;
  };
  if (!holds_.any_of(own)) {
    std::fill_n(&batch_.firsts[first], count, 0);
    std::fill_n(&batch_.seconds[first], count, 0);
  } else if (words > 1) {
    hold_each([&](const Index* others) {
      return holds_.of(holds_.find([&](std::size_t word) {
        Word bits = own[word];
        for (std::size_t k = 0; k < width; ++k) bits &= tables[k][others[k] * words + word];
        return bits;
      }));
    });
  } else if (adds) {
    hold_each([&](const Index* others) { return holds_.of_word<true>(shared(others)); });
  } else {
    hold_each([&](const Index* others) { return holds_.of_word<false>(shared(others)); });
  }
}

// Answers the stored cells of the box a batch at a time, and calls use() after each. In
// `open_mode`, if that is a mode, a cell may have any element.
template <class Use>
void CellWalker::walk_entries(const Box& box, std::size_t pivot, std::size_t open_mode, Use use) {
  const CellStore::Copy& copy = store_.copies[pivot];
  batch_.count = batch_.stretch_count = 0;
  const auto flush = [&] {
    team_.check();
    for (std::size_t k = 0; k < kAnswers; ++k)
      std::fill_n(&batch_.answers[k * kStride], batch_.count + kFloatPadding, 0);
    loops_.answer(query_,
                  {batch_.values.data(), batch_.weights.data(), expectation_.adds() ? 0.0F : 1.0F,
                   nullptr, batch_.scales.data(), 1, holds_.any() ? batch_.firsts.data() : nullptr,
                   batch_.seconds.data(), nullptr, 0, 0, batch_.count},
                  batch_.answers.data(), kStride);
    use();
    work_ += batch_.count + kWorkPerSlice * batch_.stretch_count;
    batch_.count = batch_.stretch_count = 0;
  };
  // A mode that the box has whole, or that is open, needs no marks.
  Elements marked = count_up_to(box.size());
  keep_if(marked, [&](Index mode) {
    return mode != pivot && mode != open_mode && box[mode].size() < store_.dim[mode];
  });
  for (const Index mode : marked) {
    for (const Index element : box[mode]) marks_.set(mode, element, 0);
  }
  std::array<Index, kBatch> inside;
  const auto sift = [&, width = box.size() - 1](std::size_t from, std::size_t count) {
    work_ += count / kSiftsPerWork;
    for (const Index mode : marked) {
      const Index* marks = marks_.of(mode);
      const Index* others = &copy.others[mode < pivot ? mode : mode - 1];
      const std::size_t listed = std::exchange(count, 0);
      for (std::size_t i = 0; i < listed; ++i) {
        const std::size_t at = mode == marked[0] ? from + i : inside[i];
        inside[count] = static_cast<Index>(at);
        count += marks[others[at * width]] != 0 ? 1 : 0;
      }
    }
    return count;
  };
  with_mode_count(box.size(), [&](auto modes) {
    for (const Index element : box[pivot]) {
      for (std::size_t from = copy.begin[element], end = copy.begin[element + 1]; from < end;) {
        // Little room would cut the slice into short stretches.
        if (batch_.count > kBatch - kBatch / 4) flush();
        const std::size_t count = std::min(end - from, kBatch - batch_.count);
        if (marked.empty()) {
          gather(modes, pivot, element, count, [from](std::size_t i) { return from + i; });
        } else if (const std::size_t kept = sift(from, count); kept > 0) {
          gather(modes, pivot, element, kept,
                 [&](std::size_t i) { return std::size_t{inside[i]}; });
        }
        from += count;
      }
    }
  });
  flush();
  for (const Index mode : marked) {
    for (const Index element : box[mode]) marks_.unset(mode, element);
  }
}

// Each cell's answers side by side, so that one addition takes all four.
void CellWalker::turn_answers() {
  using Four = Vector<std::int32_t, sizeof(Batch::Turned)>;
  for (std::size_t i = 0; i < batch_.count; i += kAnswers) {
    const auto row = [&](std::size_t k) {
      return load_vector<Four>(&batch_.answers[k * kStride + i]);
    };
    const Four halves[kAnswers] = {interleave<0>(row(0), row(2)), interleave<0>(row(1), row(3)),
                                   interleave<1>(row(0), row(2)), interleave<1>(row(1), row(3))};
    store_vector(&batch_.turned[i], interleave<0>(halves[0], halves[1]));
    store_vector(&batch_.turned[i + 1], interleave<1>(halves[0], halves[1]));
    store_vector(&batch_.turned[i + 2], interleave<0>(halves[2], halves[3]));
    store_vector(&batch_.turned[i + 3], interleave<1>(halves[2], halves[3]));
  }
}

void CellWalker::sum_entries(const Box& box, std::size_t mode, bool outsiders) {
  for (const Index element : elements_) sums_[element] = {};
  const std::size_t pivot = choose_pivot(box, outsiders ? mode : kNoMode, mode);
  const auto add_to = [&](Index element, Batch::Turned answers) {
    using Doubles = Vector<double, sizeof(Answers)>;
    Doubles sums;
    std::memcpy(&sums, &sums_[element], sizeof(sums));
    sums += __builtin_convertvector(answers, Doubles);
    std::memcpy(&sums_[element], &sums, sizeof(sums));
  };
  const auto add_stretches = [&] {
    for (std::size_t k = 0, i = 0; k < batch_.stretch_count; ++k) {
      const std::size_t end = batch_.stretches[k].end;
      Batch::Turned even{};
      Batch::Turned odd{};
      for (; i + 1 < end; i += 2) {
        even += batch_.turned[i];
        odd += batch_.turned[i + 1];
      }
      if (i < end) even += batch_.turned[i++];
      add_to(batch_.stretches[k].element, even + odd);
    }
  };
  std::size_t met = 0;
  const auto add_cells = [&, width = box.size() - 1] {
    const Index* others = &store_.copies[pivot].others[mode < pivot ? mode : mode - 1];
    std::uint16_t* listed = listed_.data();
    Index* next = &met_[met];
    for (std::size_t i = 0, count = batch_.count; i < count; ++i) {
      const Index element = *next = others[batch_.positions[i] * width];
      next += 1 - std::exchange(listed[element], 1);
      add_to(element, batch_.turned[i]);
    }
    met = static_cast<std::size_t>(next - met_.data());
  };
  for (const Index element : box[mode]) listed_[met_[met++] = element] = 1;
  walk_entries(box, pivot, outsiders ? mode : kNoMode, [&] {
    turn_answers();
    pivot == mode ? add_stretches() : add_cells();
  });
  // Later steps are quicker in order, and if many were met, that order is cheap to have.
  constexpr std::size_t kElementsPerMet = 16;
  if (met > box[mode].size() && kElementsPerMet * met > store_.dim[mode]) {
    met = 0;
    for (Index element = 0; element < store_.dim[mode]; ++element) {
      met_[met] = element;
      met += listed_[element];
    }
  }
  elements_.assign(met_.data(), met_.data() + met);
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
  work_ += kWorkPerElement * elements_.size();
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
    walk_entries(box, mode, kNoMode, [&, width = box.size() - 1] {
      for (std::size_t k = 0, i = 0; k < batch_.stretch_count; ++k) {
        const Index own = keys[mode][batch_.stretches[k].element];
        for (; i < batch_.stretches[k].end; ++i) batch_.keys[i] = own;
      }
      for (std::size_t k = 0; k < width; ++k) {
        const Index* others = &store_.copies[mode].others[k];
        const Index* other_keys = keys[k < mode ? k : k + 1].data();
        for (std::size_t i = 0; i < batch_.count; ++i)
          batch_.keys[i] += other_keys[others[batch_.positions[i] * width]];
      }
      show(batch_.count);
    });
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
