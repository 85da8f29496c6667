// A Screener finds the few elements of a mode that could make the best move, where slices differ in
// their observed cells.
//
// A vector loop screens the elements. In a long mode of sparse data, a move changes few blocks of
// them, so each block keeps its champion and a bound on its others, and mostly only the champions
// are screened. Ratings have many slices that are just alike, and a bound alone could not pass them
// over.
#ifndef BOXCLUST_SEARCH_CLIMB_SCREENER_H
#define BOXCLUST_SEARCH_CLIMB_SCREENER_H

#include "model/loops.h"
#include "search/climb/move.h"
#include "search/climb/tally.h"

namespace boxclust {

class Screener {
 public:
  using Sums = Tally<std::int32_t>;
  using Offer = std::function<void(Index element)>;

  Screener(const ShiftedLayout& layout, std::size_t mode, const Loops& loops);

  // Calls `offer`, which must put the element's move to `best`. The box must be above the baseline.
  void screen(const Outlook& outlook, Sums& values, Sums& mask, const BestMove& best,
              const Offer& offer);

 private:
  class Pass;

  void choose_champions(const Screen& test, Sums& values, Sums& mask);

  const ShiftedLayout& layout_;
  const Loops& loops_;
  Index size_;
  // The blocks before this one change with most moves, and keep no champion.
  Index first_kept_;
  Index blocks_;
  // What the champions were chosen by, if they are still good.
  std::optional<Screen> chosen_by_;
  // By block: the champion, with its key and its count in the mask, and the bound on the others.
  Elements champions_;
  std::vector<std::int32_t> keys_;
  std::vector<std::int32_t> masked_;
  std::vector<float> others_;
};

}  // namespace boxclust

#endif
