// A cell is fitted by the greatest effect among its boxes, so choosing a box lowers the gain of
// each box that overlaps it. A Table holds the sums and counts of one box's tiles, and a Lifter
// works out from it how much gain the box takes from each of the others.
#ifndef BOXCLUST_SEARCH_SELECT_TABLE_H
#define BOXCLUST_SEARCH_SELECT_TABLE_H

#include "geometry/partition.h"
#include "model/loops.h"

namespace boxclust {

enum class Standing : std::uint8_t { kCandidate, kChosen, kRetired };

struct Table {
  std::size_t bytes() const;

  Partition partition;
  std::vector<double> masses;
  // By overlap: the gain that the box last took from it, and whether it was chosen then.
  std::vector<double> taken;
  std::vector<std::uint8_t> was_chosen;
};

class Lifter {
 public:
  // `effects` and `standings` are by box.
  Lifter(const std::vector<double>& effects, const std::vector<Standing>& standings,
         const Context& context)
      : effects_(effects),
        standings_(standings),
        context_(context),
        loops_(loops_for(context.kernels.instructions)),
        strips_(context.team.size()) {}

  // Brings `table.taken` up to date for a box at `effect`, except for the retired overlaps.
  void update(Table& table, double effect);

 private:
  // Some bands of a table, few enough to stay in the processor's cache while every overlap reads
  // them.
  struct alignas(64) Strip {
    // The greatest and the second greatest effect of the chosen boxes on each tile.
    std::vector<double> top;
    std::vector<double> second;
    std::vector<Band> bands;
  };

  bool paint(const Partition& partition, std::size_t from, std::size_t to, Strip& strip) const;
  void lift(const Table& table, double effect, std::size_t from, std::size_t to, Strip& strip,
            double* taken) const;

  const std::vector<double>& effects_;
  const std::vector<Standing>& standings_;
  const Context& context_;
  const Loops& loops_;
  std::vector<Strip> strips_;
  std::vector<double> parts_;
};

}  // namespace boxclust

#endif
