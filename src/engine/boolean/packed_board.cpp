#include "boolean/bits.h"
#include "boolean/board.h"

namespace boxclust {
namespace {

// The slices of one mode as bits. As in GETF, words run along the longest mode, here of the others.
// The same word of all slices lies together, so that a vector holds it for several elements.
struct Unfolding {
  Unfolding(const std::vector<Index>& dim, std::size_t of)
      : mode(of), packed(longest_other(dim, of)), elements(round_up(dim[of], kBallotLanes)) {
    size = elements * words_for(dim[packed]);
    for (std::size_t other = 0; other < dim.size(); ++other) {
      if (other != mode && other != packed)
        outer.emplace_back(other, std::exchange(size, size * dim[other]));
    }
  }

  static std::size_t longest_other(const std::vector<Index>& dim, std::size_t mode) {
    std::size_t longest = mode == 0 ? 1 : 0;
    for (std::size_t other = 0; other < dim.size(); ++other) {
      if (other != mode && dim[other] > dim[longest]) longest = other;
    }
    return longest;
  }

  std::size_t bit_of(const Cell& cell) const {
    std::size_t word = cell[mode] + cell[packed] / kWordBits * elements;
    for (const auto& [other, stride] : outer) word += cell[other] * stride;
    return word * kWordBits + cell[packed] % kWordBits;
  }

  std::size_t mode;
  std::size_t packed;
  std::size_t elements;
  std::size_t size = 0;
  std::vector<std::pair<std::size_t, std::size_t>> outer;  // the other modes, and their strides
  std::vector<Word> ones;
  std::vector<Word> zeros;
};

// How many boxes cover each cell of an unfolding.
struct Depths {
  std::vector<Word> once;
  std::vector<Word> twice;
  std::vector<Word> surplus;  // the boxes beyond the first, in binary: a word for each digit
};

class PackedBoard : public Board {
 public:
  PackedBoard(const std::vector<Index>& dim, std::shared_ptr<const std::vector<Unfolding>> cells,
              CountBallot count, std::size_t most)
      : sides_(dim),
        cells_(std::move(cells)),
        count_(count),
        shortest_(static_cast<std::size_t>(std::min_element(dim.begin(), dim.end()) - dim.begin())),
        nothing_(sides_.blank()) {
    if (most == 0) return;
    while (most >> digits_ != 0) ++digits_;
    for (const Unfolding& view : *cells_) {
      depths_.push_back({std::vector<Word>(view.size), std::vector<Word>(view.size),
                         std::vector<Word>(view.size * digits_)});
    }
  }

  std::unique_ptr<Board> blank(std::size_t most) const override {
    return std::make_unique<PackedBoard>(sides_.dim, cells_, count_, most);
  }

  void paint(const BitBox& box, int sign) override {
    for (const Unfolding& view : *cells_) {
      cut_strips(box, view);
      sides_.list(box, view.mode, members_);
      work += kCallWork + kPaintWork * strips_.size() * members_.size();
      Depths& depths = depths_[view.mode];
      for (const Strip strip : strips_) {
        for (const Index element : members_) {
          const std::size_t at = strip.offset + element;
          const Word alone =
              sign > 0 ? raise(depths, at, strip.bits) : lower(depths, at, strip.bits);
          if (view.mode != shortest_) continue;
          covered.ones += sign * std::int64_t{count_bits(alone & view.ones[at])};
          covered.zeros += sign * std::int64_t{count_bits(alone & view.zeros[at])};
        }
      }
    }
  }

  Covered vote(const BitBox& box, std::size_t mode, bool placed, double price, BitBox& gaining,
               BitBox& tied) override {
    const Unfolding& view = (*cells_)[mode];
    cut_strips(box, view);
    work += kCallWork + (strips_.size() + 2) * view.elements / kBallotLanes;
    sides_.clear(gaining, mode);
    sides_.clear(tied, mode);
    const std::size_t side = sides_.begin(mode);
    return count_(
        {view.ones.data(), view.zeros.data(), depths_[mode].once.data(), depths_[mode].twice.data(),
         strips_.data(), strips_.size(), view.elements, &(placed ? box : nothing_)[side], price},
        &gaining[side], &tied[side]);
  }

