#include "data/header.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>

namespace boxclust {
namespace {

// A number this many times those below it may be a heading, such as a year, and a column with this
// share of numbers holds values. Lower limits find more headers, and take more data for one.
constexpr double kOutlierRatio = 10;
constexpr double kNumericShare = 0.5;

using Fields = std::vector<std::string_view>;

// The rows that decide how a file is read. More see past a longer preamble, and take longer.
constexpr std::size_t kHeadRows = 100;
constexpr std::string_view kDigits = "0123456789";
constexpr const char* kOtherFormats =
    " Lists of items are read with `format = \"baskets\"`, and of edges with \"edges\".";

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return result;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool consists_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == text.npos;
}

double number_in(std::string_view field) {
  return std::strtod(std::string(field).c_str(), nullptr);
}

// Neither a value nor a date.
bool is_word(std::string_view field) {
  const bool is_date = field.size() > 5 && consists_of(field.substr(0, 4), kDigits) &&
                       (field[4] == '-' || field[4] == '/');
  return !is_date && !meant_as_value(field);
}

std::size_t count_filled(const Fields& fields) {
  return fields.size() - static_cast<std::size_t>(std::count(fields.begin(), fields.end(), ""));
}

std::size_t count_wanted(const Fields& fields, const Fields& wanted) {
  return static_cast<std::size_t>(
      std::count_if(wanted.begin(), wanted.end(), [&](std::string_view name) {
        return std::any_of(fields.begin(), fields.end(), [&](std::string_view field) {
          return field.size() == name.size() && lower(field) == lower(name) && is_word(field);
        });
      }));
}

// A field, set against the fields below it.
struct Column {
  std::string_view top;
  Fields below;

  bool is_numeric(double share) const {
    const auto words = std::count_if(below.begin(), below.end(), is_word);
    const auto filled = static_cast<double>(count_filled(below));
    return filled > 0 && static_cast<double>(words) <= (1 - share) * filled;
  }
  bool recurs() const {
    return is_word(top) && std::find(below.begin(), below.end(), top) != below.end();
  }
  bool is_distinct() const {
    Fields sorted = below;
    std::sort(sorted.begin(), sorted.end());
    return std::adjacent_find(sorted.begin(), sorted.end()) == sorted.end();
  }
  bool stands_out() const {
    return number_in(top) > kOutlierRatio &&
           std::all_of(below.begin(), below.end(), [&](auto field) {
             return number_in(top) > kOutlierRatio * number_in(field);
           });
  }
};

// The first rows of a file.
struct Head {
  explicit Head(Rows& source) {
    std::map<std::size_t, std::size_t> times;
    while (rows.size() < kHeadRows && source.next()) {
      rows.push_back(source.fields());
      lines.push_back(source.line());
      last_lines.push_back(source.last_line());
      if (rows.back().size() > 1) ++times[rows.back().size()];
    }
    std::size_t most = 0;
    for (const auto& [fields, count] : times) {
      if (count >= most) width = fields;
      most = std::max(most, count);
    }
  }

  std::vector<Column> columns(const Fields& tops, std::size_t row) const {
    std::vector<Column> result;
    for (const std::string_view top : tops) result.push_back({top, {}});
    for (++row; row < rows.size(); ++row) {
      if (rows[row].size() != width) continue;
      for (std::size_t at = 0; at < result.size(); ++at) result[at].below.push_back(rows[row][at]);
    }
    return result;
  }

  [[noreturn]] void refuse(std::size_t row, const std::string& problem) const {
    throw Error("Line " + std::to_string(lines[row]) + " " + problem + kOtherFormats);
  }

