// A Measurer adds up the values of a box or of its tiles, for the selection and for the figures of
// a summary. It reads the values unrounded, and its time follows the stored cells, not the area.
#ifndef BOXCLUST_MODEL_MEASURE_H
#define BOXCLUST_MODEL_MEASURE_H

#include "data/cell_index.h"
#include "geometry/partition.h"
#include "model/least_squares.h"
#include "model/shifted.h"

namespace boxclust {

struct BoxMeasure {
  double area = 0;   // observed cells, both directions of an edge
  double total = 0;  // of their values
  double sum = 0;    // of their shifted values

  double excess() const { return area > 0 ? sum / area : 0; }
  // A box that is not above the baseline lifts no cell.
  double effect() const { return sum > kRounding * std::abs(total) ? excess() : 0; }
  double gain() const { return squares_gain(sum, area, 0.0, effect()); }
};

// Not for sharing between threads.
class Measurer {
 public:
  Measurer(const Shifted& shifted, const CellIndex& index)
      : shifted_(shifted),
        index_(index),
        marks_(shifted.tensor.dim),
        slice_baseline_(shifted.baseline, shifted.tensor.undirected) {}

  BoxMeasure measure(const Box& box);
  // The mean of each member's slice of `box`, by mode and position.
  std::vector<std::vector<double>> member_means(const Box& box);
  // For each row of each band, kLanes sums of shifted values, then kLanes counts.
  std::vector<double> tile_masses(const Partition& partition);
  // The stored cells of a box, as their elements end to end, and their masses as those of
  // the tiles of one row.
  std::pair<Elements, std::vector<double>> cell_masses(const Box& box);
  // The baseline's total over each tile, by slot, unobserved cells included.
  std::vector<double> tile_baselines(const Partition& partition, const std::vector<double>& counts);

  // visit(cell, slot, value) for each stored cell of the partitioned box.
  template <class Visit>
  void for_each_stored(const Partition& partition, Visit visit) {
    marks_.set(partition.box, [&](std::size_t mode, Index position) {
      return partition.slot_part(mode, partition.class_of[mode][position]);
    });
    index_.for_each_in(partition.box, marks_, visit);
    marks_.clear(partition.box);
  }

 private:
  const Shifted& shifted_;
  const CellIndex& index_;
  BoxMarks marks_;
  SliceBaseline slice_baseline_;
};

std::vector<BoxMeasure> measure_boxes(const Shifted& shifted, const CellIndex& index,
                                      const std::vector<Box>& boxes, Team& team);

}  // namespace boxclust

#endif
