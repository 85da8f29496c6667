// What a family expects of each cell outside every box, and how far its values scatter about that.
//
// This is the baseline of the families that are fitted by likelihood. It has a weight for each
// element, as loglin() has main effects, and a table of weights for each interaction. A summary
// keeps it, so that predictions need no data.
#ifndef BOXCLUST_MODEL_EXPECTATION_H
#define BOXCLUST_MODEL_EXPECTATION_H

#include <cmath>

#include "core/box.h"
#include "model/family.h"

namespace boxclust {

// How the data's values become the model's, which are near 1 so that floats can hold them.
struct Units {
  bool logged = false;
  double shift = 0;  // added before the logarithm
  double centre = 0;
  double unit = 1;

  double to_model(double value) const {
    return ((logged ? std::log(value + shift) : value) - centre) / unit;
  }
  double to_data(double value) const {
    return logged ? std::exp(value * unit + centre) - shift : value * unit + centre;
  }
};

struct Interaction {
  // The step in `weights` between two elements of each mode, which is 0 if the mode is not in it.
  std::vector<std::size_t> strides;
  std::vector<float> weights;
};

struct Expectation {
  // Weights add up for the Gaussian family, and multiply for the others.
  bool adds() const { return family == Family::kGaussian; }
  double neutral() const { return adds() ? 0 : 1; }
  double combine(double a, double b) const { return adds() ? a + b : a * b; }

  // An element one past the last of its mode stands for any that the data did not have.
  double base(const Cell& cell, const std::vector<Index>& dim) const {
    double found = neutral();
    for (std::size_t mode = 0; mode < dim.size(); ++mode)
      found = combine(found, weights[mode][cell[mode]]);
    for (const Interaction& term : interactions) {
      std::size_t position = 0;
      bool known = true;
      for (std::size_t mode = 0; mode < dim.size(); ++mode) {
        position += cell[mode] * term.strides[mode];
        known &= term.strides[mode] == 0 || cell[mode] < dim[mode];
      }
      if (known) found = combine(found, term.weights[position]);
    }
    return found;
  }

  double scale(const Cell& cell) const {
    double found = 1;
    for (std::size_t mode = 0; mode < scales.size(); ++mode) found *= scales[mode][cell[mode]];
    return found;
  }

  // In the model's units.
  double mean(const Cell& cell, double at_base, double effect) const {
    if (adds()) return at_base + effect / scale(cell);
    if (family != Family::kBinomial) return effect == 0 ? at_base : at_base * std::exp(effect);
    return 1 / (1 + (effect == 0 ? 1 : std::exp(-effect)) / std::expm1(at_base));
  }

  Family family = Family::kPoisson;
  Units units;
  // By mode and element. After the last element comes a typical one, and then padding.
  std::vector<std::vector<float>> weights;
  // The same for the Gaussian family's scales, whose product is one over a standard deviation.
  std::vector<std::vector<float>> scales;
  std::vector<Interaction> interactions;
  double size = 1;  // of the negative binomial, whose variance is mean + mean^2 / size
  // Past this many standard deviations the Gaussian loss grows linearly (Huber's loss). Lower
  // favours many cells that move a little over a few outliers, and costs power on normal noise.
  double bend = 2;
};

}  // namespace boxclust

#endif
