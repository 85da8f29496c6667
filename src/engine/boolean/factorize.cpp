#include "boolean/factorize.h"

#include <queue>

#include "boolean/annealer.h"
#include "boolean/slice_cover.h"

namespace boxclust {
namespace {

// A tensor is packed if that takes so few words, or no more than one for every few ones. Higher
// figures spend memory for speed, and for an exact count of the zeros under several boxes.
constexpr double kFewWords = 1 << 20;
constexpr double kOnesPerWord = 2;

// At effort 1 the search makes so many moves for each box and for a few spare ones, unless it first
// takes so many steps. A large tensor gets steps for each of its ones, up to a limit. More of any
// buys a slightly better fit with time.
constexpr double kMovesPerBox = 350;
constexpr double kSpareBoxes = 20;
constexpr double kLeastWork = 7e7;
constexpr double kWorkPerOne = 4000;
constexpr double kMostWork = 2e9;

// How bad a move may be at first, as a share of the weakest box's worth. More escapes deeper traps,
// and needs more moves to come back.
constexpr double kTrialHeat = 0.03;
constexpr double kFinalHeat = 0.06;

// The share of the search that tries out all starts. The rest goes to the best of them.
constexpr double kTrialShare = 0.25;
constexpr std::size_t kFinalists = 2;

// This must be the default of getf(), whose result is promised to be no better.
constexpr double kGetfTolerance = 0.6;

// Loose boxes suit low ranks. At high ranks they cover zeros that no later move can uncover, and it
// is better to begin with boxes that cover none, or with the fullest slices.
enum Start : std::uint8_t { kGetf, kStrict, kSlices, kLoose, kStarts };

class Factorizer {
 public:
  Factorizer(const Tensor& tensor, const Margins& margins, const FactorizeSettings& settings,
             const Context& context)
      : tensor_(tensor),
        margins_(margins),
        settings_(settings),
        team_(context.team),
        price_(std::min(settings.zero_price, kForbidden)),
        sides_(tensor.dim),
        packed_(count_board_words(tensor.dim) <=
                std::max(kFewWords, margins.nonzero / kOnesPerWord)),
        cells_(packed_ ? pack_board(tensor, context) : list_board(tensor, team_)),
        seed_(team_.sample(std::numeric_limits<int>::max(), 1)[0] << 8U) {}

  Decomposition run() {
    Decomposition folded;
    if (price_ < kForbidden)
      folded = decompose(tensor_, margins_, {settings_.max_boxes, kGetfTolerance, {}, false, true},
                         team_);
    Decomposition found = rank(complete(search(folded.boxes)));
    if (packed_) return found;
    // A listed board only bounds the cost.
    found = count_errors(tensor_, margins_, std::move(found.boxes), team_);
    return cost(folded) < cost(found) ? folded : found;
  }

 private:
  double cost(const Decomposition& found) const {
    if (found.boxes.empty()) return margins_.nonzero;
    return found.false_zeros.back() + price_ * found.false_ones.back();
  }

  Factors anneal(const std::vector<BitBox>& start, double price, double heat, double share,
                 std::size_t stream) const {
    const double effort = share * settings_.effort;
    return Annealer(*cells_, sides_, static_cast<std::int64_t>(margins_.nonzero),
                    settings_.max_boxes, seed_ + stream, team_)
        .run(start, price, heat,
             effort * kMovesPerBox * (static_cast<double>(settings_.max_boxes) + kSpareBoxes),
             effort * std::clamp(kWorkPerOne * margins_.nonzero, kLeastWork, kMostWork));
  }

  std::vector<BitBox> search(const std::vector<Box>& folded) const {
    const auto better = [&](const Factors& a, const Factors& b) {
      return std::pair(a.covered.worth(price_), b.boxes.size()) >
             std::pair(b.covered.worth(price_), a.boxes.size());
    };
    team_.begin_stage("Factorizing", kStarts + kFinalists);
    std::atomic<std::size_t> done{0};
    std::vector<Factors> found(kStarts);
    team_.for_each(kStarts, [&](std::size_t start, std::size_t) {
      double share = kTrialShare / static_cast<double>(kStarts);
      std::vector<BitBox> boxes;
      if (start == kGetf) boxes = to_bits(folded);
      if (start == kSlices)
        boxes = cover_with_slices(*cells_, sides_, margins_, settings_.max_boxes, team_);
      if (start == kStrict) boxes = anneal({}, kForbidden, kTrialHeat, share /= 2, kStarts).boxes;
      found[start] = anneal(boxes, price_, kTrialHeat, share, start);
      team_.report(++done);
    });
    std::stable_sort(found.begin(), found.end(), better);
    team_.for_each(kFinalists, [&](std::size_t k, std::size_t) {
      found[k] = anneal(found[k].boxes, price_, kFinalHeat, (1 - kTrialShare) / kFinalists,
                        kStarts + 1 + k);
      team_.report(++done);
    });
    return std::min_element(found.begin(), found.end(), better)->boxes;
  }

