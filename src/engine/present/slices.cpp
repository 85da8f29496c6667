#include "present/slices.h"

#include "data/cell_index.h"
#include "model/zero_sums.h"

namespace boxclust {

namespace {

// The sums of all members of some boxes, to which cells are added.
class Tally {
 public:
  Tally(const Tensor& tensor, const std::vector<Box>& boxes, Team& team)
      : boxes_(boxes), team_(team), marks_(tensor.dim) {
    for (const Box& box : boxes) {
      for (const Elements& side : box) {
        firsts_.push_back(sums.size());
        sums.resize(sums.size() + side.size());
      }
    }
  }

  MemberSums& of(std::size_t box, std::size_t mode, std::size_t position) {
    return sums[firsts_[box * boxes_[box].size() + mode] + position];
  }

  // Adds share(cell, value) for each stored cell.
  template <class Share>
  void add_stored(const Tensor& tensor, Share share) {
    const CellIndex index(tensor, boxes_, team_);
    for_each_box([&](std::size_t k) {
      index.for_each_in(boxes_[k], marks_, [&](const Cell& cell, Index, double value) {
        add(k, cell, share(cell, value));
      });
    });
  }

  // Adds share(cell) for each cell but the self-loops.
  template <class Share>
  void add_all(const Undirected& pair, Share share) {
    for_each_box([&](std::size_t k) {
      const Box& box = boxes_[k];
      const std::vector<Index> sizes = sizes_of(box);
      Cell at{};
      Cell cell{};
      do {
        if (at[0] == 0) team_.check();
        for (std::size_t mode = 0; mode < box.size(); ++mode) cell[mode] = box[mode][at[mode]];
        if (!pair || cell[pair.first] != cell[pair.second]) add(k, cell, share(cell));
      } while (next_tuple(at, sizes, kNoMode));
    });
  }

  std::vector<MemberSums> sums;

 private:
  template <class Use>
  void for_each_box(Use use) {
    for (std::size_t k = 0; k < boxes_.size(); ++k) {
      marks_.set(boxes_[k], [](std::size_t, Index position) { return position; });
      use(k);
      marks_.clear(boxes_[k]);
    }
  }

  void add(std::size_t box, const Cell& cell, const MemberSums& share) {
    for (std::size_t mode = 0; mode < boxes_[box].size(); ++mode) {
      MemberSums& own = of(box, mode, marks_.get(mode, cell[mode]));
      own.cells += share.cells;
      own.total += share.total;
      own.expected += share.expected;
    }
  }

  const std::vector<Box>& boxes_;
  Team& team_;
  BoxMarks marks_;
  std::vector<std::size_t> firsts_;
};

// What a stored cell adds. Where absent cells are zeros, it has been counted as one of those.
template <class Expect>
MemberSums stored_share(const Tensor& tensor, double value, double zero, Expect expect) {
  if (!tensor.absent_is_zero)
    return std::isnan(value) ? MemberSums{} : MemberSums{1, value, expect()};
  return std::isnan(value) ? MemberSums{-1, -zero, -expect()} : MemberSums{0, value - zero, 0};
}

// Takes every cell for a 0, in time that follows the sides of the boxes.
void add_implied_zeros(const Tensor& tensor, const Expectation& expectation,
                       const std::vector<Box>& boxes, const Context& context, Tally& tally) {
  const WeightGrid grid(expectation, tensor.dim, tensor.undirected);
  ZeroSums zeros(grid, tensor.undirected, context);
  const Query query{expectation.family, Question::kFit, 1, 1, 0, 0, true};
  const Cover none(tensor.dim);
  Holds holds;
  std::vector<Answers> sums(*std::max_element(tensor.dim.begin(), tensor.dim.end()));
  for (std::size_t k = 0; k < boxes.size(); ++k) {
    for (std::size_t mode = 0; mode < tensor.modes(); ++mode) {
      const Elements& members = boxes[k][mode];
      holds.assign(none, boxes[k], mode, kNoBox, expectation.family);
      zeros.add_slices(query, boxes[k], mode, members, none, holds, sums.data());
      for (std::size_t i = 0; i < members.size(); ++i)
        tally.of(k, mode, i) = {count_slice_cells(boxes[k], tensor.undirected, mode, members[i]), 0,
                                std::exchange(sums[members[i]], {})[kBaselineMean]};
    }
  }
}

}  // namespace

std::vector<MemberSums> sum_fuzzy_slices(const Shifted& shifted, const std::vector<Box>& boxes,
                                         Team& team) {
  const Tensor& tensor = shifted.tensor;
  Tally tally(tensor, boxes, team);
  SliceBaseline baseline(shifted.baseline, tensor.undirected);
  for (std::size_t k = 0; tensor.absent_is_zero && k < boxes.size(); ++k) {
    for (std::size_t mode = 0; mode < tensor.modes(); ++mode) {
      const Elements& members = boxes[k][mode];
      const bool by_cell = shifted.baseline.by_cell();
      if (by_cell) baseline.prepare(boxes[k], mode);
      for (std::size_t i = 0; i < members.size(); ++i) {
        const double cells = count_slice_cells(boxes[k], tensor.undirected, mode, members[i]);
        tally.of(k, mode, i) = {
            cells, 0,
            by_cell ? baseline.of_element(members[i]) : shifted.baseline.constant * cells};
      }
    }
  }
  tally.add_stored(tensor, [&](const Cell& cell, double value) {
    return stored_share(tensor, value, 0, [&] { return shifted.baseline.at(cell); });
  });
  return std::move(tally.sums);
}

std::vector<MemberSums> sum_likely_slices(const Tensor& tensor, const Tensor* exposure,
                                          const Expectation& expectation,
                                          const std::vector<Box>& boxes, const Context& context) {
  const auto expect = [&](const Cell& cell) {
    return expectation.mean(cell, expectation.base(cell, tensor.dim), 0);
  };
  const Units& units = expectation.units;
  Tally tally(tensor, boxes, context.team);
  if (exposure != nullptr) {
    tally.add_stored(*exposure, [&](const Cell& cell, double amount) {
      return MemberSums{1, 0, amount * expect(cell)};
    });
    tally.add_stored(tensor, [&](const Cell&, double value) {
      return MemberSums{0, std::isnan(value) ? 0 : units.to_model(value), 0};
    });
    return std::move(tally.sums);
  }
  const double zero = units.to_model(0);
  if (tensor.absent_is_zero && (expectation.adds() || !expectation.interactions.empty())) {
    // Such a model was fitted cell by cell too, so the boxes are small enough for this.
    tally.add_all(tensor.undirected, [&](const Cell& cell) {
      return MemberSums{1, zero, expect(cell)};
    });
  } else if (tensor.absent_is_zero) {
    add_implied_zeros(tensor, expectation, boxes, context, tally);
  }
  tally.add_stored(tensor, [&](const Cell& cell, double value) {
    return stored_share(tensor, units.to_model(value), zero, [&] { return expect(cell); });
  });
  return std::move(tally.sums);
}

}  // namespace boxclust
