#include "convert.h"
#include "data/merge.h"
#include "data/pack.h"
#include "data/symmetry.h"
#include "runner.h"

using namespace boxclust;

namespace {

// A column of coordinates for each mode, whose addresses go to `columns`.
Rcpp::List allocate_index(std::size_t modes, std::size_t rows, std::vector<int*>& columns) {
  Rcpp::List index(modes);
  for (R_xlen_t mode = 0; mode < index.size(); ++mode) {
    index[mode] = allocate(INTSXP, rows);
    columns.push_back(INTEGER(index[mode]));
  }
  return index;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_merge_cells(const Rcpp::List& cells, const std::string& aggregate,
                           const Rcpp::List& settings) {
  const Tensor listing = tensor_from_r(cells);
  const auto how = option_from_r<Aggregate>(
      aggregate, {"refuse", "first", "sum", "mean", "max", "min", "count"});
  if (!listing.undirected && how != Aggregate::kCount &&
      static_cast<double>(listing.stored) == listing.cells()) {
    const Rcpp::RObject array = allocate(REALSXP, listing.stored);
    bool filled = false;
    run_over(listing.stored, settings, [&, out = REAL(array)](const Context& context) {
      filled = fill_array(listing, out, context.team);
    });
    if (filled)
      return Rcpp::List::create(Rcpp::Named("index") = R_NilValue, Rcpp::Named("values") = array);
  }
  Merged merged;
  run_over(listing.stored, settings,
           [&](const Context& context) { merged = merge_cells(listing, how, context.team); });
  if (merged.conflict) {
    return Rcpp::List::create(Rcpp::Named("conflict") = positions_to_r(
                                  {merged.conflict->first, merged.conflict->second}));
  }
  const Rcpp::RObject values = allocate(REALSXP, merged.rows.size());
  Destination to{REAL(values), nullptr, {}, NA_REAL};
  const Rcpp::List index = allocate_index(listing.modes(), merged.rows.size(), to.index);
  run_over(listing.stored, settings,
           [&](const Context& context) { write_merged(listing, merged, to, context.team); });
  return Rcpp::List::create(Rcpp::Named("index") = index, Rcpp::Named("values") = values);
}

// Gives only the census if the values are infinite or too many. `values` is NULL if the cells'
// own can be kept.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_pack_cells(const Rcpp::List& cells, double max_stored, const Rcpp::List& settings) {
  SEXP given = cells["values"];
  Source source{TYPEOF(given) == REALSXP ? tensor_from_r(cells) : shape_from_r(cells)};
  if (TYPEOF(given) != REALSXP)
    source.integers = TYPEOF(given) == LGLSXP ? LOGICAL_RO(given) : INTEGER_RO(given);
  Census census;
  run_over(source.tensor.stored, settings,
           [&](const Context& context) { census = take_census(source, context.team); });
  const Storage storage = choose_storage(source.tensor, census);
  Rcpp::List result = Rcpp::List::create(
      Rcpp::Named("range") = doubles_to_r({census.lowest, census.highest}),
      Rcpp::Named("observed") = census.zeros + census.others,
      Rcpp::Named("varied") =
          census.others > 0 && (census.zeros > 0 || census.lowest < census.highest),
      Rcpp::Named("stored") = storage.stored,
      Rcpp::Named("absent") = storage.dense || storage.absent_is_zero ? 0 : NA_REAL,
      Rcpp::Named("values") = R_NilValue, Rcpp::Named("index") = R_NilValue);
  const double most = std::numeric_limits<double>::max();
  if (census.lowest < -most || census.highest > most || storage.stored > max_stored) return result;
  const auto stored = static_cast<std::size_t>(storage.stored);
  if (is_packed(source, census, storage)) {
    result["index"] = cells["index"];
    return result;
  }
  const Rcpp::RObject values = allocate(census.boolean ? RAWSXP : REALSXP, stored);
  Destination to{
      census.boolean ? nullptr : REAL(values), census.boolean ? RAW(values) : nullptr, {}, NA_REAL};
  result["values"] = values;
  if (!storage.dense) result["index"] = allocate_index(source.tensor.modes(), stored, to.index);
  run_over(source.tensor.stored + stored, settings,
           [&](const Context& context) { pack(source, census, storage, to, context.team); });
  return result;
}

// [[Rcpp::export(rng = false)]]
bool cpp_is_symmetric(const Rcpp::List& tensor, SEXP modes, const Rcpp::IntegerVector& mirror,
                      const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  const Undirected pair = undirected_from_r(modes, view.dim);
  const Elements positions = positions_from_r(mirror);
  bool symmetric = false;
  run_over(view.stored, settings, [&](const Context& context) {
    symmetric = is_symmetric(view, pair, positions, context.team);
  });
  return symmetric;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_describe_tensor(const Rcpp::List& tensor, const Rcpp::List& settings) {
  const Tensor view = tensor_from_r(tensor);
  std::optional<Margins> margins;
  run_over(view.stored, settings,
           [&](const Context& context) { margins.emplace(view, context.team); });
  const double copies = view.undirected.copies();
  return Rcpp::List::create(
      Rcpp::Named("cells") = view.cells() / copies,
      Rcpp::Named("observed") = margins->observed / copies,
      Rcpp::Named("nonzero") = margins->nonzero / copies, Rcpp::Named("mean") = margins->mean,
      Rcpp::Named("range") = doubles_to_r({margins->lowest, margins->highest}));
}