  std::vector<Fields> rows;
  std::vector<std::size_t> lines;
  std::vector<std::size_t> last_lines;
  std::size_t width = 0;
};

// Whether the tops of the columns are their names. Nothing if there is no telling.
std::optional<bool> is_header(std::vector<Column> columns, const Fields& wanted) {
  const auto is_empty = [](const Column& c) { return c.top.empty() && count_filled(c.below) == 0; };
  columns.erase(std::remove_if(columns.begin(), columns.end(), is_empty), columns.end());
  const auto any = [&](auto test) { return std::any_of(columns.begin(), columns.end(), test); };
  const auto is_default_name = [](std::string_view name) {
    return name.substr(0, 1) == "V" && consists_of(name.substr(1), kDigits);
  };
  if (any([&](const Column& c) { return count_wanted({c.top}, wanted) > 0; })) return true;
  if (std::any_of(wanted.begin(), wanted.end(), is_default_name)) return false;
  const Column& first = columns.front();
  const Column& last = columns.back();
  if (last.below.empty()) return is_word(last.top);
  if (first.top.empty() && count_filled(first.below) == first.below.size()) return true;

  const bool recurs = any([](const Column& c) { return c.recurs(); });
  const bool has_number = any([](const Column& c) { return !is_word(c.top) && c.is_numeric(1); });
  const bool ends_in_values = last.is_numeric(kNumericShare);
  if (ends_in_values && is_word(last.top)) {
    // A row of data with a wrong value has only labels that other rows have too.
    const bool has_new =
        any([](const Column& c) { return !c.recurs() && !c.is_numeric(kNumericShare); });
    return recurs && !has_new ? std::nullopt : std::optional(true);
  }
  if (!ends_in_values && any([](const Column& c) { return is_word(c.top) && c.is_numeric(1); }))
    return recurs || has_number ? std::nullopt : std::optional(true);
  // The columns of a wide table may have numbers for names, as in "gene,2001,2002".
  const bool is_wide = columns.size() > 2 && columns[columns.size() - 2].is_numeric(1);
  if (is_word(first.top) && !recurs && (is_wide || last.stands_out())) return std::nullopt;
  return has_number || ends_in_values ? std::optional(false) : std::nullopt;
}

bool is_comment(const Fields& row) { return row[0].substr(0, 1) == "#"; }

// The row that is the header, or the first of the data.
std::size_t first_of_table(const Head& head, const Fields& wanted) {
  // The likeliest header has the formula's names, or else the fewest gaps. Row names need none.
  const auto merit = [&](const Fields& row) {
    return std::tuple(row.size() == head.width,
                      wanted.size() > 1 && count_wanted(row, wanted) == wanted.size(),
                      count_filled(row) + (row[0].empty() ? 1 : 0));
  };
  const auto begin = head.rows.begin();
  const auto best = std::max_element(begin, head.rows.end(), [&](const Fields& a, const Fields& b) {
    return merit(a) < merit(b);
  });
  const auto row = static_cast<std::size_t>(best - begin);
  const std::vector<Column> columns = head.columns(*best, row);
  const auto is_data = [&](const Fields& above) {
    if (above.size() != head.width || count_filled(above) < 2) return false;
    return Column{above[0], columns[0].below}.recurs() || consists_of(above.back(), "-.0123456789");
  };
  if (std::none_of(begin, best, is_data) && is_header(columns, wanted).value_or(false)) return row;
  const auto is_title = [](const Fields& top) { return count_filled(top) == 1 || is_comment(top); };
  return static_cast<std::size_t>(std::find_if_not(begin, best, is_title) - begin);
}

// write.table() gives row names no heading, and some programs end each row with a separator.
void complete_short_header(const Head& head, std::size_t row, Fields& names) {
  const std::vector<Column> columns = head.columns(Fields(head.width), row);
  if (count_filled(columns.back().below) == 0) {
    names.emplace_back();
  } else if (columns.front().is_distinct()) {
    names.emplace(names.begin());
  }
}

}  // namespace

bool meant_as_value(std::string_view field) {
  const std::string text = lower(field);
  if (is_among(text, {"", "true", "false", "na", "nan", "#n/a", "n/a", "null", "inf", "-inf"}))
    return true;
  if (text[0] == '#') return text.back() == '!' || text.back() == '?';
  std::string_view number = text;
  if (number.back() == '%') number.remove_suffix(1);
  const auto unsigned_part = [](std::string_view part) {
    return part.substr(part.find_first_of("+-") == 0 ? 1 : 0);
  };
  const std::size_t e = number.find('e');
  const std::string_view digits = unsigned_part(number.substr(0, e));
  return consists_of(digits, "0123456789.,' ") && digits.find_first_of(kDigits) < 2 &&
         (e == number.npos || consists_of(unsigned_part(number.substr(e + 1)), kDigits));
}