  std::vector<BitBox> to_bits(const std::vector<Box>& boxes) const {
    std::vector<BitBox> all(boxes.size(), sides_.blank());
    for (std::size_t k = 0; k < boxes.size(); ++k) {
      for (std::size_t mode = 0; mode < sides_.modes(); ++mode) {
        for (const Index element : boxes[k][mode]) sides_.add(all[k], mode, element);
      }
    }
    return all;
  }

  // The search leaves out what other boxes cover. A reader expects whole boxes, so a tied element
  // joins if its slice is worth having with no regard to them.
  std::vector<BitBox> complete(std::vector<BitBox> boxes) const {
    const std::unique_ptr<Board> board = cells_->blank(boxes.size() + 1);
    const std::unique_ptr<Board> bare = cells_->blank(1);
    for (const BitBox& box : boxes) board->paint(box, 1);
    BitBox gaining = sides_.blank();
    BitBox tied = gaining;
    BitBox worthy = gaining;
    for (BitBox& box : boxes) {
      for (std::size_t mode = 0; mode < sides_.modes(); ++mode) {
        team_.check();
        bare->vote(box, mode, false, price_, worthy, tied);
        if (board->vote(box, mode, true, price_, gaining, tied).ones == 0) continue;
        board->paint(box, -1);
        for (std::size_t word = sides_.begin(mode); word < sides_.end(mode); ++word)
          box[word] = gaining[word] | (tied[word] & worthy[word]);
        board->paint(box, 1);
      }
    }
    // That can leave a box with nothing of its own.
    for (auto box = boxes.begin(); box != boxes.end();) {
      team_.check();
      const double with = board->covered.worth(price_);
      board->paint(*box, -1);
      if (board->covered.worth(price_) >= with) {
        box = boxes.erase(box);
      } else {
        board->paint(*box++, 1);
      }
    }
    return boxes;
  }

  // Puts next the box that adds the most to those before it. A box's gain seldom rises as others
  // come, so only the leading one is measured again.
  Decomposition rank(const std::vector<BitBox>& boxes) const {
    const std::unique_ptr<Board> board = cells_->blank(boxes.size() + 1);
    std::priority_queue<std::pair<double, std::size_t>> waiting;
    for (std::size_t k = 0; k < boxes.size(); ++k) waiting.emplace(kForbidden, k);
    Decomposition ranked;
    while (!waiting.empty()) {
      team_.check();
      const std::size_t k = waiting.top().second;
      waiting.pop();
      const Covered before = board->covered;
      board->paint(boxes[k], 1);
      const Covered& now = board->covered;
      const double gain = Covered{now.ones - before.ones, now.zeros - before.zeros}.worth(price_);
      if (!waiting.empty() && gain < waiting.top().first) {
        board->paint(boxes[k], -1);
        waiting.emplace(gain, k);
        continue;
      }
      Box& box = ranked.boxes.emplace_back(sides_.modes());
      for (std::size_t mode = 0; mode < box.size(); ++mode) sides_.list(boxes[k], mode, box[mode]);
      ranked.false_ones.push_back(static_cast<double>(now.zeros));
      ranked.false_zeros.push_back(margins_.nonzero - static_cast<double>(now.ones));
      ranked.errors.push_back((ranked.false_ones.back() + ranked.false_zeros.back()) /
                              margins_.observed);
    }
    return ranked;
  }

  const Tensor& tensor_;
  const Margins& margins_;
  FactorizeSettings settings_;
  Team& team_;
  double price_;
  Sides sides_;
  bool packed_;
  std::unique_ptr<Board> cells_;
  std::uint64_t seed_;
};

}  // namespace

Decomposition factorize(const Tensor& tensor, const Margins& margins,
                        const FactorizeSettings& settings, const Context& context) {
  if (!tensor.boolean() || tensor.undirected) refuse_damaged_tensor();
  Decomposition found;
  if (margins.nonzero > 0 && settings.max_boxes > 0)
    found = Factorizer(tensor, margins, settings, context).run();
  if (margins.nonzero == 0) {
    found.stop = Stop::kCandidates;
  } else if (!found.errors.empty() && found.errors.back() == 0) {
    found.stop = Stop::kPerfect;
  } else {
    found.stop = found.boxes.size() == settings.max_boxes ? Stop::kMaxBoxes : Stop::kCriterion;
  }
  return found;
}

}  // namespace boxclust
