#include "boolean/annealer.h"

#include <algorithm>
#include <cmath>

namespace boxclust {
namespace {

constexpr std::size_t kNoPlace = ~std::size_t{0};

// Boxes grown for each that is placed, at the start and in a move. More give better boxes, and
// fewer and less varied moves.
constexpr std::size_t kStartTries = 6;
constexpr std::size_t kMoveTries = 2;

// The kinds of move, each as a share of those that the kinds before it leave. Stretching and
// widening are cheap and local. Adding a box first suits many small boxes, and taking some away
// first a few large ones.
constexpr double kStretch = 0.2;
constexpr double kWiden = 0.8;
constexpr double kAddFirst = 0.85;

// A new box with less than this share of the weakest one's worth is not tried. More saves time, and
// misses boxes that would gain once their neighbours settle.
constexpr double kHopeless = 0.3;

// How often the weakest box makes room for a new one. Otherwise the weakest of a few does, which
// seldom pays but reaches strong boxes that are in the way.
constexpr double kLiftWeakest = 0.8;
constexpr std::size_t kRivals = 4;

// The share of boxes that grow from a few cells and not a whole fiber. They are wider, and fail
// more.
constexpr double kThin = 0.5;

// Moves come in spells, of which a share are generous. Lean boxes are free to grow along another
// mode, and generous ones show which of their neighbours are needless. Shorter spells mix the two
// better, and each refits every box.
constexpr std::size_t kSpell = 20;
constexpr double kGenerous = 0.4;

// A growing box gets so many votes for each mode. It goes on settling if it is placed.
constexpr std::size_t kGrowthSweeps = 2;

}  // namespace

Annealer::Annealer(const Board& cells, const Sides& sides, std::int64_t ones, std::size_t max_boxes,
                   std::uint64_t seed, const Team& team)
    : board_(cells.blank(max_boxes + 1)),
      sides_(sides),
      ones_(ones),
      max_boxes_(max_boxes),
      state_(mix(seed)),
      team_(team),
      places_(max_boxes + 1),
      unsettled_(max_boxes + 1),
      before_(max_boxes + 1),
      is_touched_(max_boxes + 1),
      gaining_(sides.blank()),
      tied_(gaining_),
      change_(gaining_),
      trial_(gaining_),
      grown_(gaining_) {}

Factors Annealer::run(const std::vector<BitBox>& start, double price, double heat, double moves,
                      double work) {
  price_ = price;
  for (std::size_t k = 0; k < places_.size(); ++k) lift(k);
  for (std::size_t k = 0; k < start.size(); ++k) place(k, start[k]);
  Factors best;
  settle();
  fill(kStartTries);
  keep_if_best(best);
  board_->work = 0;
  double scale = 0;
  for (std::size_t made = 0; !all_covered() || board_->covered.zeros > 0; ++made) {
    const double done =
        std::max(static_cast<double>(made) / moves, static_cast<double>(board_->work) / work);
    if (done >= 1) break;
    // The weakest box tells what a change of one box is likely to cost.
    if (made == 0 && filled_ > 0) {
      scale = worth();
      for (const Place& held : places_) scale = held.filled ? std::min(scale, held.worth) : scale;
    }
    if (made % kSpell == 0) {
      generous_ = chance(kGenerous);
      std::fill(unsettled_.begin(), unsettled_.end(), ~Word{0});
      settle();
      keep_if_best(best);
    }
    for (const std::size_t k : touched_) is_touched_[k] = 0;
    touched_.clear();
    const double before = worth();
    move();
    const double loss = before - worth();
    if (loss > 0 && !chance(std::exp(-loss / (heat * scale * (1 - done))))) {
      undo();
    } else {
      keep_if_best(best);
    }
  }
  return best;
}

void Annealer::keep_if_best(Factors& best) const {
  if (worth() <= best.covered.worth(price_)) return;
  best.covered = board_->covered;
  best.boxes.resize(filled_);
  std::size_t next = 0;
  for (const Place& held : places_) {
    if (held.filled) best.boxes[next++] = held.box;
  }
}

void Annealer::move() {
  team_.check();
  if (!all_covered() && chance(kStretch)) {
    stretch();
  } else if (filled_ > 0 && !generous_ && chance(kWiden)) {
    revote(pick_weak(1, kNoPlace), draw_below(sides_.modes()), true);
    settle();
  } else if (filled_ > 0 && (all_covered() || !chance(kAddFirst))) {
    const std::size_t first = pick_weak(1, kNoPlace);
    lift(first);
    const std::size_t mode = draw_below(sides_.modes());
    for (std::size_t more = draw_below(3), left = filled_; more > 0 && left > 0 && filled_ > 0;
         --left) {
      const std::size_t k = pick_weak(1, kNoPlace);
      if (!sides_.meet(places_[k].box, places_[first].box, mode)) continue;
      lift(k);
      --more;
    }
    if (chance(0.5)) settle();
  } else {
    const std::size_t added = add_box(
        kMoveTries, filled_ < max_boxes_ ? 0 : kHopeless * places_[weakest(kNoPlace)].worth);
    if (added == kNoPlace) return;
    settle();
    if (filled_ > max_boxes_)
      lift(chance(kLiftWeakest) ? weakest(added) : pick_weak(kRivals, added));
    settle();
  }
  fill(kMoveTries);
}

// Forces an uncovered one into a box that lacks only one of its elements.
void Annealer::stretch() {
  const std::size_t modes = sides_.modes();
  const Cell cell = board_->pick_open_one(draw());
  const std::size_t lacking = draw_below(modes);
  members_.clear();
  for (std::size_t k = 0; k < places_.size(); ++k) {
    bool near = places_[k].filled;
    for (std::size_t mode = 0; near && mode < modes; ++mode)
      near = mode == lacking || sides_.has(places_[k].box, mode, cell[mode]);
    if (near) members_.push_back(static_cast<Index>(k));
  }
  if (members_.empty()) return;
  const std::size_t k = members_[draw_below(members_.size())];
  remember(k);
  trial_ = places_[k].box;
  sides_.add(trial_, lacking, cell[lacking]);
  repaint(places_[k].box, lacking, trial_);
  const std::size_t other = lacking + 1 + draw_below(modes - 1);
  revote(k, other < modes ? other : other - modes, false);
  // Its neighbours get the first chance to take up what it lost.
  const Word own = std::exchange(unsettled_[k], 0);
  settle();
  unsettled_[k] = own;
  settle();
}

void Annealer::fill(std::size_t tries) {
  // Settling can empty a place again, so the number of boxes tried is bounded.
  for (std::size_t left = 2 * (max_boxes_ - filled_); left > 0 && filled_ < max_boxes_; --left) {
    if (add_box(tries, 0) == kNoPlace) break;
    if (filled_ == max_boxes_) settle();
  }
  settle();
}

std::size_t Annealer::add_box(std::size_t tries, double least) {
  if (all_covered()) return kNoPlace;
  double most = least;
  for (; tries > 0; --tries) {
    team_.check();
    const double gain = grow(trial_);
    if (gain <= most) continue;
    most = gain;
    grown_.swap(trial_);
  }
  if (most == least) return kNoPlace;
  std::size_t k = 0;
  while (places_[k].filled) ++k;
  place(k, grown_);
  return k;
}

// Grows a box from an uncovered one, by way of its fiber or a few cells of that, and returns its
// worth. A higher price than the true one leads to cleaner boxes, which leave room for others.
double Annealer::grow(BitBox& box) {
  const std::size_t modes = sides_.modes();
  const Cell cell = board_->pick_open_one(draw());
  std::fill(box.begin(), box.end(), 0);
  for (std::size_t mode = 0; mode < modes; ++mode) sides_.add(box, mode, cell[mode]);
  const double price = std::array{price_, 2 * price_, kForbidden}[draw_below(3)];
  std::size_t mode = draw_below(modes);
  Covered own;
  for (std::size_t step = 0, still = 0; step <= kGrowthSweeps * modes && still + 1 < modes;
       ++step) {
    own = board_->vote(box, mode, false, price, gaining_, tied_);
    bool same = step >= modes;
    for (std::size_t word = sides_.begin(mode); word < sides_.end(mode); ++word) {
      same = same && box[word] == gaining_[word];
      box[word] = gaining_[word];
    }
    if (step == 0 && chance(kThin)) thin(box, mode, cell[mode]);
    still = same ? still + 1 : 0;
    mode = mode + 1 < modes ? mode + 1 : 0;
  }
  return own.worth(price_);
}

void Annealer::thin(BitBox& box, std::size_t mode, Index kept) {
  sides_.list(box, mode, members_);
  sides_.clear(box, mode);
  sides_.add(box, mode, kept);
  for (std::size_t more = 1 + draw_below(2); more > 0; --more)
    sides_.add(box, mode, members_[draw_below(members_.size())]);
}

// The weakest of some boxes drawn at random. There must be a box that is not `spared`.
std::size_t Annealer::pick_weak(std::size_t among, std::size_t spared) {
  std::size_t weakest = kNoPlace;
  while (among > 0) {
    const std::size_t k = draw_below(places_.size());
    if (!places_[k].filled || k == spared) continue;
    if (weakest == kNoPlace || places_[k].worth < places_[weakest].worth) weakest = k;
    --among;
  }
  return weakest;
}

// Ties are broken at random, so that moves wander among equally good sets of boxes.
std::size_t Annealer::weakest(std::size_t spared) {
  std::size_t found = kNoPlace;
  for (std::size_t k = 0, ties = 0; k < places_.size(); ++k) {
    if (!places_[k].filled || k == spared) continue;
    if (found == kNoPlace || places_[k].worth < places_[found].worth) {
      found = k;
      ties = 1;
    } else if (places_[k].worth == places_[found].worth && draw_below(++ties) == 0) {
      found = k;
    }
  }
  return found;
}

void Annealer::place(std::size_t k, const BitBox& box) {
  team_.check();
  remember(k);
  places_[k].box = box;
  places_[k].filled = true;
  ++filled_;
  board_->paint(box, 1);
  unsettle(box, 1);
}

void Annealer::lift(std::size_t k) {
  if (!places_[k].filled) return;
  remember(k);
  places_[k].filled = false;
  --filled_;
  board_->paint(places_[k].box, -1);
  unsettle(places_[k].box, -1);
}

// Gives a box its best side. Tied elements leave, which frees the other sides to grow, unless the
// spell is generous or the box is to `widen`: then they all join.
void Annealer::revote(std::size_t k, std::size_t mode, bool widen) {
  Place& held = places_[k];
  const double own = board_->vote(held.box, mode, true, price_, gaining_, tied_).worth(price_);
  if (own <= 0) {
    lift(k);
    return;
  }
  const std::size_t last = sides_.end(mode) - 1;
  tied_[last] &= ~Word{0} >> (kWordBits - 1 - (sides_.dim[mode] - 1) % kWordBits);
  bool same = true;
  for (std::size_t word = sides_.begin(mode); word <= last; ++word) {
    if (widen || generous_) gaining_[word] |= tied_[word];
    same = same && gaining_[word] == held.box[word];
  }
  if (same && own == held.worth) return;
  remember(k);
  held.worth = own;
  if (same) return;
  repaint(held.box, mode, gaining_);
  unsettled_[k] = widen ? 0 : ~(Word{1} << mode);
}

// Changes one side of a placed box to that of `wanted`, and paints only the difference.
void Annealer::repaint(BitBox& box, std::size_t mode, const BitBox& wanted) {
  change_ = box;
  for (const int sign : {-1, 1}) {
    Word any = 0;
    for (std::size_t word = sides_.begin(mode); word < sides_.end(mode); ++word) {
      any |= change_[word] = (box[word] ^ wanted[word]) & (sign > 0 ? wanted[word] : box[word]);
      box[word] ^= change_[word];
    }
    if (any == 0) continue;
    board_->paint(change_, sign);
    unsettle(change_, sign);
  }
}

// Newly covered cells matter to the boxes that share some. Uncovered ones also matter to those that
// could reach them along one mode.
void Annealer::unsettle(const BitBox& changed, int sign) {
  const std::size_t modes = sides_.modes();
  const std::size_t reach = sign > 0 ? 0 : 1;
  board_->work += 4 * filled_;
  for (std::size_t k = 0; k < places_.size(); ++k) {
    if (!places_[k].filled) continue;
    std::size_t misses = 0;
    Word affected = ~Word{0};
    for (std::size_t mode = modes; mode-- > 0 && misses <= reach;) {
      if (sides_.meet(places_[k].box, changed, mode)) continue;
      ++misses;
      affected = Word{1} << mode;
    }
    if (misses <= reach) unsettled_[k] |= affected;
  }
}

// Every change gains, or moves tied elements the one way that the spell allows, so this ends.
void Annealer::settle() {
  const std::size_t count = places_.size();
  for (std::size_t k = draw_below(count), calm = 0; calm < count; k = k + 1 < count ? k + 1 : 0) {
    ++calm;
    for (std::size_t mode = sides_.modes(); unsettled_[k] != 0 && mode-- > 0;) {
      unsettled_[k] &= places_[k].filled ? (Word{1} << sides_.modes()) - 1 : 0;
      if (!has_bit(&unsettled_[k], mode)) continue;
      team_.check();
      unsettled_[k] ^= Word{1} << mode;
      revote(k, mode, false);
      calm = 0;
    }
  }
}

void Annealer::remember(std::size_t k) {
  if (std::exchange(is_touched_[k], std::uint8_t{1}) != 0) return;
  touched_.push_back(k);
  before_[k] = places_[k];
}

void Annealer::undo() {
  for (const std::size_t k : touched_) {
    Place& now = places_[k];
    const Place& then = before_[k];
    if (now.filled != then.filled || now.box != then.box) {
      if (now.filled) board_->paint(now.box, -1);
      if (then.filled) board_->paint(then.box, 1);
    }
    filled_ = filled_ - (now.filled ? 1 : 0) + (then.filled ? 1 : 0);
    now = then;
  }
}

}  // namespace boxclust
