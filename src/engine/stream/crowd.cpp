#include "stream/crowd.h"

#include <cstring>
#include <limits>

#include "core/instructions.h"

namespace boxclust {
namespace {

using Key = std::int32_t;
constexpr Key kLastTurn = (Key{1} << Crowd::kTurnBits) - 1;
constexpr Key kNoTurn = 0;  // of a free column
constexpr Key kPeeled = std::numeric_limits<Key>::max();

// Slices between checkpoints. More are quicker to keep up, and slower to peel from.
constexpr std::size_t kSpacing = 8;
// Columns come in blocks of this many, which is four of the widest vectors.
constexpr std::size_t kBlock = 32;

Key to_key(Weight weight) { return static_cast<Key>(weight >> (64 - Crowd::kTurnBits)); }
Weight from_key(Key key) { return Weight{key} << (64 - Crowd::kTurnBits); }
Key turn_at(std::size_t depth) { return kLastTurn - static_cast<Key>(depth); }

// The loops over columns, for vectors of so many bytes.
template <std::size_t kBytes>
struct ColumnLoops {
  typedef Key Keys __attribute__((vector_size(kBytes), aligned(alignof(Key)), may_alias));
  static constexpr std::size_t kLanes = kBytes / sizeof(Key);

  // Gives the least of `keys`, once `cells` are taken from them, and of `others`.
  static Key subtract(Key* keys, const Key* cells, std::size_t count, const Key* others,
                      std::size_t other_count) {
    // Several running minima, as each must wait for its last step.
    Keys least[4];
#pragma GCC unroll 4
    for (Keys& part : least) part = Keys{} + kPeeled;
    for (std::size_t k = 0; k < other_count; k += 4 * kLanes) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        const Keys next = reinterpret_cast<const Keys*>(others + k)[i];
        least[i] = next < least[i] ? next : least[i];
      }
    }
    for (std::size_t k = 0; k < count; k += 4 * kLanes) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        const Keys next = reinterpret_cast<Keys*>(keys + k)[i] -=
            reinterpret_cast<const Keys*>(cells + k)[i];
        least[i] = next < least[i] ? next : least[i];
      }
    }
    least[0] = least[0] < least[1] ? least[0] : least[1];
    least[2] = least[2] < least[3] ? least[2] : least[3];
    least[0] = least[0] < least[2] ? least[0] : least[2];
    Key lanes[kLanes];
    std::memcpy(lanes, least, kBytes);
    Key result = kPeeled;
    for (const Key lane : lanes) result = std::min(result, lane);
    return result;
  }

  // Slices whose turn is before `first` count as peeled.
  static void make_keys(Key* keys, const Key* sums, const Key* turns, Key first,
                        std::size_t count) {
    for (std::size_t k = 0; k < count; k += kLanes) {
      const Keys turn = *reinterpret_cast<const Keys*>(turns + k);
      const Keys sum = *reinterpret_cast<const Keys*>(sums + k) & ~kLastTurn;
      *reinterpret_cast<Keys*>(keys + k) = sum | turn | ((turn < first) & kPeeled);
    }
  }
};

#ifdef BOXCLUST_HAS_AVX
template <class Use>
__attribute__((target("avx2"), flatten)) void with_avx2_loops(Use use) {
  use(ColumnLoops<32>());
}
#endif

// Calls use(loops) with the widest loops that the processor has. All give the same result.
template <class Use>
void with_loops(Use use) {
#ifdef BOXCLUST_HAS_AVX
  if (widest_instructions() != Instructions::kPortable) return with_avx2_loops(use);
#endif
  use(ColumnLoops<16>());
}

}  // namespace

std::size_t Crowd::depth_of(Index column) const {
  return static_cast<std::size_t>(kLastTurn - turns_[column]);
}

Key* Crowd::cells_of(Index column) {
  return &matrix_[mode_of(column) == 0 ? column * widths_[1]
                                       : (widths_[1] + column - widths_[0]) * widths_[0]];
}

// The sums when this many slices are left, rounded up to a checkpoint.
Key* Crowd::checkpoint(std::size_t left) {
  return &checkpoints_[(left + kSpacing - 1) / kSpacing * width()];
}

// Gives the slice a column, and puts it at the front.
void Crowd::seat(Index slice, Key sum) {
  Elements& free = free_[seniority_[slice] / kSeniorityStep];
  columns_[slice] = free.back();
  free.pop_back();
  turns_[columns_[slice]] = turn_at(lineup_.size());
  lineup_.push_back({slice, columns_[slice], sum});
}

void Crowd::prepare() {
  if (!lineup_.empty() && !free_[0].empty() && !free_[1].empty()) return;
  const std::vector<Ordering::Item> items = order_.items();
  widths_ = {};
  for (const Ordering::Item& item : items) ++widths_[seniority_[item.slice] / kSeniorityStep];
  for (std::size_t mode = 0; mode < 2; ++mode) {
    widths_[mode] = round_up(widths_[mode] + kBlock / 8, kBlock);
    free_[mode].clear();
    for (std::size_t k = 0; k < widths_[mode]; ++k)
      free_[mode].push_back(static_cast<Index>(first_column(mode) + k));
  }
  lineup_.clear();
  turns_.assign(width(), kNoTurn);
  keys_.assign(width(), 0);
  matrix_.assign(2 * widths_[0] * widths_[1], 0);
  checkpoints_.resize((width() / kSpacing + 1) * width());
  for (auto item = items.rbegin(); item != items.rend(); ++item)
    seat(item->slice, to_key(item->sum));
  for (const Member& member : lineup_) {
    const std::vector<Index>& links = cells_.links(member.slice);
    for (std::size_t k = 0; k < links.size(); k += 2) {
      const Key value = to_key(cells_.balance(links[k]).value);
      cell_at(member.column, columns_[links[k + 1]]) = value;
      keys_[member.column] += value;
    }
  }
  for (std::size_t left = lineup_.size(); left > 0; --left) {
    if (left == lineup_.size() || left % kSpacing == 0)
      std::copy(keys_.begin(), keys_.end(), checkpoint(left));
    remove<ColumnLoops<16>>(lineup_[left - 1].column);
  }
}

