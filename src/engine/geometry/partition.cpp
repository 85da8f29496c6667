#include "geometry/partition.h"

#include <algorithm>

namespace boxclust {
namespace {

// Halving by class keeps the elements that cost one tile together.
Box half_of(const Partition& partition, bool upper) {
  const std::size_t mode = partition.column_mode;
  Box half = partition.box;
  half[mode].clear();
  for (std::size_t i = 0; i < partition.box[mode].size(); ++i) {
    if ((partition.class_of[mode][i] >= partition.class_count[mode] / 2) == upper) {
      half[mode].push_back(partition.box[mode][i]);
    }
  }
  return half;
}

}  // namespace

std::size_t Partition::bytes() const {
  std::size_t numbers = held_rows.size();
  for (const Elements& side : box) numbers += 2 * side.size();
  return sizeof(Index) * numbers + sizeof(Word) * held_columns.size() +
         sizeof(Overlap) * overlaps.size();
}

std::vector<std::vector<Elements>> Partition::members() const {
  std::vector<std::vector<Elements>> result(box.size());
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    result[mode].resize(class_count[mode]);
    for (std::size_t i = 0; i < box[mode].size(); ++i) {
      result[mode][class_of[mode][i]].push_back(box[mode][i]);
    }
  }
  return result;
}

void Partitioner::cut(const Box& box, const std::vector<Index>& others,
                      const std::function<void(Partition&&)>& use, const Groups* groups) {
  team_.check();
  Partition partition;
  partition.box = box;
  partition.class_of.resize(box.size());
  partition.class_count.resize(box.size());
  meet(box, others);
  double tiles = 1;
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    classify(partition, mode, groups);
    tiles *= partition.class_count[mode];
    if (partition.class_count[mode] > partition.class_count[partition.column_mode]) {
      partition.column_mode = mode;
    }
  }
  if (tiles <= kMaxTiles) {
    list_overlaps(partition);
    use(std::move(partition));
    return;
  }
  const std::vector<Index> met = met_;
  cut(half_of(partition, false), met, use, groups);
  cut(half_of(partition, true), met, use, groups);
}

Partition Partitioner::list(const Index* cells, std::size_t count,
                            const std::vector<Index>& others) {
  Partition partition;
  partition.class_count = {static_cast<Index>(count)};
  partition.held_rows = {0};
  const std::size_t words = words_for(count);
  for (const Index other : others) {
    team_.check();
    const std::size_t first_word = partition.held_columns.size();
    partition.held_columns.resize(first_word + words, ~Word{0});
    marks_.set(boxes_[other], [](std::size_t, Index) { return Index{0}; });
    for (std::size_t mode = 0; mode < modes_; ++mode) {
      const Index* marks = marks_.of(mode);
      for (std::size_t word = 0; word < words; ++word) {
        // A mark is 1 or 0.
        Word held = 0;
        for (std::size_t cell = std::min(count, (word + 1) * kWordBits); cell-- > word * kWordBits;)
          held = 2 * held + marks[cells[cell * modes_ + mode]];
        partition.held_columns[first_word + word] &= held;
      }
    }
    marks_.clear(boxes_[other]);
    partition.overlaps.push_back({other, 1, 0, first_word});
  }
  return partition;
}

void Partitioner::meet(const Box& box, const std::vector<Index>& others) {
  marks_.set(box, [](std::size_t, Index position) { return position; });
  met_.clear();
  runs_.assign(1, 0);
  for (const Index other : others) {
    std::size_t mode = 0;
    for (; mode < box.size(); ++mode) {
      const Elements& elements = boxes_[other][mode];
      std::size_t end = runs_.back();
      if (positions_.size() < end + elements.size()) positions_.resize(2 * (end + elements.size()));
      for (const Index element : elements) {
        positions_[end] = marks_.get(mode, element);
        end += marks_.has(mode, element) ? 1 : 0;
      }
      if (end == runs_.back()) break;
      runs_.push_back(end);
    }
    if (mode == box.size()) met_.push_back(other);
    runs_.resize(met_.size() * box.size() + 1);
  }
  marks_.clear(box);
}

