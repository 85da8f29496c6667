#include "convert.h"
#include "data/header.h"
#include "data/table.h"
#include "runner.h"

using namespace boxclust;

namespace {

// `source` comes from open_text() in R/read-table.R.
Dialect dialect_from_r(const Rcpp::List& source, const std::string& sep) {
  const auto string = [&](const char* name) { return Rcpp::as<std::string>(source[name]); };
  return {sep[0], string("quote")[0], string("comment"),
          count_from_r(Rcpp::as<double>(source["skip"]))};
}

Rows rows_from_r(const Rcpp::List& source) {
  return {text_from_r(source["bytes"]),
          dialect_from_r(source, Rcpp::as<std::string>(source["sep"])), Rcpp::checkUserInterrupt};
}

Rcpp::RObject integers_to_r(const std::vector<int>& integers) {
  Rcpp::RObject result = allocate(INTSXP, integers.size());
  std::copy(integers.begin(), integers.end(), INTEGER(result));
  return result;
}

Rcpp::RObject numbered_to_r(const std::vector<int>& codes, const Dictionary& dictionary) {
  std::vector<std::string_view> labels(dictionary.size());
  for (std::size_t k = 0; k < labels.size(); ++k) labels[k] = dictionary.text(k + 1);
  return Rcpp::List::create(Rcpp::Named("codes") = integers_to_r(codes),
                            Rcpp::Named("labels") = strings_to_r(labels));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
bool cpp_has_zero_byte(const Rcpp::RawVector& bytes) {
  return text_from_r(bytes).find('\0') != std::string_view::npos;
}

// The fields of the first `most` rows, end to end, with each row's width and line.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_split_rows(const Rcpp::List& source, double most) {
  Rows rows = rows_from_r(source);
  std::vector<std::string_view> fields;
  std::vector<double> widths;
  std::vector<double> lines;
  while (lines.size() < count_from_r(most) && rows.next()) {
    fields.insert(fields.end(), rows.fields().begin(), rows.fields().end());
    widths.push_back(static_cast<double>(rows.fields().size()));
    lines.push_back(static_cast<double>(rows.line()));
  }
  return Rcpp::List::create(Rcpp::Named("fields") = strings_to_r(fields),
                            Rcpp::Named("widths") = doubles_to_r(widths),
                            Rcpp::Named("lines") = doubles_to_r(lines));
}

// Each row is a basket. For every field that is not empty, the number of its basket and of its
// label. Only the distinct labels become R strings, which are slow to make.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_split_baskets(const Rcpp::List& source) {
  Rows rows = rows_from_r(source);
  Dictionary labels;
  std::vector<int> baskets;
  std::vector<int> codes;
  while (rows.next()) {
    const int basket = baskets.empty() ? 1 : baskets.back() + 1;
    for (const std::string_view field : rows.fields()) {
      if (field.empty()) continue;
      baskets.push_back(basket);
      codes.push_back(labels.number(Dictionary::Key(field)));
    }
  }
  const Rcpp::RObject basket_numbers = integers_to_r(baskets);
  return Rcpp::List::create(Rcpp::Named("basket") = basket_numbers,
                            Rcpp::Named("item") = numbered_to_r(codes, labels));
}

// Of `columns`, those of text are `codes` and `labels`, and those that were copied are NULL.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_check_table(const Rcpp::List& source, double width, bool numbers_as_text,
                           const std::string& copy, const Rcpp::List& settings) {
  const std::string_view bytes = text_from_r(source["bytes"]);
  const Dialect dialect = dialect_from_r(source, Rcpp::as<std::string>(source["sep"]));
  CheckedTable table;
  run_over(bytes.size() / 4, settings, [&](const Context& context) {
    table = check_table(bytes, dialect, count_from_r(width), numbers_as_text, copy, context.team);
  });
  constexpr std::array<std::string_view, 4> kNames{"empty", "integer", "numeric", "character"};
  std::vector<std::string_view> types;
  Rcpp::List columns(table.columns.size());
  for (CheckedColumn& column : table.columns) {
    types.push_back(kNames[static_cast<std::size_t>(column.type)]);
    if (column.codes.empty()) continue;
    columns[static_cast<R_xlen_t>(types.size() - 1)] =
        column.type == ColumnType::kText ? numbered_to_r(column.codes, column.labels)
                                         : integers_to_r(column.codes);
    column = {};
  }
  return Rcpp::List::create(Rcpp::Named("types") = strings_to_r(types),
                            Rcpp::Named("columns") = columns,
                            Rcpp::Named("rows") = static_cast<double>(table.rows),
                            Rcpp::Named("run_rows") = doubles_to_r(table.run_rows),
                            Rcpp::Named("run_lines") = doubles_to_r(table.run_lines));
}

// [[Rcpp::export(rng = false)]]
std::string cpp_detect_separator(const Rcpp::List& source, bool ragged) {
  Dialect whole_lines = dialect_from_r(source, "\n");
  const char quote = std::exchange(whole_lines.quote, '\0');
  return {detect_separator({text_from_r(source["bytes"]), whole_lines, Rcpp::checkUserInterrupt},
                           quote, ragged)};
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_top(const Rcpp::List& source, const Rcpp::CharacterVector& wanted) {
  TopHints hints{strings_from_r(wanted), {}, Rcpp::as<bool>(source["may_have_title"])};
  if (const SEXP header = source["header"]; !Rf_isNull(header))
    hints.header = Rcpp::as<bool>(header);
  const Top top = find_top(rows_from_r(source), hints);
  return Rcpp::List::create(
      Rcpp::Named("names") = strings_to_r({top.names.begin(), top.names.end()}),
      Rcpp::Named("header") = top.header, Rcpp::Named("skip") = static_cast<double>(top.skip));
}

// [[Rcpp::export(rng = false)]]
double cpp_count_values(const Rcpp::CharacterVector& fields) {
  const std::vector<std::string_view> views = strings_from_r(fields);
  return static_cast<double>(std::count_if(views.begin(), views.end(), meant_as_value));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_read_matrix_market(const Rcpp::List& source) {
  const MatrixMarket matrix = read_matrix_market(rows_from_r(source));
  return Rcpp::List::create(
      Rcpp::Named("dim") = doubles_to_r(matrix.dim), Rcpp::Named("entries") = matrix.entries,
      Rcpp::Named("dense") = matrix.dense, Rcpp::Named("has_values") = matrix.has_values,
      Rcpp::Named("mirror") = matrix.mirror,
      Rcpp::Named("size_line") = static_cast<double>(matrix.size_line),
      Rcpp::Named("has_rows") = matrix.has_rows);
}
