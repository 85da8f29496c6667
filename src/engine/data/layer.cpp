#include "data/layer.h"

#include "data/transpose.h"

namespace boxclust {
namespace {

// A stable counting sort into the slices of `mode`. each(use) calls use(coordinate, value) on all
// cells, where coordinate(mode) gives the cell's element.
template <class Count, class Each>
Layer::Slices sort_into_slices(Index size, Count modes, std::size_t mode, Each each) {
  Layer::Slices slices;
  slices.begin.assign(std::size_t{size} + 2, 0);
  each([&](auto coordinate, Index) { slices.begin[coordinate(mode) + 2] += modes; });
  std::partial_sum(slices.begin.begin(), slices.begin.end(), slices.begin.begin());
  slices.entries = Buffer<Index>::to_fill(slices.begin.back());
  each([&](auto coordinate, Index value) {
    std::size_t& next = slices.begin[coordinate(mode) + 1];
    Index* entry = &slices.entries[next];
    next += modes;
    for (std::size_t other = 0; other < modes; ++other) entry[other] = coordinate(other);
    entry[mode] = value;
  });
  return slices;
}

}  // namespace

Layer::Layer(const std::vector<Index>& dim, const DenseCore& core, const Undirected& undirected,
             bool bytes, const Team& team)
    : dim_(dim),
      core_(core),
      team_(team),
      skipped_(undirected.second),
      bytes_(bytes),
      sliced_(dim.size()) {
  std::size_t size = 0;
  for (std::size_t copy = 0; copy < dim.size(); ++copy) {
    copy_begin_.push_back(size);
    if (copy != skipped_) size += round_up(core.cells + kPadding, kPadding);
  }
  if (bytes) {
    byte_copies_ = Buffer<std::uint8_t>::to_fill(size);
  } else {
    word_copies_ = Buffer<std::uint16_t>::to_fill(size);
  }
}

void Layer::transpose(Team& team) {
  for (std::size_t copy = 1; copy < dim_.size(); ++copy) {
    if (copy == skipped_) continue;
    const auto run = [&](auto& copies) {
      transpose_matrices(copies.data(), &copies[copy_begin_[copy]], core_.strides[0][copy],
                         dim_[copy], core_.cells, team);
    };
    if (bytes_) {
      run(byte_copies_);
    } else {
      run(word_copies_);
    }
  }
}

// A thread that would wait for its mode builds another meanwhile.
void Layer::build_slices(std::size_t wanted) const {
  const auto build = [&](std::size_t mode, bool waits) {
    std::unique_lock<std::mutex> lock(sliced_[mode].building, std::try_to_lock);
    if (!lock && waits) lock.lock();
    if (lock && !sliced_[mode].ready.load()) build_mode(mode);
  };
  build(core_.lead, true);
  for (std::size_t mode = 0; mode < dim_.size(); ++mode) build(mode, false);
  build(wanted, true);
}

void Layer::build_mode(std::size_t mode) const {
  const std::size_t lead = core_.lead;
  const Slices& by_lead = sliced_[lead].slices;
  with_mode_count(dim_.size(), [&](auto modes) {
    const auto each_of_rest = [&](auto use) {
      for (const std::vector<Index>& part : rest_) {
        team_.check();
        for (std::size_t i = 0; i < part.size(); i += modes + 1)
          use([cell = &part[i]](std::size_t of) { return cell[of]; }, part[i + modes]);
      }
    };
    const auto each_by_lead = [&](auto use) {
      for (Index element = core_.lead_size(); element < dim_[lead]; ++element) {
        team_.check();
        const Index* end = by_lead.first(element + 1);
        for (const Index* entry = by_lead.first(element); entry != end; entry += modes)
          use([=](std::size_t of) { return of == lead ? element : entry[of]; }, entry[lead]);
      }
    };
    sliced_[mode].slices = mode == lead ? sort_into_slices(dim_[mode], modes, mode, each_of_rest)
                                        : sort_into_slices(dim_[mode], modes, mode, each_by_lead);
  });
  if (mode == lead) rest_.clear();
  sliced_[mode].ready.store(true, std::memory_order_release);
}

const Index* Layer::end_below(std::size_t mode, Index element, Index limit) const {
  const Index* first = slices(mode).first(element);
  const Index* last = slices(mode).first(element + 1);
  if (limit <= core_.lead_size()) return first;
  if (limit >= dim_[core_.lead]) return last;
  const std::size_t modes = dim_.size();
  for (auto count = static_cast<std::size_t>(last - first) / modes; count > 0;) {
    const std::size_t half = count / 2;
    const bool below = first[half * modes + core_.lead] < limit;
    first += below ? (count - half) * modes : 0;
    count = half;
  }
  return first;
}

Layer::Filter::Filter(const BoxMarks& marks, std::size_t modes, std::size_t pivot,
                      std::size_t target, Index from, Index to)
    : modes_(modes),
      target_(target),
      from_(pivot == target ? 0 : from),
      length_(pivot == target ? ~Index{0} : to - from) {
  for (std::size_t mode = 0; mode < modes; ++mode) {
    if (mode == pivot || mode == target) continue;
    tested_[tests_] = mode;
    marks_[tests_++] = marks.of(mode);
  }
}

// Whether an entry passes is a coin toss, so no loop branches on it.
std::size_t Layer::Filter::sift(const Index*& next, const Index* end, const Index** kept) const {
  const Index* entry = next;
  next = end = entry + std::min(static_cast<std::size_t>(end - entry), kBatch * modes_);
  std::size_t count = 0;
  for (; entry != end; entry += modes_) {
    kept[count] = entry;
    const bool marked = tests_ == 0 || marks_[0][entry[tested_[0]]] != 0;
    count += static_cast<std::size_t>(entry[target_] - from_ < length_) & (marked ? 1U : 0U);
  }
  for (std::size_t test = 1; test < tests_; ++test) {
    const std::size_t listed = std::exchange(count, 0);
    for (std::size_t k = 0; k < listed; ++k) {
      kept[count] = kept[k];
      count += marks_[test][kept[k][tested_[test]]] != 0 ? 1 : 0;
    }
  }
  return count;
}

// The mode whose slices hold the fewest entries to scan, or none if the core has all the cells.
std::size_t Layer::cheapest_pivot(const Box& box, std::size_t target, Index from, Index to) const {
  if (!core_.partial) return kNoMode;
  const Elements& members = box[core_.lead];
  const Index reach =
      target == core_.lead ? to : *std::max_element(members.begin(), members.end()) + 1;
  if (reach <= core_.lead_size()) return kNoMode;
  return cheapest_mode(box.size(), [&](std::size_t mode) {
    const std::vector<std::size_t>& begin = slices(mode).begin;
    // Stepping over an empty slice is not free. The 1 gives a tie to the target.
    return mode == target ? begin[to] - begin[from] + (to - from)
                          : count_listed(box[mode], begin) + 1;
  });
}

}  // namespace boxclust
