#include "convert.h"
#include "model/capped.h"
#include "runner.h"
#include "search/climb/climber.h"

using namespace boxclust;

namespace {

Criterion criterion_from_r(const std::string& name) {
  return option_from_r<Criterion>(name, {"bic", "aic", "rss"});
}

// A number of cells, or boxes.
class StartChoice {
 public:
  StartChoice(SEXP starts, const Tensor& tensor) {
    if (TYPEOF(starts) == VECSXP) {
      boxes_ = boxes_from_r(starts, tensor.dim, tensor.undirected);
    } else {
      cells_ = count_from_r(Rcpp::as<double>(starts));
    }
  }

  Starts take(const Shifted& shifted, Team& team) {
    if (cells_ == 0) return Starts(std::move(boxes_));
    return {shifted.tensor, densest_cells(shifted, cells_, team)};
  }

 private:
  std::vector<Box> boxes_;
  std::size_t cells_ = 0;
};

std::vector<Box> find_maxima(const Shifted& shifted, StartChoice& choice, bool grow,
                             const Context& context) {
  const Starts starts = choice.take(shifted, context.team);
  if (starts.size() == 0) return {};
  const Capped capped(shifted, kHeadroomForRounding, context.team);
  return boxes_of(climb(ShiftedLayout(capped.shifted(), context.team), starts, {grow}, context));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_starts(const Rcpp::List& tensor, SEXP baseline, double count,
                      const std::string& type, int mode, const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  const BaselineChoice choice(baseline);
  std::vector<Box> boxes;
  run(settings, [&](const Context& context) {
    const Shifted shifted = choice.shift(view, context.team);
    if (type != "cell") {
      boxes = (type == "slice" ? slice_starts : fiber_starts)(
          shifted, static_cast<std::size_t>(mode - 1), count_from_r(count), context.team);
      return;
    }
    const Starts starts(view, densest_cells(shifted, count_from_r(count), context.team));
    boxes.resize(starts.size());
    context.team.for_ranges(boxes.size(), 1024, [&](std::size_t from, std::size_t to, std::size_t) {
      for (std::size_t start = from; start < to; ++start) starts.get(start, boxes[start]);
    });
  });
  return boxes_to_r(boxes, tensor["dimnames"]);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_climb(const Rcpp::List& tensor, SEXP baseline, SEXP starts, bool grow,
                     const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  const BaselineChoice choice(baseline);
  StartChoice from(starts, view);
  std::vector<Box> maxima;
  run(settings, [&](const Context& context) {
    maxima = find_maxima(choice.shift(view, context.team), from, grow, context);
  });
  return boxes_to_r(maxima, tensor["dimnames"]);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_select(const Rcpp::List& tensor, SEXP baseline, const Rcpp::List& boxes,
                      double max_boxes, const std::string& criterion, const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  const BaselineChoice choice(baseline);
  const std::vector<Box> candidates = boxes_from_r(boxes, view.dim, view.undirected);
  Summary summary;
  run(settings, [&](const Context& context) {
    summary = select_boxes(choice.shift(view, context.team), candidates, count_from_r(max_boxes),
                           criterion_from_r(criterion), context);
  });
  return summary_to_r(summary, tensor["dimnames"]);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(const Rcpp::List& tensor, SEXP baseline, const Rcpp::List& boxes,
                   const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  const BaselineChoice choice(baseline);
  const std::vector<Box> given = boxes_from_r(boxes, view.dim, view.undirected);
  Summary summary;
  run(settings, [&](const Context& context) {
    summary = fit_boxes(choice.shift(view, context.team), given, context);
  });
  return summary_to_r(summary, tensor["dimnames"]);
}

// The three steps in one call, so that they share the margins and no box becomes labels on the way.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_nclusterbox(const Rcpp::List& tensor, SEXP baseline, SEXP starts, bool grow,
                           double max_boxes, const std::string& criterion,
                           const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  const BaselineChoice choice(baseline);
  StartChoice from(starts, view);
  Summary summary;
  run(settings, [&](const Context& context) {
    const Shifted shifted = choice.shift(view, context.team);
    const std::vector<Box> maxima = find_maxima(shifted, from, grow, context);
    summary = select_boxes(shifted, maxima, count_from_r(max_boxes), criterion_from_r(criterion),
                           context);
  });
  return summary_to_r(summary, tensor["dimnames"]);
}
