#include "boolean/bits.h"

namespace boxclust {
namespace {

// Counts the set bits at each position over many fibers, eight positions to an addition.
class ColumnCounter {
 public:
  explicit ColumnCounter(std::size_t words) : lanes_(words), counts_(words * kWordBits) {}

  void add(const Word* fiber) {
    if (fiber == nullptr) return;
    for (std::size_t word = 0; word < lanes_.size(); ++word) {
      const Word bits = fiber[word];
      std::array<Word, 8>& lanes = lanes_[word];
#pragma GCC unroll 8
      for (std::size_t bit = 0; bit < 8; ++bit) lanes[bit] += bits >> bit & kLowBits;
    }
    if (++pending_ == 255) flush();
  }
  const std::vector<Index>& counts() {
    flush();
    return counts_;
  }
  void clear() { std::fill(counts_.begin(), counts_.end(), 0); }

 private:
  void flush() {
    for (std::size_t word = 0; word < lanes_.size() && pending_ > 0; ++word) {
      for (std::size_t bit = 0; bit < 8; ++bit) {
        Index* count = &counts_[word * kWordBits + bit];
        for (Word lane = std::exchange(lanes_[word][bit], 0); lane != 0; lane >>= 8U, count += 8)
          *count += static_cast<Index>(lane & 255U);
      }
    }
    pending_ = 0;
  }

  std::vector<std::array<Word, 8>> lanes_;
  std::vector<Index> counts_;
  int pending_ = 0;
};

// Fibers along the longest mode are runs of words.
class PackedBits : public Bits {
 public:
  PackedBits(const std::vector<Index>& sizes, bool has_mask, bool observed, const Team& team)
      : Bits(sizes, has_mask, observed),
        team_(team),
        packed_(static_cast<std::size_t>(std::max_element(dim.begin(), dim.end()) - dim.begin())),
        words_(words_for(dim[packed_])),
        strides_(dim.size(), 0) {
    std::size_t size = words_;
    for (std::size_t mode = 0; mode < dim.size(); ++mode) {
      if (mode != packed_) strides_[mode] = std::exchange(size, size * dim[mode]);
    }
    planes_[kOnes] = Buffer<Word>(size);
    if (masked) planes_[kMask] = Buffer<Word>(size);
  }

  void fill(const Tensor& tensor, Team& team) {
    const std::size_t step = strides_of(dim)[packed_];
    const std::size_t length = dim[packed_];
    team.for_ranges(
        tensor.stored / length, kCellsPerJob / length + 1,
        [&](std::size_t from, std::size_t to, std::size_t) {
          for (std::size_t fiber = from; fiber < to; ++fiber) {
            const std::uint8_t* flags = tensor.flags + fiber / step * step * length + fiber % step;
            for (std::size_t first = 0; first < length; first += 8) {
              // Eight flags in a word; a multiplication then gathers one bit of each.
              Word eight = 0;
              const std::size_t count = std::min<std::size_t>(8, length - first);
              if (step == 1 && count == 8) {
#pragma GCC unroll 8
                for (std::size_t i = 0; i < 8; ++i) eight |= Word{flags[first + i]} << 8 * i;
              } else {
                for (std::size_t i = 0; i < count; ++i)
                  eight |= Word{flags[(first + i) * step]} << 8 * i;
              }
              const std::size_t word = fiber * words_ + first / kWordBits;
              planes_[kOnes][word] |= ((eight & kLowBits) * 0x0102040810204080 >> 56U)
                                      << first % kWordBits;
              if (masked)
                planes_[kMask][word] |= ((eight >> 1U & kLowBits) * 0x0102040810204080 >> 56U)
                                        << first % kWordBits;
            }
          }
        });
  }

  std::unique_ptr<Bits> blank_without(std::size_t mode) const override {
    std::vector<Index> sizes = dim;
    sizes[mode] = 1;
    return std::make_unique<PackedBits>(sizes, masked, mask_is_observed, team_);
  }

  void set(Plane plane, const Cell& cell) override {
    set_bit(&planes_[plane][offset(cell)], cell[packed_]);
  }

  std::vector<double> count(Plane plane, const Box& box, std::size_t mode,
                            const Hidden& hidden) const override {
    Reader reader(*this, plane, hidden, mode == packed_ ? nullptr : &box[packed_]);
    if (mode == packed_) {
      ColumnCounter counter(words_);
      for_each_tuple(box, kNoMode, [&](const Cell& cell) { counter.add(reader.read(cell)); });
      const std::vector<Index>& counts = counter.counts();
      return {counts.begin(), counts.begin() + dim[mode]};
    }
    std::vector<Index> counts(dim[mode], 0);
    for_each_tuple(box, mode, [&](Cell& cell) {
      for (cell[mode] = 0; cell[mode] < dim[mode]; ++cell[mode])
        counts[cell[mode]] += reader.count(cell);
    });
    return {counts.begin(), counts.end()};
  }

