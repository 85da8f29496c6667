// The families that are fitted by likelihood, and the questions that can be put to their cells.
//
// A cell has a `base`: what its margins, and its exposure, predict for it. Boxes move it from
// there.
//
//   Poisson, negative binomial   mean = base * exp(effect)
//   binomial                     odds = (exp(base) - 1) * exp(effect)
//   Gaussian                     mean = base + (effect up - effect down) * standard deviation
//
// With no box, the binomial link is the complementary log-log, which is what counts become when
// only their presence is kept. The effect multiplies the odds, so that one zero among busy cells
// cannot outweigh a box of ones. The formulas are in family_body.h.
#ifndef BOXCLUST_MODEL_FAMILY_H
#define BOXCLUST_MODEL_FAMILY_H

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace boxclust {

enum class Family : std::uint8_t { kFuzzy, kBinomial, kPoisson, kNegbin, kGaussian };

// No base of counts is less, so that its logarithm and its square stay within a float.
constexpr float kLeastBase = 1e-18F;
// A box of nothing but ones has no finite best effect, and odds must stay within a float too.
constexpr double kGreatestLogEffect = 40;

// Each question has up to four answers, which add up over cells.
enum class Question : std::uint8_t {
  // If a box of this effect held the cell: the fall in deviance, and the score and the information
  // of that effect.
  kLift,
  // How the cell bears on its margins: its scatter, the score and the information of its base (of
  // the logarithm, unless Gaussian), and the scatter to expect from a dispersion of 1.
  kMargin,
  // Its deviance, its value, its mean under the baseline alone, and 1 if it is observed.
  kFit
};
constexpr std::size_t kAnswers = 4;
using Answers = std::array<double, kAnswers>;
// Where each answer stands.
constexpr std::size_t kGain = 0, kScore = 1, kInformation = 2;
constexpr std::size_t kScatter = 0, kUnitScatter = 3;
constexpr std::size_t kDeviance = 0, kValue = 1, kBaselineMean = 2, kObserved = 3;

inline void add(Answers& to, const Answers& more, double times = 1) {
  for (std::size_t k = 0; k < kAnswers; ++k) to[k] += times * more[k];
}

struct Query {
  Family family;
  Question question;
  float size;        // of the negative binomial
  float bend;        // of Huber's loss
  float effect = 0;  // for kLift: negative for a box that is down
  float rise = 0;    // exp(effect) - 1
  // Whether to answer only with what a cell's value adds to the answers of a 0.
  bool less_zero = false;
};

// What a box does to its cells. For the Gaussian family, `first` is an effect up and `second` an
// effect down; for the others they are the effect and exp(effect) - 1. Where boxes overlap, a cell
// takes the greatest of each.
struct Hold {
  float first = 0;
  float second = 0;
};

// The hold of one box whose effect is up. Both parts are capped alike: with only the second, every
// one in a box would gain without bound, and no zero would count against it.
inline Hold hold_of(Family family, double effect) {
  if (family == Family::kGaussian) return {static_cast<float>(effect), 0};
  const double capped = std::min(effect, kGreatestLogEffect);
  return {static_cast<float>(capped), static_cast<float>(std::expm1(capped))};
}

// A box that crosses a fiber. It holds the elements whose number in `bits` has `bit` set.
struct Crossing {
  const std::uint32_t* bits;
  std::uint32_t bit;
  Hold hold;
};

// Cells side by side in memory, at the positions [from, from + length) of each array.
struct Run {
  const float* values;
  // A cell's base is its weight, `weight` and its offset, if any: their sum if Gaussian, and
  // otherwise their product.
  const float* weights;
  float weight;
  const float* offsets;
  // Gaussian only: a cell's scale times `scale` is one over its standard deviation.
  const float* scales;
  float scale;
  // The other boxes come as each cell's hold, as crossings, or not at all.
  const float* firsts;
  const float* seconds;
  const Crossing* crossings;
  std::size_t crossing_count;
  std::size_t from;
  std::size_t length;
};

}  // namespace boxclust

#endif
