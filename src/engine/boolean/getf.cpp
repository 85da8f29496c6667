#include "boolean/getf.h"

#include <cmath>

#include "boolean/folding.h"
#include "boolean/majority.h"

namespace boxclust {
namespace {

// A sparse tensor is packed into bits if that takes at most so many words for each stored cell. A
// higher figure spends memory for speed.
constexpr double kWordsPerStoredCell = 4;

// Rounds of finding boxes and re-estimating them. More can add a box, and each repeats the search.
constexpr int kMaxRounds = 4;

// A box with a lower share of ones than the first may be two boxes, and a part with more than the
// second is preferred to it. Closer limits part more merged boxes, and break up more noisy ones.
constexpr double kMixedPurity = 0.8;
constexpr double kCleanPurity = 0.9;

// A box with this share of all the ones is never taken for noise. A lower share keeps more true
// boxes of tiny tensors, and more false ones.
constexpr double kEvidentShare = 0.1;

// Folding can land on noise while real boxes remain, so this many in a row are passed over. More
// find boxes that are better hidden, and lengthen the end of every search.
constexpr std::size_t kPatience = 4;

bool is_fiber(const Box& box) {
  return std::count_if(box.begin(), box.end(),
                       [](const Elements& side) { return side.size() > 1; }) <= 1;
}

// One order that starts with each mode, or all. The last two modes are tried both ways in any case.
std::vector<std::vector<std::size_t>> list_orders(std::size_t modes, bool exhaustive) {
  std::vector<std::size_t> order(modes);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::vector<std::vector<std::size_t>> orders;
  if (exhaustive || modes == 2) {
    do {
      if (order[modes - 2] < order[modes - 1]) orders.push_back(order);
    } while (std::next_permutation(order.begin(), order.end()));
    return orders;
  }
  for (; orders.size() < modes; std::rotate(order.begin(), order.begin() + 1, order.end()))
    orders.push_back(order);
  return orders;
}

// Words are quicker than lists for as long as they take little more room.
std::unique_ptr<Bits> make_bits(const Tensor& tensor, bool masked, Team& team) {
  const auto longest = *std::max_element(tensor.dim.begin(), tensor.dim.end());
  const double words = tensor.cells() / longest * static_cast<double>(words_for(longest));
  if (tensor.dense() || words <= kWordsPerStoredCell * static_cast<double>(tensor.stored))
    return pack_bits(tensor, masked, team);
  return list_bits(tensor, masked, team);
}

class Decomposer {
 public:
  Decomposer(const Tensor& tensor, const Margins& margins, Team& team)
      : margins_(margins),
        tensor_(tensor),
        team_(team),
        bits_(make_bits(tensor_, !margins_.complete, team)),
        majority_(*bits_, tensor_.undirected, team) {}

  Decomposition run(const GetfSettings& settings) {
    std::vector<Box> boxes;
    team_.begin_stage("Folding", 0);
    Stop stop = extend(boxes, settings);
    // Re-estimation can uncover ones, or drop a box, and so make room for another.
    for (int round = 1; settings.refine && reestimate_all(boxes) && round < kMaxRounds; ++round) {
      const std::size_t before = boxes.size();
      stop = extend(boxes, settings);
      if (boxes.size() == before) break;
    }
    Decomposition result = measure(std::move(boxes));
    result.stop = stop;
    return result;
  }

  Decomposition measure(std::vector<Box> boxes) {
    std::vector<Votes> added(boxes.size());
    team_.for_each(boxes.size(), [&](std::size_t k, std::size_t) {
      const Hidden earlier(tensor_.dim,
                           {boxes.begin(), boxes.begin() + static_cast<std::ptrdiff_t>(k)});
      added[k] = majority_.count(boxes[k], earlier);
    });
    Decomposition result;
    result.boxes = std::move(boxes);
    double false_ones = 0;
    double false_zeros = margins_.nonzero;
    for (const Votes& votes : added) {
      result.false_ones.push_back(false_ones += votes.cells - votes.ones);
      result.false_zeros.push_back(false_zeros -= votes.ones);
      result.errors.push_back((false_ones + false_zeros) / margins_.observed);
    }
    return result;
  }

