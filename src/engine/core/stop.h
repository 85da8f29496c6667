// Why a method returned no further box. Printing a summary says this in words.
#ifndef BOXCLUST_CORE_STOP_H
#define BOXCLUST_CORE_STOP_H

#include <cstdint>

namespace boxclust {

enum class Stop : std::uint8_t {
  kCriterion,
  kMaxBoxes,
  kCandidates,
  kPerfect,
  kNoise,
  kCover,
  kGiven,
  kEffort
};

}  // namespace boxclust

#endif
