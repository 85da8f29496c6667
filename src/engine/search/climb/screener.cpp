#include "search/climb/screener.h"

namespace boxclust {

// Champions pay in a mode with this many blocks, once the box has this many observed cells. A
// smaller box changes too fast for them to last.
constexpr Index kLeastBlocks = 24;
constexpr double kLeastArea = 100;

// One search for the best move, whose test tightens as better moves are found.
class Screener::Pass {
 public:
  Pass(const Screener& owner, const Outlook& outlook, const Sums& values, const Sums& mask,
       const BestMove& best, const Offer& offer)
      : owner_(owner),
        outlook_(outlook),
        best_(best),
        offer_(offer),
        keys_(values.keys()),
        masked_(mask.keys()),
        test_{keys_, Sums::kRoleStep - 1, masked_,
              static_cast<float>(owner.layout_.observed(outlook.outside_cells, 0)),
              owner.layout_.mask_is_observed ? 1.0F : -1.0F} {
    aim();
  }

  const Screen& test() const { return test_; }

  void screen_blocks(Index first, Index last) {
    test_.keys = keys_;
    test_.masked = masked_;
    screen(first * kBlockSize, std::min(owner_.size_, last * kBlockSize),
           [](Index at) { return at; });
  }

  void screen_champions() {
    test_.keys = owner_.keys_.data();
    test_.masked = owner_.masked_.data();
    screen(owner_.first_kept_, owner_.blocks_,
           [&](Index block) { return owner_.champions_[block]; });
  }

 private:
  void aim() {
    test_.aim(best_.floor(), outlook_.sum, outlook_.area, outlook_.copies, owner_.layout_.shift);
  }

  // Of outsiders that are alike, only the first can win.
  template <class ElementAt>
  void screen(Index from, Index to, ElementAt element_at) {
    if (from < to && element_at(from) < known_) test_.known_masked = -1;
    for (Index at = from; (at = owner_.loops_.screen(test_, at, to)) < to; ++at) {
      const Index element = element_at(at);
      if (element >= owner_.size_) return;
      offer_(element);
      if (!best_.is_at(outlook_.mode, element)) continue;
      aim();
      known_ = element;
      test_.known_key = keys_[element];
      test_.known_masked = keys_[element] >= 0 ? masked_[element] : -1;
    }
  }

  const Screener& owner_;
  const Outlook& outlook_;
  const BestMove& best_;
  const Offer& offer_;
  const std::int32_t* keys_;
  const std::int32_t* masked_;
  Screen test_;
  Index known_ = 0;
};

Screener::Screener(const ShiftedLayout& layout, std::size_t mode, const Loops& loops)
    : layout_(layout),
      loops_(loops),
      size_(layout.dim[mode]),
      first_kept_(mode == layout.core.lead ? (layout.core.lead_size() + kBlockSize - 1) / kBlockSize
                                           : 0),
      blocks_((size_ + kBlockSize - 1) / kBlockSize) {
  // Where the mask marks the unobserved cells, every move changes every slice's area.
  if (!layout.core.partial || !layout.mask_is_observed || blocks_ < first_kept_ + kLeastBlocks)
    return;
  champions_.resize(blocks_);
  keys_.resize(blocks_ + kPadding);
  masked_.resize(blocks_ + kPadding);
  others_.resize(blocks_);
}

void Screener::choose_champions(const Screen& test, Sums& values, Sums& mask) {
  const auto choose = [&](Index block) {
    if (block < first_kept_) return;
    const Champion found = loops_.champion(*chosen_by_, block * kBlockSize);
    champions_[block] = found.element;
    keys_[block] = values.key(found.element);
    masked_[block] = mask.key(found.element);
    others_[block] = found.others;
  };
  mask.changed().for_each([&](Index block) { values.changed().add(block); });
  if (!chosen_by_ || !chosen_by_->covers(test)) {
    chosen_by_ = test.widened();
    values.changed().add_prefix(blocks_);
  }
  values.changed().for_each(choose);
  values.changed().clear();
  mask.changed().clear();
}

void Screener::screen(const Outlook& outlook, Sums& values, Sums& mask, const BestMove& best,
                      const Offer& offer) {
  Pass pass(*this, outlook, values, mask, best, offer);
  if (champions_.empty() || outlook.area < kLeastArea) {
    // A slice with nothing in it cannot help.
    values.used().for_each_run([&](Index first, Index last) { pass.screen_blocks(first, last); });
    return;
  }
  choose_champions(pass.test(), values, mask);
  const float first_least = pass.test().least;
  pass.screen_blocks(0, first_kept_);
  pass.screen_champions();
  // A better move has turned the test a little, perhaps further than the bounds allow for.
  const float least = chosen_by_->covers(pass.test()) ? pass.test().least : first_least;
  for (Index block = first_kept_; block < blocks_; ++block) {
    if (others_[block] >= least) pass.screen_blocks(block, block + 1);
  }
}

}  // namespace boxclust
