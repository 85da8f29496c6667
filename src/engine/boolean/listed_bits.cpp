#include "boolean/bits.h"
#include "core/sort.h"

namespace boxclust {
namespace {

class ListedBits : public Bits {
 public:
  ListedBits(const std::vector<Index>& sizes, bool has_mask, bool observed, const Team& team)
      : Bits(sizes, has_mask, observed),
        team_(team),
        planes_{Box(sizes.size()), Box(sizes.size())} {}

  std::unique_ptr<Bits> blank_without(std::size_t mode) const override {
    std::vector<Index> sizes = dim;
    sizes[mode] = 1;
    return std::make_unique<ListedBits>(sizes, masked, mask_is_observed, team_);
  }

  void set(Plane plane, const Cell& cell) override {
    for (std::size_t mode = 0; mode < dim.size(); ++mode)
      planes_[plane][mode].push_back(cell[mode]);
  }

  std::vector<double> count(Plane plane, const Box& box, std::size_t mode,
                            const Hidden& hidden) const override {
    std::vector<std::size_t> modes;
    for (std::size_t other = 0; other < dim.size(); ++other) {
      if (other != mode && box[other].size() < dim[other]) modes.push_back(other);
    }
    std::sort(modes.begin(), modes.end(), [&](std::size_t a, std::size_t b) {
      return box[a].size() * dim[b] < box[b].size() * dim[a];
    });
    std::vector<double> counts(dim[mode], 0);
    for (const Index row : rows_within(plane, box, modes, hidden))
      ++counts[planes_[plane][mode][row]];
    return counts;
  }

  void for_each_fiber(std::size_t mode, const Elements& elements, Index least, const Hidden& hidden,
                      const FiberVisit& visit) const override {
    Box box(dim.size());
    box[mode] = elements;
    using Entry = std::pair<Plane, Index>;
    std::vector<Entry> entries;
    for (const Index row : rows_within(kOnes, box, {mode}, hidden))
      entries.emplace_back(kOnes, row);
    for (const Index row : rows_within(kMask, box, {mode}, Hidden()))
      entries.emplace_back(kMask, row);
    const auto coordinate = [&](const Entry& entry, std::size_t of) {
      return planes_[entry.first][of][entry.second];
    };
    for (std::size_t other = 0; other < dim.size(); ++other) {
      if (other != mode && dim[other] > 1)
        sort_by_key(entries, dim[other], team_,
                    [&](const Entry& entry) { return coordinate(entry, other); });
    }
    Cell cell{};
    const auto in_fiber = [&](const Entry& entry) {
      for (std::size_t other = 0; other < dim.size(); ++other) {
        if (other != mode && coordinate(entry, other) != cell[other]) return false;
      }
      return true;
    };
    for (auto entry = entries.begin(); entry != entries.end();) {
      for (std::size_t other = 0; other < dim.size(); ++other)
        cell[other] = coordinate(*entry, other);
      std::array<Index, 2> counts{};
      for (; entry != entries.end() && in_fiber(*entry); ++entry) ++counts[entry->first];
      if (counts[kOnes] >= least || counts[kMask] > 0) visit(cell, counts[kOnes], counts[kMask]);
    }
  }

 private:
  // The set cells that are in `box` as far as `modes` go, and not hidden.
  Elements rows_within(Plane plane, const Box& box, const std::vector<std::size_t>& modes,
                       const Hidden& hidden) const {
    team_.check();
    const Box& columns = planes_[plane];
    Elements rows = count_up_to(columns[0].size());
    for (const std::size_t mode : modes) {
      std::vector<std::uint8_t> inside(dim[mode], 0);
      for (const Index element : box[mode]) inside[element] = 1;
      keep_if(rows, [&](Index row) { return inside[columns[mode][row]] != 0; });
    }
    if (hidden.boxes().empty()) return rows;
    Cell cell{};
    keep_if(rows, [&](Index row) {
      for (std::size_t mode = 0; mode < dim.size(); ++mode) cell[mode] = columns[mode][row];
      return !hidden.has(cell);
    });
    return rows;
  }

  const Team& team_;
  std::array<Box, 2> planes_;  // a column of coordinates a mode
};

}  // namespace

std::unique_ptr<Bits> list_bits(const Tensor& tensor, bool masked, const Team& team) {
  auto bits = std::make_unique<ListedBits>(tensor.dim, masked, !tensor.absent_is_zero, team);
  bits->set_stored(tensor);
  return bits;
}

}  // namespace boxclust