char detect_separator(Rows lines, char quote, bool ragged) {
  // Labels hold spaces more often than commas, and commas more often than the others. So the first
  // is taken that has this many tenths of the best agreement.
  constexpr std::string_view kCandidates = "\t;|, ";
  constexpr std::array<std::size_t, 5> kTenths{6, 6, 6, 5, 10};
  std::array<std::map<std::size_t, std::size_t>, 5> times;
  std::array<std::size_t, 5> agreement{};
  for (std::size_t read = 0; read < kHeadRows && lines.next(); ++read) {
    const std::string_view line = lines.fields()[0];
    std::array<std::size_t, 5> counts{};
    bool may_quote = true;
    for (std::size_t at = 0; at < line.size(); ++at) {
      if (line[at] == quote && may_quote) {
        const std::size_t end = line.find(quote, at + 1);
        may_quote = end != line.npos;
        if (may_quote) at = end;
      } else if (const std::size_t which = kCandidates.find(line[at]); which != line.npos) {
        if (line.substr(at, 2) != "  ") ++counts[which];
      }
    }
    for (std::size_t which = 0; which < counts.size(); ++which) {
      if (counts[which] > 0)
        agreement[which] = std::max(agreement[which], ++times[which][ragged ? 1 : counts[which]]);
    }
  }
  const std::size_t best = *std::max_element(agreement.begin(), agreement.end());
  for (std::size_t which = 0; best > 0 && which < agreement.size(); ++which)
    if (10 * agreement[which] >= kTenths[which] * best) return kCandidates[which];
  return ' ';
}

Top find_top(Rows rows, const TopHints& hints) {
  const Head head(rows);
  if (head.rows.empty()) throw Error("The file has no rows. Check the step that wrote it.");
  if (head.width < 2)
    throw Error("The file has one column. If it has more, name their separator in `sep`.");
  const std::size_t row = hints.may_have_title ? first_of_table(head, hints.wanted) : 0;
  Fields names = head.rows[row];
  if (names.size() + 1 == head.width && hints.header.value_or(is_word(names.back())))
    complete_short_header(head, row, names);
  if (names.size() != head.width) {
    head.refuse(row, wrong_width(names.size(), head.width) +
                         " Mend it, or set `header`, `skip`, `comment` or `sep`.");
  }
  const std::optional<bool> header =
      hints.header ? hints.header : is_header(head.columns(names, row), hints.wanted);
  if (!header) {
    head.refuse(row,
                "could name the columns or be data. Say which with `header = TRUE` or `header = "
                "FALSE`, or leave notes out with `skip` or `comment`.");
  }
  if (*header) return {{names.begin(), names.end()}, true, head.last_lines[row]};
  for (std::size_t above = 0; above < row; ++above) {
    if (!is_comment(head.rows[above]) || head.rows[above].size() == head.width)
      head.refuse(above, "could be a title or a row. Mend it, or leave it out with `skip`.");
  }
  Top top{{}, false, head.lines[row] - 1};
  while (top.names.size() < head.width)
    top.names.push_back("V" + std::to_string(top.names.size() + 1));
  return top;
}

MatrixMarket read_matrix_market(Rows rows) {
  std::vector<std::string> banner;
  if (rows.next())
    for (const std::string_view word : rows.fields()) banner.push_back(lower(word));
  banner.resize(5);
  MatrixMarket matrix{};
  matrix.dense = banner[2] == "array";
  matrix.has_values = is_among(banner[3], {"real", "double", "integer"});
  matrix.mirror =
      banner[4] == "skew-symmetric" ? -1 : is_among(banner[4], {"symmetric", "hermitian"});
  if (banner[0] != "%%matrixmarket" || banner[1] != "matrix" ||
      !(matrix.dense || banner[2] == "coordinate") ||
      !(matrix.has_values || (banner[3] == "pattern" && !matrix.dense)) ||
      (matrix.mirror == 0 && banner[4] != "general"))
    throw Error("Line 1 is not the Matrix Market banner of a real, integer or pattern matrix.");

  const auto next = [&] {
    while (rows.next())
      if (rows.fields()[0].substr(0, 1) != "%") return true;
    return false;
  };
  if (!next()) throw Error("The file has no size line. It may be cut short.");
  std::vector<double> size;
  for (const std::string_view field : rows.fields())
    size.push_back(consists_of(field, kDigits) && field.size() < 20 ? number_in(field) : -1);
  if (size.size() != (matrix.dense ? 2U : 3U) || *std::min_element(size.begin(), size.end()) < 0 ||
      (matrix.mirror != 0 && size[0] != size[1]))
    rows.refuse("is not the size line of the matrix that the banner declares.");
  matrix.dim = {size[0], size[1]};
  const double cells = size[0] * (matrix.mirror == 0 ? size[1] : (size[1] + matrix.mirror) / 2);
  matrix.entries = matrix.dense ? cells : size[2];
  matrix.size_line = rows.line();
  matrix.has_rows = next();
  return matrix;
}

}  // namespace boxclust