 private:
  struct Candidate {
    Box box;
    double score = -std::numeric_limits<double>::infinity();  // 2 ones - area, on the residual
    double gain = 0;                                          // the fall in wrong cells
    double purity = 0;  // the share of ones among the cells that it adds
  };

  // Boxes of noise are hidden like any other while the search looks past them, and then dropped.
  Stop extend(std::vector<Box>& boxes, const GetfSettings& settings) {
    std::vector<std::ptrdiff_t> noise;
    const Stop stop = add_boxes(boxes, noise, settings);
    for (auto k = noise.rbegin(); k != noise.rend(); ++k) boxes.erase(boxes.begin() + *k);
    return noise.empty() || stop == Stop::kMaxBoxes ? stop : Stop::kNoise;
  }

  Stop add_boxes(std::vector<Box>& boxes, std::vector<std::ptrdiff_t>& noise,
                 const GetfSettings& settings) {
    // Only re-estimation mends the boxes that were found while noise was hidden.
    const std::size_t patience = settings.refine ? kPatience : 0;
    std::size_t noise_in_a_row = 0;
    const auto orders = list_orders(tensor_.modes(), settings.exhaustive);
    std::vector<std::vector<double>> totals = margins_.totals;
    for (std::size_t k = 0;; ++k) {
      team_.report(k);
      const Hidden hidden(tensor_.dim,
                          {boxes.begin(), boxes.begin() + static_cast<std::ptrdiff_t>(k)});
      if (k == boxes.size()) {
        const double left = std::accumulate(totals[0].begin(), totals[0].end(), 0.0);
        if (margins_.nonzero == 0) return Stop::kCandidates;
        if (margins_.nonzero - left >= settings.cover.value_or(1) * margins_.nonzero)
          return Stop::kCover;
        if (k - noise.size() >= settings.max_boxes) return Stop::kMaxBoxes;
        Box box = next_box(hidden, totals, orders, settings);
        if (box.empty()) return Stop::kCriterion;
        if (!settings.cover && is_noise(box, hidden, totals, left)) {
          if (noise_in_a_row++ == patience) return Stop::kNoise;
          noise.push_back(static_cast<std::ptrdiff_t>(k));
        } else {
          noise_in_a_row = 0;
        }
        boxes.push_back(std::move(box));
      }
      team_.for_each(tensor_.modes(), [&](std::size_t mode, std::size_t) {
        const std::vector<double> ones = bits_->count(kOnes, boxes[k], mode, hidden);
        for (const Index element : boxes[k][mode]) totals[mode][element] -= ones[element];
      });
    }
  }

  // Whether to take a box for noise among the `left` ones that no box covers yet.
  bool is_noise(const Box& box, const Hidden& hidden,
                const std::vector<std::vector<double>>& totals, double left) const {
    const Votes inside = majority_.count(box, hidden);
    // In a tiny tensor, and for a tiny box, the test of chance has no power.
    if (inside.ones >= kEvidentShare * margins_.nonzero || is_alone(box, inside, totals))
      return false;
    const double outside = margins_.observed - (margins_.nonzero - left) - inside.cells;
    const double rate = (left - inside.ones) / std::max(outside, 1.0);
    return log_expected_boxes(box, inside, rate) >= 0;
  }

  // Whether the box holds all the ones that are left in its slices.
  static bool is_alone(const Box& box, const Votes& inside,
                       const std::vector<std::vector<double>>& totals) {
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      double ones = 0;
      for (const Index element : box[mode]) ones += totals[mode][element];
      if (ones > inside.ones) return false;
    }
    return true;
  }

