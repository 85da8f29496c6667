// This sorts the labels of a mode, so that the order of its elements depends neither on the order
// of the rows nor on the locale.
#ifndef BOXCLUST_DATA_NATURAL_ORDER_H
#define BOXCLUST_DATA_NATURAL_ORDER_H

#include <string_view>

#include "core/box.h"
#include "core/team.h"

namespace boxclust {

// The order that people expect of labels, the same in every locale: "a2" before "a10" before "B1".
// Labels that differ only in case or in leading zeros go by their bytes.
Elements natural_order(const std::vector<std::string_view>& labels, const Team& team);

}  // namespace boxclust

#endif
