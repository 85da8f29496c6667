#include "data/rows.h"

#include <algorithm>
#include <utility>

namespace boxclust {
namespace {

// A double holds any whole number of 15 digits and an integer any of 9, and a double prints in at
// most 24 characters. Longer fields stay text, so that distinct identifiers stay distinct.
constexpr std::size_t kExactDigits = 15;
constexpr std::size_t kIntegerDigits = 9;
constexpr std::size_t kLongestNumber = 24;

// Fewer lines between polls notice an interrupt sooner, and slow the reading.
constexpr std::size_t kLinesPerPoll = 4096;

ColumnType type_of(std::string_view field) {
  if (field.empty()) return ColumnType::kEmpty;
  if (field == "NA") return ColumnType::kNumber;
  std::size_t at = field[0] == '-' ? 1 : 0;
  const auto digits = [&] {
    const std::size_t from = at;
    while (at < field.size() && field[at] >= '0' && field[at] <= '9') ++at;
    return at - from;
  };
  const auto takes = [&](char one, char other) {
    const bool found = at < field.size() && (field[at] == one || field[at] == other);
    if (found) ++at;
    return found;
  };
  const std::size_t whole = digits();
  if (whole == 0 || whole > kExactDigits || field.size() > kLongestNumber) return ColumnType::kText;
  if (whole > 1 && field[at - whole] == '0') return ColumnType::kText;
  if (at == field.size() && whole <= kIntegerDigits && field != "-0") return ColumnType::kInteger;
  if (takes('.', '.') && digits() == 0) return ColumnType::kText;
  if (takes('e', 'E')) {
    takes('+', '-');
    const std::size_t exponent = digits();
    if (exponent == 0 || exponent > 2) return ColumnType::kText;
  }
  return at == field.size() ? ColumnType::kNumber : ColumnType::kText;
}

// Writes at most twice the field and two quotes, and gives the end of what it wrote.
char* write_field(std::string_view field, char* out) {
  bool is_plain = field.empty() || field[0] != ' ';
  char* end = out;
  for (const char c : field) {
    is_plain &= c != '"' && static_cast<unsigned char>(c) >= ' ';
    *end++ = c;
  }
  if (is_plain) return end;
  *out++ = '"';
  for (const char c : field) out = std::fill_n(out, c == '"' ? 2 : 1, c);
  *out++ = '"';
  return out;
}

}  // namespace

Rows::Rows(std::string_view text, Dialect dialect, Poll poll)
    : text_(text), dialect_(std::move(dialect)), poll_(std::move(poll)) {
  if (text_.substr(0, 3) == "\xEF\xBB\xBF") at_ = 3;
  for (const char c : {'\n', '\r', dialect_.separator, dialect_.separator == ' ' ? '\t' : '\n'})
    ends_field_[static_cast<unsigned char>(c)] = true;
}

bool Rows::next() {
  while (at_ < text_.size()) {
    if (line_ % kLinesPerPoll == 0) poll_();
    first_line_ = line_;
    fields_.clear();
    const std::size_t start = at_ = after_spaces(at_);
    bool more = line_ > dialect_.skip && !ends_line(at_) &&
                (dialect_.comments.empty() || dialect_.comments.find(text_[at_]) == text_.npos);
    while (more) {
      if (dialect_.quote == 0 || at_ == text_.size() || text_[at_] != dialect_.quote) {
        fields_.push_back(read_bare());
      } else if (!read_quoted(dialect_.quote) && !read_quoted('\\')) {
        // write.csv() doubles a quote within a field, and write.table() puts a backslash before it.
        refuse(
            "opens a quote that does not close at the end of a field. Mend it, leave a title out "
            "with `skip`, or use `quote = \"\"` if quotes are part of the labels.");
      }
      more = !ends_line(at_);
      if (more) at_ = after_spaces(at_ + 1);
      if (dialect_.separator == ' ') more = !ends_line(at_);
    }
    row_ = text_.substr(start, at_ - start);
    finish_line();
    for (const std::string_view field : fields_)
      if (!field.empty()) return true;
  }
  return false;
}

std::size_t Rows::after_spaces(std::size_t at) const {
  const char blank = dialect_.separator == ' ' ? '\t' : ' ';
  while (at < text_.size() && (text_[at] == ' ' || text_[at] == blank)) ++at;
  return at;
}

// A line ends in LF, CR, CR LF or, from Python on Windows, CR CR LF.
void Rows::finish_line() {
  while (!ends_line(at_)) ++at_;
  if (at_ < text_.size() && text_[at_] == '\r') {
    if (text_.substr(at_, 3) == "\r\r\n") ++at_;
    if (text_.substr(at_, 2) == "\r\n") ++at_;
  }
  at_ = std::min(at_ + 1, text_.size());
  ++line_;
}

std::string_view Rows::read_bare() {
  const std::size_t from = at_;
  std::size_t to = from;
  while (!ends_field(to)) ++to;
  at_ = to;
  while (to > from && text_[to - 1] == ' ') --to;
  return {text_.data() + from, to - from};
}

bool Rows::read_quoted(char escape) {
  const auto escapes = [&](std::size_t at) {
    return text_[at] == escape && at + 1 < text_.size() && text_[at + 1] == dialect_.quote;
  };
  const std::size_t from = at_ + 1;
  std::size_t to = from;
  std::size_t breaks = 0;
  bool escaped = false;
  for (; to < text_.size(); ++to) {
    if (escapes(to)) {
      escaped = true;
      ++to;
    } else if (text_[to] == dialect_.quote) {
      break;
    } else if (ends_line(to) && (text_[to] == '\n' || !ends_line(to + 1))) {
      ++breaks;
    }
  }
  if (to == text_.size()) return false;
  const std::size_t end = dialect_.separator == ' ' ? to + 1 : after_spaces(to + 1);
  if (!ends_field(end)) return false;
  fields_.push_back(text_.substr(from, to - from));
  if (escaped) {
    std::string& field = unescaped_.emplace_back();
    for (std::size_t at = from; at < to; ++at) field += text_[escapes(at) ? ++at : at];
    fields_.back() = field;
  }
  at_ = end;
  line_ += breaks;
  return true;
}

bool Rows::hides_rows() const {
  const std::size_t lines = line_ - first_line_;
  if (lines == 1) return false;
  const auto separators = std::count(row_.begin(), row_.end(), dialect_.separator);
  return static_cast<std::size_t>(separators) == lines * (fields_.size() - 1);
}

void Rows::refuse(const std::string& problem) const {
  throw Error("Line " + std::to_string(first_line_) + " " + problem);
}

std::string wrong_width(std::size_t count, std::size_t width) {
  return "has " + std::to_string(count) + (count == 1 ? " field" : " fields") +
         ", and the table has " + std::to_string(width) + ".";
}

CheckedTable check_table(Rows& rows, std::size_t width, std::ostream& copy) {
  CheckedTable table{std::vector<ColumnType>(width, ColumnType::kEmpty), 0, {}, {}};
  std::vector<bool> has_gap(width, false);
  std::vector<char> buffer(std::size_t{1} << 18U);
  std::size_t held = 0;
  std::size_t next_line = 0;
  while (rows.next()) {
    const std::size_t count = rows.fields().size();
    if (count != width) {
      rows.refuse(wrong_width(count, width) +
                  " Mend it, or check `sep`. Notes can be left out with `skip` or `comment`, and "
                  "rows of any length are read with `format = \"baskets\"`.");
    }
    if (rows.hides_rows()) {
      rows.refuse(
          "opens a quote that takes in whole rows below it. Mend it, or use `quote = \"\"` if "
          "quotes are part of the labels.");
    }
    for (std::size_t column = 0; column < width; ++column) {
      const std::string_view field = rows.fields()[column];
      ColumnType& type = table.types[column];
      if (type != ColumnType::kText) type = std::max(type, type_of(field));
      if (field.empty()) has_gap[column] = true;
      const std::size_t room = 2 * field.size() + 3;
      if (held + room > buffer.size()) {
        copy.write(buffer.data(), static_cast<std::streamsize>(std::exchange(held, 0)));
        buffer.resize(std::max(buffer.size(), room));
      }
      held = static_cast<std::size_t>(write_field(field, buffer.data() + held) - buffer.data());
      buffer[held++] = column + 1 < width ? '\t' : '\n';
    }
    if (rows.line() != next_line) {
      table.run_rows.push_back(static_cast<double>(table.rows + 1));
      table.run_lines.push_back(static_cast<double>(rows.line()));
    }
    next_line = rows.line() + 1;
    ++table.rows;
  }
  if (!copy.write(buffer.data(), static_cast<std::streamsize>(held)).flush())
    throw Error("The table could not be copied to the temporary folder. Free some space there.");
  for (std::size_t column = 0; column < width; ++column) {
    if (has_gap[column] && table.types[column] == ColumnType::kInteger)
      table.types[column] = ColumnType::kNumber;
  }
  return table;
}

}  // namespace boxclust
