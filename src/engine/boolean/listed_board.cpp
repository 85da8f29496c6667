#include <numeric>

#include "boolean/board.h"

namespace boxclust {
namespace {

// The ones, and whichever of the zeros and the unobserved cells the tensor does not leave implied.
struct Listing {
  bool lists_zeros = false;
  Elements coordinates;  // cell by cell
  std::vector<std::uint8_t> is_one;
  // For each mode, the cells in order of their element, and where each element's cells start.
  std::vector<Elements> by_element;
  std::vector<Elements> starts;
};

class ListedBoard : public Board {
 public:
  ListedBoard(const std::vector<Index>& dim, std::shared_ptr<const Listing> cells)
      : sides_(dim),
        cells_(std::move(cells)),
        depths_(cells_->is_one.size()),
        slices_(*std::max_element(dim.begin(), dim.end())),
        members_(dim.size()) {}

  std::unique_ptr<Board> blank(std::size_t /*most*/) const override {
    return std::make_unique<ListedBoard>(sides_.dim, cells_);
  }

  void paint(const BitBox& box, int sign) override {
    Slice all;
    const double area = for_each_in(box, kNoMode, [&](Index cell) {
      const std::uint16_t before = depths_[cell];
      depths_[cell] = static_cast<std::uint16_t>(before + sign);
      count(cell, before == 0 || depths_[cell] == 0, all);
    });
    covered.ones += sign * std::int64_t{all.open_ones};
    covered.zeros += sign * count_zeros(all, area);
  }

  Covered vote(const BitBox& box, std::size_t mode, bool placed, double price, BitBox& gaining,
               BitBox& tied) override {
    const double area = for_each_in(box, mode, [&](Index cell) {
      const Index element = cells_->coordinates[cell * sides_.modes() + mode];
      Slice& slice = slices_[element];
      if (slice.ones + slice.others == 0) met_.push_back(element);
      count(cell, depths_[cell] == (placed && sides_.has(box, mode, element) ? 1 : 0), slice);
    });
    sides_.clear(gaining, mode);
    sides_.clear(tied, mode);
    Covered total;
    for (const Index element : met_) {
      const Slice slice = std::exchange(slices_[element], {});
      const Covered own{slice.open_ones, count_zeros(slice, area)};
      if (own.worth(price) == 0) sides_.add(tied, mode, element);
      if (own.worth(price) <= 0) continue;
      sides_.add(gaining, mode, element);
      total.ones += own.ones;
      total.zeros += own.zeros;
    }
    met_.clear();
    return total;
  }

  Cell pick_open_one(std::uint64_t random) override {
    std::size_t at = random % depths_.size();
    for (; cells_->is_one[at] == 0 || depths_[at] != 0; ++work)
      at = at + 1 < depths_.size() ? at + 1 : 0;
    Cell cell{};
    std::copy_n(&cells_->coordinates[at * sides_.modes()], sides_.modes(), cell.begin());
    return cell;
  }

 private:
  // What a visit to a cell costs, in vectors of a ballot.
  static constexpr std::size_t kCellWork = 4;

  struct Slice {
    Index ones = 0;
    Index open_ones = 0;
    Index others = 0;
  };

  void count(Index cell, bool open, Slice& slice) const {
    const bool one = cells_->is_one[cell] != 0;
    ++(one ? slice.ones : slice.others);
    if (one && open) ++slice.open_ones;
  }

  std::int64_t count_zeros(const Slice& slice, double area) const {
    // No box this empty is ever kept, and the cap keeps sums within their type.
    constexpr double kMostZeros = 1e15;
    if (cells_->lists_zeros) return slice.others;
    return static_cast<std::int64_t>(std::min(area - slice.ones - slice.others, kMostZeros));
  }

  // visit(cell) for the listed cells that are in the box in every mode but `skip`. Returns the
  // product of those sides' sizes.
  template <class Visit>
  double for_each_in(const BitBox& box, std::size_t skip, Visit visit) {
    const std::size_t modes = sides_.modes();
    double area = 1;
    std::size_t lightest = 0;
    std::size_t least = std::numeric_limits<std::size_t>::max();
    for (std::size_t mode = 0; mode < modes; ++mode) {
      if (mode == skip) continue;
      sides_.list(box, mode, members_[mode]);
      area *= static_cast<double>(members_[mode].size());
      std::size_t weight = 0;
      for (const Index e : members_[mode])
        weight += cells_->starts[mode][e + 1] - cells_->starts[mode][e];
      if (weight < least) lightest = mode;
      least = std::min(least, weight);
    }
    work += box.size() + kCellWork * least;
    const Elements& starts = cells_->starts[lightest];
    for (const Index element : members_[lightest]) {
      for (Index i = starts[element]; i < starts[element + 1]; ++i) {
        const Index cell = cells_->by_element[lightest][i];
        const Index* at = &cells_->coordinates[cell * modes];
        std::size_t mode = 0;
        while (mode < modes && (mode == skip || sides_.has(box, mode, at[mode]))) ++mode;
        if (mode == modes) visit(cell);
      }
    }
    return area;
  }

  Sides sides_;
  std::shared_ptr<const Listing> cells_;
  std::vector<std::uint16_t> depths_;
  std::vector<Slice> slices_;
  Elements met_;
  Box members_;
};

}  // namespace

std::unique_ptr<Board> list_board(const Tensor& tensor, const Team& team) {
  const std::size_t modes = tensor.modes();
  auto cells = std::make_shared<Listing>();
  cells->lists_zeros = !tensor.dense() && !tensor.absent_is_zero;
  read_cells(tensor, team, [&](const Cell& cell, double value) {
    if (value != 1 && (value == 0) != cells->lists_zeros) return;
    cells->coordinates.insert(cells->coordinates.end(), cell.data(), cell.data() + modes);
    cells->is_one.push_back(value == 1 ? 1 : 0);
  });
  const std::size_t count = cells->is_one.size();
  for (std::size_t mode = 0; mode < modes; ++mode) {
    team.check();
    Elements& starts = cells->starts.emplace_back(std::size_t{tensor.dim[mode]} + 1, 0);
    for (std::size_t cell = 0; cell < count; ++cell)
      ++starts[cells->coordinates[cell * modes + mode]];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Elements& order = cells->by_element.emplace_back(count);
    for (std::size_t cell = count; cell-- > 0;)
      order[--starts[cells->coordinates[cell * modes + mode]]] = static_cast<Index>(cell);
  }
  return std::make_unique<ListedBoard>(tensor.dim, cells);
}

}  // namespace boxclust