  // The log of a bound on how many boxes of this shape would be as full, were the ones scattered
  // at `rate`: the number of such boxes, times Chernoff's bound for one.
  double log_expected_boxes(const Box& box, const Votes& inside, double rate) const {
    double log_boxes = 0;
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      if (mode == tensor_.undirected.second) continue;
      for (std::size_t k = 0; k < box[mode].size(); ++k)
        log_boxes +=
            std::log(static_cast<double>(tensor_.dim[mode] - k) / static_cast<double>(k + 1));
    }
    const double share = inside.ones / inside.cells;
    if (share <= rate) return log_boxes;
    double surprise = inside.ones * std::log(share / rate);
    if (share < 1) surprise += (inside.cells - inside.ones) * std::log((1 - share) / (1 - rate));
    return log_boxes - surprise / (tensor_.undirected ? 2 : 1);
  }

  Candidate judge(Box box, const Hidden& hidden) const {
    if (box.empty() || (tensor_.undirected && box[tensor_.undirected.first].size() < 2)) return {};
    const Votes open = majority_.count(box, hidden);
    const double area =
        bits_->masked ? majority_.count(box, Hidden()).cells : count_cells(box, tensor_.undirected);
    return {std::move(box), 2 * open.ones - area, open.gain(),
            open.ones / std::max(open.cells, 1.0)};
  }

  // Folding gives two sets of vertices. Their union, or what they share, makes a community, and
  // one edge between them is the last resort.
  Candidate judge_folded(Box box, const Hidden& hidden) const {
    const Undirected& undirected = tensor_.undirected;
    if (box.empty() || !undirected) return judge(std::move(box), hidden);
    std::array<Box, 3> forms{box, box, box};
    forms[1][undirected.first] = forms[1][undirected.second] =
        intersect(box[undirected.first], box[undirected.second]);
    forms[2][undirected.first] = {box[undirected.first].front()};
    forms[2][undirected.second] = {box[undirected.second].back()};
    Candidate best;
    for (Box& form : forms) {
      join_vertices(undirected, form);
      Candidate candidate = judge(std::move(form), hidden);
      if (candidate.score > best.score) best = std::move(candidate);
    }
    return best;
  }

  // An empty list if no box lowers the number of wrong cells.
  Box next_box(const Hidden& hidden, const std::vector<std::vector<double>>& totals,
               const std::vector<std::vector<std::size_t>>& orders, const GetfSettings& settings) {
    const auto fold_all = [&](Aim aim, bool with_heaviest) {
      std::vector<Candidate> found(orders.size() + (with_heaviest ? 1 : 0));
      team_.for_each(found.size(), [&](std::size_t k, std::size_t) {
        // The heaviest path takes another order for each box.
        const bool heaviest = k == orders.size();
        const Folding folding{orders[heaviest ? hidden.boxes().size() % k : k],
                              heaviest ? Aim::kHeaviest : aim, settings.tolerance};
        found[k] = judge_folded(fold_box(*bits_, hidden, totals, folding), hidden);
      });
      std::stable_sort(found.begin(), found.end(),
                       [](const Candidate& a, const Candidate& b) { return a.score > b.score; });
      return found;
    };
    std::vector<Candidate> found = fold_all(Aim::kSegment, settings.refine);
    if (found[0].score <= 0) {
      std::vector<Candidate> others = fold_all(Aim::kIntersection, false);
      if (others[0].score > found[0].score) found.insert(found.begin(), std::move(others[0]));
    }
    if (settings.refine) {
      // A box that folding got only partly right would leave scraps for later boxes to patch.
      found.erase(
          std::unique(found.begin(), found.end(),
                      [](const Candidate& a, const Candidate& b) { return a.box == b.box; }),
          found.end());
      found.resize(2);
      team_.for_each(found.size(), [&](std::size_t k, std::size_t) {
        if (!found[k].box.empty())
          found[k] = judge(majority_.reestimate(found[k].box, hidden, false), hidden);
      });
      if (found[1].gain > found[0].gain) std::swap(found[0], found[1]);
      if (found[0].gain > 0 && found[0].purity < kMixedPurity) split(found[0], hidden, totals);
    }
    return found[0].gain > 0 ? found[0].box : Box();
  }