  void for_each_fiber(std::size_t mode, const Elements& elements, Index least, const Hidden& hidden,
                      const FiberVisit& visit) const override {
    const Hidden nothing;
    const Elements* within = mode == packed_ ? &elements : nullptr;
    std::array<Reader, 2> readers{Reader(*this, kOnes, hidden, within),
                                  Reader(*this, kMask, nothing, within)};
    std::array<ColumnCounter, 2> counters{ColumnCounter(words_), ColumnCounter(words_)};
    const auto report = [&](const Cell& cell, Index ones, Index in_mask) {
      if (ones >= least || in_mask > 0) visit(cell, ones, in_mask);
    };
    for_each_tuple(whole_box(dim), mode, [&](Cell& cell) {
      if (mode == packed_) {
        report(cell, readers[kOnes].count(cell), masked ? readers[kMask].count(cell) : 0);
        return;
      }
      for (std::size_t plane = 0; plane < (masked ? 2U : 1U); ++plane) {
        counters[plane].clear();
        for (const Index element : elements) {
          cell[mode] = element;
          counters[plane].add(readers[plane].read(cell));
        }
      }
      const std::vector<Index>& ones = counters[kOnes].counts();
      const std::vector<Index>& in_mask = counters[kMask].counts();
      for (Index e = 0; e < dim[packed_]; ++e) {
        cell[packed_] = e;
        report(cell, ones[e], in_mask[e]);
      }
    });
  }

 private:
  // Reads fibers, less their hidden cells and those not `within` some elements.
  class Reader {
   public:
    Reader(const PackedBits& bits, Plane plane, const Hidden& hidden, const Elements* within)
        : bits_(bits), plane_(bits.planes_[plane].data()), hidden_(hidden), fiber_(bits.words_) {
      within_ =
          within != nullptr ? bits.to_words(*within) : std::vector<Word>(bits.words_, ~Word{0});
      for (const Box& box : hidden.boxes()) sides_.push_back(bits.to_words(box[bits.packed_]));
    }

    // Null if nothing is left.
    const Word* read(const Cell& cell) {
      const Word* stored = plane_ + bits_.offset(cell);
      const std::size_t words = fiber_.size();
      Word* fiber = fiber_.data();
      const Word* within = within_.data();
      Word any = 0;
      for (std::size_t word = 0; word < words; ++word)
        any |= fiber[word] = stored[word] & within[word];
      if (any == 0) return nullptr;
      hidden_.for_each_crossed(cell, bits_.packed_, [&](std::size_t box) {
        const Word* side = sides_[box].data();
        any = 0;
        for (std::size_t word = 0; word < words; ++word) any |= fiber[word] &= ~side[word];
      });
      return any != 0 ? fiber : nullptr;
    }
    Index count(const Cell& cell) {
      if (read(cell) == nullptr) return 0;
      Index total = 0;
      for (const Word word : fiber_) total += count_bits(word);
      return total;
    }

   private:
    const PackedBits& bits_;
    const Word* plane_;
    const Hidden& hidden_;
    std::vector<Word> fiber_;
    std::vector<Word> within_;
    std::vector<std::vector<Word>> sides_;
  };

  std::size_t offset(const Cell& cell) const {
    std::size_t total = 0;
    for (std::size_t mode = 0; mode < strides_.size(); ++mode) total += cell[mode] * strides_[mode];
    return total;
  }

  std::vector<Word> to_words(const Elements& elements) const {
    std::vector<Word> words(words_, 0);
    for (const Index element : elements) set_bit(words.data(), element);
    return words;
  }

  // visit(cell) for each tuple of `box` over the modes other than the packed one and `skip`.
  template <class Visit>
  void for_each_tuple(const Box& box, std::size_t skip, Visit visit) const {
    std::vector<std::size_t> modes;
    Cell at{};
    Cell cell{};
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      if (mode == packed_ || mode == skip) continue;
      modes.push_back(mode);
      cell[mode] = box[mode][0];
    }
    for (bool more = true; more;) {
      team_.check();
      visit(cell);
      more = false;
      for (auto mode = modes.begin(); mode != modes.end() && !more; ++mode) {
        more = ++at[*mode] < box[*mode].size();
        if (!more) at[*mode] = 0;
        cell[*mode] = box[*mode][at[*mode]];
      }
    }
  }

  const Team& team_;
  std::size_t packed_;
  std::size_t words_;
  std::vector<std::size_t> strides_;
  std::array<Buffer<Word>, 2> planes_;
};

}  // namespace

std::unique_ptr<Bits> pack_bits(const Tensor& tensor, bool masked, Team& team) {
  auto bits = std::make_unique<PackedBits>(tensor.dim, masked,
                                           !tensor.dense() && !tensor.absent_is_zero, team);
  if (tensor.dense()) {
    bits->fill(tensor, team);
  } else {
    bits->set_stored(tensor);
  }
  return bits;
}

}  // namespace boxclust
