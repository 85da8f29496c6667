// The deviance of each family and its derivatives, for a vector of cells at a time.
//
// This is the only place that knows these formulas. `Floats` fills a vector register. See
// core/vectors.h for how to include this.
#ifndef BOXCLUST_MODEL_FAMILY_BODY_H
#define BOXCLUST_MODEL_FAMILY_BODY_H

#include "core/vectors.h"
#include "model/family.h"

namespace boxclust {
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces)

template <class Floats>
class FamilyOfWidth {
 public:
  // Adds answer k of each cell to sums[k * stride + its place in the run].
  static void answer(const Query& query, const Run& run, float* sums, std::size_t stride) {
    switch (query.family) {
      case Family::kBinomial:
        return answer_as<Family::kBinomial>(query, run, sums, stride);
      case Family::kPoisson:
        return answer_as<Family::kPoisson>(query, run, sums, stride);
      case Family::kNegbin:
        return answer_as<Family::kNegbin>(query, run, sums, stride);
      default:
        return answer_as<Family::kGaussian>(query, run, sums, stride);
    }
  }

 private:
  using Ints = decltype(Floats{} < Floats{});
  static constexpr std::size_t kWidth = sizeof(Floats) / sizeof(float);
  // Residuals count in a variance up to 2.5 standard deviations, which keeps this share of it.
  static constexpr float kScatterCap = 6.25F;
  static constexpr float kScatterKept = 0.9776F;

  struct Cells {
    Floats base;
    Floats scale;
    Floats first;
    Floats second;
  };
  struct Found {
    Floats answers[kAnswers];
  };

  static Floats all(float value) { return value - Floats{}; }

  // The exponent is read from the bits, and the rest is the series of 2 atanh(f / (2 + f)).
  static Floats log1p(Floats x) {
    constexpr std::int32_t kRootHalf = 0x3f3504f3;
    const Floats whole = x + 1;
    const Ints shifted = load_vector<Ints>(&whole) - kRootHalf;
    const Ints exponent = shifted >> 23;
    const Ints mantissa = (shifted & 0x007fffff) + kRootHalf;
    const Floats f = exponent == 0 ? x : load_vector<Floats>(&mantissa) - 1;
    const Floats s = f / (f + 2);
    const Floats t = s * s;
    const Floats series = 2 + t * (2.0F / 3 + t * (2.0F / 5 + t * (2.0F / 7 + t * (2.0F / 9))));
    return s * series + __builtin_convertvector(exponent, Floats) * 0.69314718F;
  }

  // Taylor's series at x / 32, then doubled five times. Larger odds than exp(12) are certainty.
  static Floats expm1(Floats x) {
    const Floats t = lesser(x, all(12)) * (1.0F / 32);
    Floats y =
        t +
        t * t * (1.0F / 2 + t * (1.0F / 6 + t * (1.0F / 24 + t * (1.0F / 120 + t * (1.0F / 720)))));
#pragma GCC unroll 5
    for (int step = 0; step < 5; ++step) y = y * (y + 2);
    return y;
  }

  // y log(y / mean), which is 0 at 0.
  static Floats divergence(Floats y, Floats mean) { return y * log1p((y - mean) / mean); }

  template <Question Asked>
  static Found gaussian(const Query& query, Floats y, const Cells& cells) {
    const Floats bend = all(query.bend);
    const auto clip = [&](Floats x) { return greater(lesser(x, bend), -bend); };
    const auto huber = [&](Floats x) { return clip(x) * (x + x - clip(x)); };
    // The weight of a residual in a step of reweighted least squares.
    const auto trust = [&](Floats x) { return bend / greater(greater(x, -x), bend); };
    const Floats z = (y - cells.base) * cells.scale - (cells.first - cells.second);
    if constexpr (Asked == Question::kLift) {
      const bool up = query.effect > 0;
      const Floats room = up ? query.effect - cells.first : -query.effect - cells.second;
      const Floats before = up ? z : -z;
      const Floats after = before - greater(room, Floats{});
      const Floats open = room > 0 ? all(1) : Floats{};
      return {{huber(before) - huber(after), open * clip(after), open * trust(after)}};
    } else if constexpr (Asked == Question::kMargin) {
      // Effects are in standard deviations, so a new scale also moves the level of each box. These
      // terms make the ratio of the scatters a Newton step that allows for it, and cannot run away.
      const Floats lift = cells.first - cells.second;
      const Floats stiffness = lift * lift / 2;
      return {{lesser(z * z, all(kScatterCap)) + clip(z) * lift + stiffness, clip(z) * cells.scale,
               trust(z) * cells.scale * cells.scale, stiffness + kScatterKept}};
    } else {
      return {{huber(z), y, cells.base, all(1)}};
    }
  }

  template <Question Asked>
  static Found binomial(const Query& query, Floats y, const Cells& cells) {
    const Floats bare = expm1(cells.base);
    const Floats odds = bare * (cells.second + 1);
    if constexpr (Asked == Question::kLift) {
      const Floats room = query.effect - cells.first;
      const Floats added = bare * greater(query.rise - cells.second, Floats{});
      const Floats against = 1 / (odds + added + 1);
      const Floats open = room > 0 ? against : Floats{};
      return {{2 * (y * greater(room, Floats{}) - log1p(added / (odds + 1))),
               open * (y - (1 - y) * (odds + added)), open * (odds + added) * against}};
    }
    const Floats against = 1 / (odds + 1);
    const Floats chance = odds * against;
    if constexpr (Asked == Question::kMargin) {
      // The second term of the information keeps a zero where 1 was expected from overshooting.
      const Floats slope = lesser(cells.base, all(12)) * (1 + 1 / bare);
      return {{Floats{}, (y * against - (1 - y) * chance) * slope,
               chance * slope * (against * slope + (1 - y) * chance), Floats{}}};
    } else {
      return {{2 * (divergence(y, chance) + (1 - y) * log1p(odds * (1 - y) - y)), y,
               bare / (bare + 1), all(1)}};
    }
  }

