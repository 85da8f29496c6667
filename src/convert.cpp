#include "convert.h"

namespace boxclust {
namespace {

void require(bool sound) {
  if (!sound) refuse_damaged_tensor();
}

std::size_t length_of(SEXP x) { return static_cast<std::size_t>(Rf_xlength(x)); }

}  // namespace

std::vector<Index> dim_from_r(SEXP dim) {
  require(TYPEOF(dim) == INTSXP && length_of(dim) >= 2 && length_of(dim) <= kMaxModes);
  std::vector<Index> sizes;
  for (const int size : Rcpp::IntegerVector(dim)) {
    require(size > 0);
    sizes.push_back(static_cast<Index>(size));
  }
  return sizes;
}

Undirected undirected_from_r(SEXP modes, const std::vector<Index>& dim) {
  if (Rf_isNull(modes) != FALSE) return {};
  require(TYPEOF(modes) == INTSXP && length_of(modes) == 2 && INTEGER(modes)[0] > 0 &&
          INTEGER(modes)[1] > 0);
  const Undirected undirected{static_cast<std::size_t>(INTEGER(modes)[0] - 1),
                              static_cast<std::size_t>(INTEGER(modes)[1] - 1)};
  require(undirected.first < undirected.second && undirected.second < dim.size() &&
          dim[undirected.first] == dim[undirected.second]);
  return undirected;
}

Tensor shape_from_r(const Rcpp::List& tensor) {
  Tensor view;
  view.dim = dim_from_r(tensor["dim"]);
  view.undirected = undirected_from_r(tensor["undirected"], view.dim);
  view.fuzzy = tensor.inherits("fuzzy_tensor");
  view.stored = length_of(tensor["values"]);
  SEXP index = tensor["index"];
  if (Rf_isNull(index) != FALSE) {
    require(!view.undirected && static_cast<double>(view.stored) == view.cells());
    return view;
  }
  require(TYPEOF(index) == VECSXP && length_of(index) == view.modes());
  for (R_xlen_t mode = 0; mode < Rf_xlength(index); ++mode) {
    SEXP coordinates = VECTOR_ELT(index, mode);
    require(TYPEOF(coordinates) == INTSXP && length_of(coordinates) == view.stored);
    view.index.push_back(INTEGER_RO(coordinates));
  }
  view.absent_is_zero = Rcpp::as<double>(tensor["absent"]) == 0;
  return view;
}

Tensor tensor_from_r(const Rcpp::List& tensor) {
  Tensor view = shape_from_r(tensor);
  SEXP values = tensor["values"];
  require((TYPEOF(values) == RAWSXP || TYPEOF(values) == REALSXP) &&
          view.stored <= std::numeric_limits<int>::max());
  if (TYPEOF(values) == RAWSXP) {
    view.flags = RAW_RO(values);
  } else {
    view.values = REAL_RO(values);
  }
  return view;
}

BaselineChoice::BaselineChoice(SEXP baseline) {
  if (TYPEOF(baseline) == STRSXP) {
    kind = option_from_r<Baseline::Kind>(Rcpp::as<std::string>(baseline),
                                         {"mean", "slices", "independence"});
  } else {
    number = Rcpp::as<double>(baseline);
    if (!std::isfinite(number)) throw Error("`baseline` must be finite.");
  }
}

std::vector<Box> boxes_from_r(const Rcpp::List& boxes, const std::vector<Index>& dim,
                              const Undirected& undirected) {
  const Rcpp::List elements = boxes["elements"];
  const Rcpp::List sizes = boxes["sizes"];
  require(length_of(elements) == dim.size() && length_of(sizes) == dim.size());
  std::vector<Box> result(length_of(sizes[0]), Box(dim.size()));
  for (std::size_t mode = 0; mode < dim.size(); ++mode) {
    const Rcpp::IntegerVector all(VECTOR_ELT(elements, static_cast<R_xlen_t>(mode)));
    const Rcpp::IntegerVector counts(VECTOR_ELT(sizes, static_cast<R_xlen_t>(mode)));
    require(length_of(counts) == result.size());
    const int* next = all.begin();
    for (std::size_t box = 0; box < result.size(); ++box) {
      const int count = counts[static_cast<R_xlen_t>(box)];
      require(count > 0 && count <= all.end() - next);
      Elements& members = result[box][mode];
      for (const int* end = next + count; next != end; ++next)
        members.push_back(static_cast<Index>(*next) - 1);
      sort_and_drop_repeats(members);
      require(members.back() < dim[mode]);
    }
  }
  for (std::size_t box = 0; undirected && box < result.size(); ++box) {
    join_vertices(undirected, result[box]);
    if (result[box][undirected.first].size() >= 2) continue;
    throw Error("Box " + std::to_string(box + 1) +
                " has one vertex, and so no edge. Give it at least two.");
  }
  return result;
}

Rcpp::List boxes_to_r(const std::vector<Box>& boxes, const Rcpp::List& dimnames) {
  return Rcpp::unwindProtect([&] {
    SEXP result = PROTECT(Rf_allocVector(VECSXP, static_cast<R_xlen_t>(boxes.size())));
    for (R_xlen_t k = 0; k < Rf_xlength(result); ++k) {
      SEXP box = SET_VECTOR_ELT(result, k, Rf_allocVector(VECSXP, dimnames.size()));
      Rf_setAttrib(box, R_NamesSymbol, Rf_getAttrib(dimnames, R_NamesSymbol));
      for (R_xlen_t mode = 0; mode < dimnames.size(); ++mode) {
        const Elements& members =
            boxes[static_cast<std::size_t>(k)][static_cast<std::size_t>(mode)];
        SEXP known = VECTOR_ELT(dimnames, mode);
        SEXP labels = SET_VECTOR_ELT(box, mode,
                                     Rf_allocVector(STRSXP, static_cast<R_xlen_t>(members.size())));
        R_xlen_t next = 0;
        for (const Index member : members)
          SET_STRING_ELT(labels, next++, STRING_ELT(known, member));
      }
    }
    UNPROTECT(1);
    return result;
  });
}

Rcpp::List summary_to_r(const Summary& summary, const Rcpp::List& dimnames) {
  static constexpr std::array<const char*, 8> kStops{
      "criterion", "max_boxes", "candidates", "perfect", "noise", "cover", "given", "effort"};
  return Rcpp::List::create(Rcpp::Named("boxes") = boxes_to_r(summary.boxes, dimnames),
                            Rcpp::Named("area") = doubles_to_r(summary.area),
                            Rcpp::Named("density") = doubles_to_r(summary.density),
                            Rcpp::Named("excess") = doubles_to_r(summary.excess),
                            Rcpp::Named("rss") = doubles_to_r(summary.rss),
                            Rcpp::Named("candidates") = static_cast<double>(summary.candidates),
                            Rcpp::Named("stop") = kStops[static_cast<std::size_t>(summary.stop)]);
}

Rcpp::RObject allocate(SEXPTYPE type, std::size_t length) {
  return Rcpp::unwindProtect([&] { return Rf_allocVector(type, static_cast<R_xlen_t>(length)); });
}

Rcpp::RObject doubles_to_r(const std::vector<double>& values) {
  Rcpp::RObject result = allocate(REALSXP, values.size());
  std::transform(values.begin(), values.end(), REAL(result),
                 [](double value) { return std::isnan(value) ? NA_REAL : value; });
  return result;
}

Rcpp::RObject strings_to_r(const std::vector<std::string_view>& strings) {
  Rcpp::RObject result = allocate(STRSXP, strings.size());
  Rcpp::unwindProtect([&] {
    R_xlen_t next = 0;
    for (const std::string_view text : strings) {
      SET_STRING_ELT(result, next++,
                     Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8));
    }
    return R_NilValue;
  });
  return result;
}

Rcpp::List string_lists_to_r(const std::vector<std::vector<std::string_view>>& lists) {
  Rcpp::List result(lists.size());
  for (std::size_t k = 0; k < lists.size(); ++k)
    result[static_cast<R_xlen_t>(k)] = strings_to_r(lists[k]);
  return result;
}

Elements positions_from_r(const Rcpp::IntegerVector& numbers) {
  Elements positions(length_of(numbers));
  std::transform(numbers.begin(), numbers.end(), positions.begin(),
                 [](int number) { return static_cast<Index>(number) - 1; });
  return positions;
}

std::vector<std::string_view> strings_from_r(SEXP strings) {
  std::vector<std::string_view> views(length_of(strings));
  const SEXP* first = STRING_PTR_RO(strings);
  std::transform(first, first + views.size(), views.begin(),
                 [](SEXP text) { return std::string_view(CHAR(text)); });
  return views;
}

Rcpp::RObject positions_to_r(const std::vector<Index>& positions) {
  Rcpp::RObject result = allocate(INTSXP, positions.size());
  std::transform(positions.begin(), positions.end(), INTEGER(result),
                 [](Index position) { return static_cast<int>(position + 1); });
  return result;
}

}  // namespace boxclust
