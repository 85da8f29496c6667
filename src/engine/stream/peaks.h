#ifndef BOXCLUST_STREAM_PEAKS_H
#define BOXCLUST_STREAM_PEAKS_H

#include "core/box.h"

namespace boxclust {

// The highest `count` peaks of the scores that are more than `window` apart, highest first. A peak
// is the first event of a run of equal scores with lower ones on both sides.
Elements highest_peaks(const double* times, const std::vector<double>& scores, double window,
                       std::size_t count);

}  // namespace boxclust

#endif