  // The Poisson family is the negative binomial of infinite size.
  template <Question Asked, bool Poisson>
  static Found counts(const Query& query, Floats y, const Cells& cells) {
    const float size = query.size;
    const Floats mean = cells.base * (cells.second + 1);
    // What the likelihood loses, its term y log(mean) aside, when `added` is added to the mean.
    const auto cost = [&](Floats added) {
      return Poisson ? added : (y + size) * log1p(added / (mean + size));
    };
    const auto weight = [&](Floats at) { return Poisson ? all(1) : size / (at + size); };
    if constexpr (Asked == Question::kLift) {
      const Floats room = query.effect - cells.first;
      const Floats added = cells.base * greater(query.rise - cells.second, Floats{});
      const Floats after = mean + added;
      const Floats open = room > 0 ? weight(after) : Floats{};
      return {{2 * (y * greater(room, Floats{}) - cost(added)), open * (y - after), open * after}};
    } else if constexpr (Asked == Question::kMargin) {
      const Floats own = weight(mean);
      const Floats score = own * (y - mean);
      return {{score * score - own * own * y, score, own * mean, own * mean * own * mean}};
    } else {
      return {{2 * (divergence(y, mean) - cost(y - mean)), y, cells.base, all(1)}};
    }
  }

  template <Family Of, Question Asked>
  static Found ask(const Query& query, Floats y, const Cells& cells) {
    if constexpr (Of == Family::kGaussian) return gaussian<Asked>(query, y, cells);
    if constexpr (Of == Family::kBinomial) return binomial<Asked>(query, y, cells);
    return counts<Asked, Of == Family::kPoisson>(query, y, cells);
  }

  template <Family Of>
  static Cells read(const Run& run, std::size_t at) {
    Cells cells{load_vector<Floats>(run.weights + at), {}, {}, {}};
    if constexpr (Of == Family::kGaussian) {
      cells.base += run.weight;
      if (run.offsets != nullptr) cells.base += load_vector<Floats>(run.offsets + at);
      cells.scale = load_vector<Floats>(run.scales + at) * run.scale;
    } else {
      cells.base *= run.weight;
      if (run.offsets != nullptr) cells.base *= load_vector<Floats>(run.offsets + at);
      cells.base = greater(cells.base, all(kLeastBase));
    }
    if (run.firsts != nullptr) {
      cells.first = load_vector<Floats>(run.firsts + at);
      cells.second = load_vector<Floats>(run.seconds + at);
    }
    for (std::size_t k = 0; k < run.crossing_count; ++k) {
      const Crossing& box = run.crossings[k];
      const Ints outside =
          (load_vector<Ints>(box.bits + at) & static_cast<std::int32_t>(box.bit)) == 0;
      cells.first = greater(cells.first, outside ? Floats{} : all(box.hold.first));
      cells.second = greater(cells.second, outside ? Floats{} : all(box.hold.second));
    }
    return cells;
  }

  // The arguments are copies, which a store to `sums` cannot be taken to change.
  template <Family Of, Question Asked, bool LessZero>
  __attribute__((flatten)) static void add_run(const Query query, const Run run, float* sums,
                                               std::size_t stride) {
    constexpr std::size_t kGiven = Asked == Question::kLift ? kAnswers - 1 : kAnswers;
    for (std::size_t i = 0; i < run.length; i += kWidth) {
      const Cells cells = read<Of>(run, run.from + i);
      const auto y = load_vector<Floats>(run.values + run.from + i);
      const Ints observed = y == y;  // NOLINT(misc-redundant-expression): false for NaN.
      const Found found = ask<Of, Asked>(query, y, cells);
      const Found zero = LessZero ? ask<Of, Asked>(query, Floats{}, cells) : Found{};
#pragma GCC unroll 4
      for (std::size_t k = 0; k < kGiven; ++k) {
        Floats own = observed ? found.answers[k] : Floats{};
        if constexpr (LessZero) own -= zero.answers[k];
        own += load_vector<Floats>(sums + k * stride + i);
        store_vector(sums + k * stride + i, own);
      }
    }
  }

  template <Family Of, Question Asked>
  static void answer_to(const Query& query, const Run& run, float* sums, std::size_t stride) {
    (query.less_zero ? add_run<Of, Asked, true> : add_run<Of, Asked, false>)(query, run, sums,
                                                                             stride);
  }

  template <Family Of>
  static void answer_as(const Query& query, const Run& run, float* sums, std::size_t stride) {
    switch (query.question) {
      case Question::kLift:
        return answer_to<Of, Question::kLift>(query, run, sums, stride);
      case Question::kMargin:
        return answer_to<Of, Question::kMargin>(query, run, sums, stride);
      default:
        return answer_to<Of, Question::kFit>(query, run, sums, stride);
    }
  }
};

}  // namespace
}  // namespace boxclust

#endif