  // Two boxes that share elements can pass for one with many zeros. A slice of it with few ones
  // tends to lie in only one of them, so re-estimation from that slice finds that box.
  void split(Candidate& best, const Hidden& hidden,
             const std::vector<std::vector<double>>& totals) {
    const std::size_t modes = best.box.size();
    std::vector<Candidate> parts(2 * modes);
    team_.for_each(modes, [&](std::size_t mode, std::size_t) {
      if (tensor_.undirected.has(mode)) return;
      Elements members = best.box[mode];
      std::stable_sort(members.begin(), members.end(),
                       [&](Index a, Index b) { return totals[mode][a] < totals[mode][b]; });
      for (std::size_t k = 0; k < 2; ++k) {
        Box slice = best.box;
        slice[mode] = {members[members.size() * k / 3]};
        parts[2 * mode + k] =
            judge(majority_.reestimate(std::move(slice), hidden, false, mode + 1), hidden);
      }
    });
    // A clean part that gains half as much leaves the rest to a later box.
    double least = best.gain;
    for (Candidate& part : parts) {
      const double worth = part.gain * (part.purity > kCleanPurity ? 2 : 1);
      if (worth <= least) continue;
      least = worth;
      best = std::move(part);
    }
  }

  // Box `k` given all the others, or an empty list if it no longer lowers the number of wrong
  // cells.
  Box revise(std::vector<Box> boxes, std::size_t k) const {
    Box box = std::move(boxes[k]);
    boxes.erase(boxes.begin() + static_cast<std::ptrdiff_t>(k));
    const Hidden hidden(tensor_.dim, std::move(boxes));
    // A lone fiber that settled its ties would copy every one that it meets in another box. That
    // box would be left with the zeros there, and give the fiber up.
    const bool settle_ties = !is_fiber(box);
    box = majority_.reestimate(std::move(box), hidden, settle_ties);
    return majority_.count(box, hidden).gain() > 0 ? box : Box();
  }

  // Tells whether anything changed.
  bool reestimate_all(std::vector<Box>& boxes) {
    const std::vector<Box> before = boxes;
    // More passes let overlapping boxes settle further, and each re-estimates every box.
    constexpr int kMaxPasses = 8;
    bool changed = boxes.size() > 1;
    for (int pass = 0; changed && pass < kMaxPasses; ++pass) {
      changed = false;
      // Most boxes stay as they are, so several are tried at once, and those after a change again.
      for (std::size_t left = boxes.size(); left > 0;) {
        std::vector<Box> revised(std::min(left, team_.size()));
        team_.for_each(revised.size(), [&](std::size_t k, std::size_t) {
          revised[k] = revise(boxes, left - 1 - k);
        });
        for (Box& box : revised) {
          if (box == boxes[--left]) continue;
          changed = true;
          boxes[left] = std::move(box);
          if (boxes[left].empty()) boxes.erase(boxes.begin() + static_cast<std::ptrdiff_t>(left));
          break;
        }
      }
    }
    return boxes != before;
  }

  const Margins& margins_;
  const Tensor& tensor_;
  Team& team_;
  std::unique_ptr<Bits> bits_;
  Majority majority_;
};

}  // namespace

Decomposition decompose(const Tensor& tensor, const Margins& margins, const GetfSettings& settings,
                        Team& team) {
  if (!tensor.boolean()) refuse_damaged_tensor();
  return Decomposer(tensor, margins, team).run(settings);
}

Decomposition count_errors(const Tensor& tensor, const Margins& margins, std::vector<Box> boxes,
                           Team& team) {
  if (!tensor.boolean()) refuse_damaged_tensor();
  return Decomposer(tensor, margins, team).measure(std::move(boxes));
}

}  // namespace boxclust