// Partition refinement: each box in turn splits the classes that it holds only a part of.
void Partitioner::classify(Partition& partition, std::size_t mode, const Groups* groups) {
  const Elements& elements = partition.box[mode];
  std::vector<Index>& class_of = partition.class_of[mode];
  class_of.assign(elements.size(), 0);
  std::vector<Index> size(1, static_cast<Index>(elements.size()));
  std::vector<Index> held(elements.size(), 0);
  std::vector<Index> moved_to(elements.size(), 0);
  const auto split = [&](const Index* first, const Index* last) {
    if (size.size() == elements.size()) return;
    for (const Index* at = first; at != last; ++at) ++held[class_of[*at]];
    for (const Index* at = first; at != last; ++at) {
      const Index old = class_of[*at];
      if (held[old] != 0) {
        moved_to[old] = old;
        if (held[old] < size[old]) {
          moved_to[old] = static_cast<Index>(size.size());
          size[old] -= held[old];
          size.push_back(held[old]);
        }
        held[old] = 0;
      }
      class_of[*at] = moved_to[old];
    }
  };
  if (groups != nullptr) {
    std::vector<Elements> by_group;
    for (Index i = 0; i < elements.size(); ++i) {
      const Index group = (*groups)[mode][elements[i]];
      if (by_group.size() <= group) by_group.resize(std::size_t{group} + 1);
      by_group[group].push_back(i);
    }
    for (const Elements& group : by_group) split(group.data(), group.data() + group.size());
  }
  for (std::size_t run = mode; run + 1 < runs_.size(); run += partition.box.size()) {
    split(positions_.data() + runs_[run], positions_.data() + runs_[run + 1]);
  }
  partition.class_count[mode] = static_cast<Index>(size.size());
}

void Partitioner::list_overlaps(Partition& partition) {
  const std::size_t modes = partition.box.size();
  partition.row_stride.assign(modes, 0);
  for (std::size_t mode = 0; mode < modes; ++mode) {
    if (mode == partition.column_mode) continue;
    partition.row_stride[mode] = partition.rows;
    partition.rows *= partition.class_count[mode];
  }
  const std::size_t words = words_for(partition.bands() * kLanes);
  std::vector<std::uint8_t> held(partition.class_count[partition.column_mode], 0);
  Box classes(modes);
  partition.overlaps.reserve(met_.size());
  partition.held_columns.resize(met_.size() * words);
  rows_.clear();
  for (std::size_t k = 0; k < met_.size(); ++k) {
    Index base = 0;
    Cell counts{};
    for (std::size_t mode = 0; mode < modes; ++mode) {
      const Index* class_of = partition.class_of[mode].data();
      const Index* first = &positions_[runs_[k * modes + mode]];
      const Index* last = first + (runs_[k * modes + mode + 1] - runs_[k * modes + mode]);
      if (mode == partition.column_mode) {
        for (; first != last; ++first)
          set_bit(&partition.held_columns[k * words], class_of[*first]);
        continue;
      }
      for (; first != last; ++first) held[class_of[*first]] = 1;
      classes[mode].resize(partition.class_count[mode]);
      Index count = 0;
      for (Index c = 0; c < partition.class_count[mode]; ++c) {
        classes[mode][count] = c;
        count += std::exchange(held[c], 0);
      }
      counts[mode] = count;
      base += classes[mode][0] * partition.row_stride[mode];
    }
    const std::size_t first_row = rows_.size();
    rows_.begin_product(base);
    for (std::size_t mode = 0; mode < modes; ++mode) {
      if (counts[mode] > 1)
        rows_.multiply(classes[mode].data(), counts[mode], partition.row_stride[mode]);
    }
    partition.overlaps.push_back(
        {met_[k], static_cast<Index>(rows_.size() - first_row), first_row, k * words});
  }
  partition.held_rows.assign(rows_.data(), rows_.data() + rows_.size());
}

std::vector<double> count_tile_cells(const Partition& partition, const Undirected& undirected) {
  // Slots and their counts, over the modes taken so far.
  std::vector<std::pair<Index, double>> tiles{{0, 1}};
  const auto cross_with = [&](std::size_t mode) {
    std::vector<double> sizes(partition.class_count[mode], 0);
    for (const Index of_class : partition.class_of[mode]) ++sizes[of_class];
    const std::size_t before = tiles.size();
    tiles.resize(before * sizes.size());
    for (auto c = static_cast<Index>(sizes.size()); c-- > 0;) {
      const Index shift = partition.slot_part(mode, c);
      for (std::size_t i = 0; i < before; ++i) {
        tiles[c * before + i] = {tiles[i].first + shift, tiles[i].second * sizes[c]};
      }
    }
  };
  if (undirected) {
    cross_with(undirected.first);
    cross_with(undirected.second);
    const Elements& from = partition.box[undirected.first];
    const Elements& to = partition.box[undirected.second];
    for (std::size_t i = 0, j = 0; i < from.size(); ++i) {
      while (j < to.size() && to[j] < from[i]) ++j;
      if (j == to.size() || to[j] != from[i]) continue;
      --tiles[partition.class_of[undirected.second][j] * partition.class_count[undirected.first] +
              partition.class_of[undirected.first][i]]
            .second;
    }
  }
  for (std::size_t mode = 0; mode < partition.box.size(); ++mode) {
    if (!undirected.has(mode)) cross_with(mode);
  }
  std::vector<double> counts(partition.slots(), 0);
  for (const auto& [slot, count] : tiles) counts[slot] = count;
  return counts;
}

}  // namespace boxclust
