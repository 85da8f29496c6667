// The model's inner loops, in the form that suits the processor.
//
// Each is written once, in loops_body.h, and compiled for each set of vector instructions. All
// forms do the same arithmetic in the same order, so they give the same bits.
#ifndef BOXCLUST_MODEL_LOOPS_H
#define BOXCLUST_MODEL_LOOPS_H

#include "core/context.h"
#include "geometry/tiles.h"
#include "model/family.h"
#include "model/screen.h"

namespace boxclust {

struct Loops {
  // The fall in RSS if these tiles were lifted from `effects`, or from 0 if that is null, to
  // `effect`. A row of a band has kLanes effects, and kLanes sums followed by kLanes counts in
  // `masses`.
  double (*lift_gain)(const double* masses, const double* effects, const Tiles& tiles,
                      double effect);
  // Takes `effect` into the greatest and the second greatest effect of these tiles.
  void (*paint)(double* top, double* second, const Tiles& tiles, double effect);
  // Adds answer k of each cell of the run to sums[k * stride + its place in the run]. It may read
  // and write up to kFloatPadding places past the end.
  void (*answer)(const Query& query, const Run& run, float* sums, std::size_t stride);
  // The first element in [from, to) that passes the screen, or a later one than those. It may read
  // kFloatPadding elements past the end.
  Index (*screen)(const Screen& screen, Index from, Index to);
  // For the kBlockSize elements from `first`.
  Champion (*champion)(const Screen& screen, Index first);
};

// The processor must have these instructions.
const Loops& loops_for(Instructions instructions);
const Loops& avx2_loops();
const Loops& avx512_loops();

}  // namespace boxclust

#endif
