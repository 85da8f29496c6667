#include "partition.h"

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
  std::vector<std::uint8_t> held(partition.bands() * kLanes, 0);
  Elements classes(held.size() + 1);
  std::vector<Index> rows;
  std::vector<Band> bands;
  partition.overlaps.reserve(met_.size());
  for (std::size_t k = 0; k < met_.size(); ++k) {
    rows.assign(1, 0);
    bands.clear();
    for (std::size_t mode = 0; mode < modes; ++mode) {
      const std::vector<Index>& class_of = partition.class_of[mode];
      for (std::size_t i = runs_[k * modes + mode]; i < runs_[k * modes + mode + 1]; ++i) {
        held[class_of[positions_[i]]] = 1;
      }
      if (mode == partition.column_mode) {
        for (Index band = 0; band < partition.bands(); ++band) {
          Index lanes = 0;
          for (Index lane = 0; lane < kLanes; ++lane)
            lanes |= Index{held[band * kLanes + lane]} << lane;
          if (lanes != 0) bands.push_back({band, lanes});
        }
      } else {
        std::size_t count = 0;
        for (Index c = 0; c < partition.class_count[mode]; ++c) {
          classes[count] = c;
          count += held[c];
        }
        const std::size_t filled = rows.size();
        rows.resize(filled * count);
        expand_offsets(rows.data(), filled, classes.data(), count, partition.row_stride[mode]);
      }
      std::fill_n(held.begin(), partition.class_count[mode], 0);
    }
    partition.overlaps.push_back({met_[k], rows, bands});
  }
}

std::vector<double> count_tile_cells(const Partition& partition, const Tie& tie) {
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
  if (tie) {
    cross_with(tie.first);
    cross_with(tie.second);
    const Elements& from = partition.box[tie.first];
    const Elements& to = partition.box[tie.second];
    for (std::size_t i = 0, j = 0; i < from.size(); ++i) {
      while (j < to.size() && to[j] < from[i]) ++j;
      if (j == to.size() || to[j] != from[i]) continue;
      --tiles[partition.class_of[tie.second][j] * partition.class_count[tie.first] +
              partition.class_of[tie.first][i]]
            .second;
    }
  }
  for (std::size_t mode = 0; mode < partition.box.size(); ++mode) {
    if (!tie.has(mode)) cross_with(mode);
  }
  std::vector<double> counts(partition.slots(), 0);
  for (const auto& [slot, count] : tiles) counts[slot] = count;
  return counts;
}

}  // namespace boxclust