  Cell pick_open_one(std::uint64_t random) override {
    const Unfolding& view = (*cells_)[shortest_];
    const std::vector<Word>& once = depths_[shortest_].once;
    std::size_t at = (random >> 6U) % view.size;
    for (; (view.ones[at] & ~once[at]) == 0; ++work) at = at + 1 < view.size ? at + 1 : 0;
    const Word open = view.ones[at] & ~once[at];
    const Word later = open & ~Word{0} << random % kWordBits;
    Cell cell{};
    for (auto other = view.outer.rbegin(); other != view.outer.rend(); ++other) {
      cell[other->first] = static_cast<Index>(at / other->second);
      at %= other->second;
    }
    cell[view.mode] = static_cast<Index>(at % view.elements);
    cell[view.packed] =
        static_cast<Index>(at / view.elements * kWordBits + first_bit(later != 0 ? later : open));
    return cell;
  }

 private:
  // What a call and the painting of a word cost, in vectors of a ballot.
  static constexpr std::size_t kCallWork = 30;
  static constexpr std::size_t kPaintWork = 3;

  // These two return the cells that no other box covers.
  Word raise(Depths& depths, std::size_t at, Word bits) const {
    Word carry = depths.once[at] & bits;
    const Word alone = bits ^ carry;
    depths.once[at] |= bits;
    depths.twice[at] |= carry;
    for (Word* digit = &depths.surplus[at * digits_]; carry != 0; ++digit) {
      *digit ^= carry;
      carry &= ~*digit;
    }
    return alone;
  }
  Word lower(Depths& depths, std::size_t at, Word bits) const {
    Word borrow = depths.twice[at] & bits;
    const Word alone = bits ^ borrow;
    depths.once[at] ^= alone;
    if (borrow == 0) return alone;
    Word any = 0;
    Word* digit = &depths.surplus[at * digits_];
    for (const Word* end = digit + digits_; digit != end; ++digit) {
      any |= * digit ^= borrow;
      borrow &= *digit;
    }
    depths.twice[at] = any;
    return alone;
  }

  void cut_strips(const BitBox& box, const Unfolding& view) {
    strips_.clear();
    const std::size_t first = sides_.begin(view.packed);
    for (std::size_t word = first; word < sides_.end(view.packed); ++word) {
      if (box[word] == 0) continue;
      Strip& strip = strips_.emplace_back();
      strip.offset = (word - first) * view.elements;
      strip.bits = box[word];
    }
    for (const auto& [other, stride] : view.outer) {
      sides_.list(box, other, members_);
      strips_.swap(inner_strips_);
      strips_.clear();
      for (const Index element : members_) {
        for (const Strip& strip : inner_strips_)
          strips_.push_back({strip.offset + element * stride, strip.bits});
      }
    }
  }

  Sides sides_;
  std::shared_ptr<const std::vector<Unfolding>> cells_;
  CountBallot count_;
  std::size_t shortest_;
  BitBox nothing_;
  std::size_t digits_ = 0;
  std::vector<Depths> depths_;
  std::vector<Strip> strips_;
  std::vector<Strip> inner_strips_;
  Elements members_;
};

void fill(Unfolding& view, const Tensor& tensor, const Team& team) {
  view.ones.assign(view.size, 0);
  view.zeros.assign(view.size, 0);
  const bool zero_unless_stored = !tensor.dense() && tensor.absent_is_zero;
  // Bits past the end of the packed mode are in no box, so only spare elements must stay clear.
  for (std::size_t at = 0; zero_unless_stored && at < view.size; at += view.elements)
    std::fill_n(&view.zeros[at], tensor.dim[view.mode], ~Word{0});
  read_cells(tensor, team, [&](const Cell& cell, double value) {
    const std::size_t bit = view.bit_of(cell);
    if (value == 1) set_bit(view.ones.data(), bit);
    if ((value == 0) != zero_unless_stored)
      view.zeros[bit / kWordBits] ^= Word{1} << bit % kWordBits;
  });
}

}  // namespace

double count_board_words(const std::vector<Index>& dim) {
  double cells = 1;
  for (const Index size : dim) cells *= size;
  double words = 0;
  for (std::size_t mode = 0; mode < dim.size(); ++mode) {
    const Index length = dim[Unfolding::longest_other(dim, mode)];
    words += cells / dim[mode] / length *
             static_cast<double>(round_up(dim[mode], kBallotLanes) * words_for(length));
  }
  return words;
}

std::unique_ptr<Board> pack_board(const Tensor& tensor, const Context& context) {
  auto cells = std::make_shared<std::vector<Unfolding>>();
  for (std::size_t mode = 0; mode < tensor.modes(); ++mode) cells->emplace_back(tensor.dim, mode);
  context.team.for_each(tensor.modes(), [&](std::size_t mode, std::size_t) {
    fill((*cells)[mode], tensor, context.team);
  });
  return std::make_unique<PackedBoard>(tensor.dim, cells,
                                       choose_ballot(context.kernels.instructions), 0);
}

}  // namespace boxclust
