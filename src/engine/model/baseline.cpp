#include "model/baseline.h"

namespace boxclust {

Baseline::Baseline(Kind which, double number, const Margins& margins)
    : kind(which),
      constant(which == Kind::kNumber ? number : margins.mean),
      cap(margins.highest > 1 ? std::numeric_limits<double>::infinity() : 1) {
  if (kind == Kind::kMean || kind == Kind::kNumber) return;
  if (margins.lowest < 0) {
    throw Error(
        "A baseline by cell needs values from 0 up. Set `baseline` to \"mean\" or a number.");
  }
  if (kind == Kind::kSlices) constant = 0;
  const double unit = kind == Kind::kIndependence && margins.mean > 0 ? margins.mean : 1;
  weights = margins.totals;
  for (std::size_t mode = 0; mode < weights.size(); ++mode) {
    for (Index e = 0; e < weights[mode].size(); ++e) {
      weights[mode][e] = margins.slice_mean(mode, e) / unit;
    }
    peaks.push_back(*std::max_element(weights[mode].begin(), weights[mode].end()));
  }
}

double Baseline::highest() const {
  double value = constant;
  for (const double peak : peaks) value = combine(value, peak);
  return std::min(value, cap);
}

Baseline Baseline::squared() const {
  Baseline result = *this;
  result.constant *= constant;
  for (auto& mode : result.weights) {
    for (double& weight : mode) weight *= weight;
  }
  for (double& peak : result.peaks) peak *= peak;
  return result;
}

SliceBaseline::SliceBaseline(const Baseline& baseline, const Undirected& undirected,
                             const std::vector<Elements>* times)
    : baseline_(&baseline),
      times_(times),
      undirected_(undirected),
      axes_(baseline.weights.size()) {}

void SliceBaseline::prepare(const Box& box, std::size_t mode) {
  mode_ = mode;
  partners_ = undirected_.has(mode) ? &box[undirected_.partner(mode)] : nullptr;
  const double peak = baseline_->peaks[mode];
  trace(box, mode, mode, peak, curve_);
  if (partners_ != nullptr) {
    trace(box, undirected_.first, undirected_.second, peak * peak, diagonal_);
  }
}

double SliceBaseline::of_element(Index element) const {
  const double weight = baseline_->weights[mode_][element];
  double total = of_weight(weight);
  if (partners_ != nullptr && std::binary_search(partners_->begin(), partners_->end(), element)) {
    total -= diagonal_.at(*baseline_, baseline_->combine(weight, weight));
  }
  return total;
}

double SliceBaseline::of_box(const Box& box) {
  if (!baseline_->by_cell()) return baseline_->constant * count_cells(box, undirected_);
  const auto longest = std::max_element(
      box.begin(), box.end(), [](const auto& a, const auto& b) { return a.size() < b.size(); });
  prepare(box, static_cast<std::size_t>(longest - box.begin()));
  double total = 0;
  for (const Index element : *longest) total += of_element(element);
  return total;
}

double SliceBaseline::Curve::at(const Baseline& baseline, double weight) const {
  if (baseline.kind == Baseline::Kind::kSlices) {
    // Cells whose other elements weigh no more than this one take its weight.
    const auto above = std::partition_point(
        knots.begin(), knots.end(), [&](const Knot& knot) { return knot.weight <= weight; });
    if (above == knots.begin()) return total;
    return weight * above[-1].count + (total - above[-1].total);
  }
  // Cells whose product passes the cap are held at it, and a finite cap is 1.
  const auto below = std::partition_point(knots.begin(), knots.end(), [&](const Knot& knot) {
    return knot.weight * weight > baseline.cap;
  });
  if (below == knots.begin()) return weight * total;
  return below[-1].count + weight * (total - below[-1].total);
}

void SliceBaseline::trace(const Box& box, std::size_t skip, std::size_t skip_too, double peak,
                          Curve& curve) {
  const auto weigh = [&](std::size_t mode, const Elements& elements, std::vector<Weighted>& axis) {
    axis.clear();
    for (const Index element : elements)
      axis.push_back({baseline_->weights[mode][element], element,
                      times_ != nullptr ? (*times_)[mode][element] : 1});
    const auto heavier = [](const Weighted& a, const Weighted& b) { return a.weight > b.weight; };
    if (!std::is_sorted(axis.begin(), axis.end(), heavier)) {
      std::stable_sort(axis.begin(), axis.end(), heavier);
    }
  };
  paired_ = undirected_ && !undirected_.has(skip);
  axis_count_ = 0;
  loops_.clear();
  if (paired_) {
    weigh(undirected_.first, box[undirected_.first], axes_[axis_count_++]);
    weigh(undirected_.second, box[undirected_.second], axes_[axis_count_++]);
    weigh(undirected_.first, intersect(box[undirected_.first], box[undirected_.second]), loops_);
  }
  for (std::size_t mode = 0; mode < box.size(); ++mode) {
    if (mode == skip || mode == skip_too || (paired_ && undirected_.has(mode))) continue;
    weigh(mode, box[mode], axes_[axis_count_++]);
  }
  curve.knots.clear();
  if (baseline_->kind == Baseline::Kind::kSlices) {
    trace_maxima(curve);
  } else {
    trace_products(peak, curve);
  }
}

// Sweeps the weights upwards. The cells whose maximum is at most a weight form a product of counts.
void SliceBaseline::trace_maxima(Curve& curve) {
  Cell taken{};
  Cell members{};
  std::size_t loops = 0;
  const auto lightest_left = [](const std::vector<Weighted>& axis, std::size_t used) {
    return used < axis.size() ? axis[axis.size() - 1 - used].weight
                              : std::numeric_limits<double>::infinity();
  };
  Knot knot{0, 0, 0};
  while (std::isfinite(knot.weight)) {
    double count = 1;
    double next = std::numeric_limits<double>::infinity();
    while (lightest_left(loops_, loops) <= knot.weight) ++loops;
    for (std::size_t axis = 0; axis < axis_count_; ++axis) {
      while (lightest_left(axes_[axis], taken[axis]) <= knot.weight)
        members[axis] += axes_[axis].rbegin()[taken[axis]++].times;
      next = std::min(next, lightest_left(axes_[axis], taken[axis]));
      count *= members[axis];
      if (paired_ && axis == 1) count -= static_cast<double>(loops);
    }
    knot.total += knot.weight * (count - knot.count);
    knot.count = count;
    if (count > 0) curve.knots.push_back(knot);
    knot.weight = next;
  }
  curve.total = knot.total;
}

// Uncapped, the total is a product of sums. The few cells that the cap can reach become knots.
void SliceBaseline::trace_products(double peak, Curve& curve) {
  curve.total = 1;
  for (std::size_t axis = 0; axis < axis_count_; ++axis) {
    double sum = 0;
    for (const Weighted& item : axes_[axis]) sum += item.weight * item.times;
    curve.total *= sum;
    if (!paired_ || axis != 1) continue;
    for (const Weighted& loop : loops_) curve.total -= loop.weight * loop.weight;
  }
  curve.total *= baseline_->constant;
  if (curve.total <= 0 || peak <= 0) return;
  list_capped(0, {baseline_->constant, 1, 0}, 0, baseline_->cap / peak, curve);
  std::sort(curve.knots.begin(), curve.knots.end(),
            [](const Knot& a, const Knot& b) { return a.weight > b.weight; });
  double count = 0;
  double total = 0;
  for (Knot& knot : curve.knots) {
    knot.total = total += knot.weight * knot.count;
    knot.count = count += knot.count;
  }
}

void SliceBaseline::list_capped(std::size_t axis, Knot cells, Index vertex, double least,
                                Curve& curve) {
  if (axis == axis_count_) {
    curve.knots.push_back(cells);
    return;
  }
  double best_rest = 1;
  for (std::size_t later = axis + 1; later < axis_count_; ++later)
    best_rest *= axes_[later][0].weight;
  for (const Weighted& item : axes_[axis]) {
    if (cells.weight * item.weight * best_rest <= least) break;
    if (paired_ && axis == 1 && item.element == vertex) continue;
    list_capped(axis + 1, {cells.weight * item.weight, cells.count * item.times, 0}, item.element,
                least, curve);
  }
}

}  // namespace boxclust