// Gives the depth of the cell's first slice.
std::size_t Crowd::add(const Index* cell, Key change) {
  const Index a = columns_[cell[0]];
  const Index b = columns_[cell[1]];
  cell_at(a, b) += change;
  cell_at(b, a) += change;
  const std::size_t depth = std::max(depth_of(a), depth_of(b));
  const std::size_t step = width();
  for (Key *sums = checkpoint(depth + 1), *last = checkpoint(lineup_.size());; sums += step) {
    sums[a] += change;
    sums[b] += change;
    if (sums == last) return depth;
  }
}

Weight Crowd::increase(const Index* cell, Weight change) {
  const std::size_t known = lineup_.size();
  for (std::size_t mode = 0; mode < 2; ++mode) {
    if (order_.position(cell[mode]) != 0) continue;
    const std::size_t left = lineup_.size();
    if (left % kSpacing == 0) std::copy_n(checkpoint(left), width(), checkpoint(left + 1));
    seat(cell[mode], 0);
    checkpoint(left + 1)[columns_[cell[mode]]] = 0;
  }
  const std::size_t depth = add(cell, to_key(change));
  // A new slice enters the order only by being peeled.
  return repeel(depth, std::min(depth, known));
}

void Crowd::decrease(const Index* cell, Weight change, Weight peak) {
  const std::size_t place = add(cell, -to_key(change));
  lineup_[place].sum -= to_key(change);
  order_.add_to_sum(lineup_[place].slice, -change);
  // Only the cell's slices can now have less than a slice that is peeled before them.
  std::size_t from = place;
  std::size_t through = place;
  bool emptied = false;
  for (std::size_t mode = 0; mode < 2; ++mode) {
    const Index column = columns_[cell[mode]];
    if (cells_.links(cell[mode]).empty()) {
      emptied = true;
      through = std::min(through, depth_of(column));
    }
    const Key* cells = cells_of(column);
    const std::size_t first = first_column(1 - mode);
    std::size_t top = std::min(round_up(place + 1, kSpacing), lineup_.size());
    while (top < lineup_.size() && checkpoint(top)[column] < to_key(peak))
      top = std::min(top + kSpacing, lineup_.size());
    Key sum = checkpoint(top)[column] & ~kLastTurn;
    for (std::size_t depth = top - 1; depth > from; --depth) {
      if (sum < lineup_[depth].sum) {
        from = depth;
        break;
      }
      if (mode_of(lineup_[depth].column) != mode) sum -= cells[lineup_[depth].column - first];
    }
  }
  if (from > place || emptied) repeel(from, through);
}

// Gives the least key that is left.
template <class Loops>
Key Crowd::remove(Index column) {
  const std::size_t mode = mode_of(column);
  keys_[column] = kPeeled;
  return Loops::subtract(&keys_[first_column(1 - mode)], cells_of(column), widths_[1 - mode],
                         &keys_[first_column(mode)], widths_[mode]);
}

// Peels from one depth, at least through the slice at another. Gives the greatest new sum.
Weight Crowd::repeel(std::size_t from, std::size_t through) {
  std::size_t left = std::min(round_up(from + 1, kSpacing), lineup_.size());
  peeled_.clear();
  Key peak = 0;
  with_loops([&](auto loops) {
    using Loops = decltype(loops);
    Loops::make_keys(keys_.data(), checkpoint(left), turns_.data(), turn_at(left - 1), width());
    Key least = Loops::subtract(nullptr, nullptr, 0, keys_.data(), width());
    while (left > from + 1) least = remove<Loops>(lineup_[--left].column);
    for (std::size_t deepest = through; left > deepest;) {
      const auto depth = static_cast<std::size_t>(kLastTurn - (least & kLastTurn));
      deepest = std::min(deepest, depth);
      peeled_.push_back(lineup_[depth]);
      peeled_.back().sum = least & ~kLastTurn;
      peak = std::max(peak, least & ~kLastTurn);
      least = remove<Loops>(lineup_[depth].column);
      if (--left % kSpacing == 0) std::copy(keys_.begin(), keys_.end(), checkpoint(left));
    }
  });
  publish(left);
  return from_key(peak);
}

// Writes the peeled slices, the last of them at this depth, to the lineup and the order.
void Crowd::publish(std::size_t depth) {
  const Ordering::Position before =
      depth == 0 ? Ordering::kEnd : order_.position(lineup_[depth - 1].slice);
  moved_.clear();
  insertions_.clear();
  depth += peeled_.size();
  for (const Member& member : peeled_) {
    lineup_[--depth] = member;
    turns_[member.column] = turn_at(depth);
    moved_.push_back(member.slice);
    if (member.sum > 0 || !cells_.links(member.slice).empty())
      insertions_.push_back(
          {{from_key(member.sum), member.slice, order_.is_kept(member.slice)}, before});
  }
  order_.move(moved_, insertions_);
  for (; lineup_.size() > order_.size(); lineup_.pop_back()) {
    const Index column = lineup_.back().column;
    turns_[column] = kNoTurn;
    free_[mode_of(column)].push_back(column);
  }
}

}  // namespace boxclust
