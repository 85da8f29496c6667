#include "data/rows.h"

#include <algorithm>
#include <utility>

namespace boxclust {
namespace {

// Fewer lines between polls notice an interrupt sooner, and slow the reading.
constexpr std::size_t kLinesPerPoll = 4096;

}  // namespace

Rows::Rows(std::string_view text, Dialect dialect, Poll poll, std::size_t line)
    : text_(text), dialect_(std::move(dialect)), poll_(std::move(poll)), line_(line) {
  if (line == 1 && text_.substr(0, 3) == "\xEF\xBB\xBF") at_ = 3;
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
    if (more && read_plain_row()) more = false;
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

// Most rows have no quote and no space beside a separator, and one tight loop reads those.
bool Rows::read_plain_row() {
  if (dialect_.separator == ' ') return false;
  const char* const end = text_.data() + text_.size();
  for (const char* next = text_.data() + at_; next != end; ++next) {
    const char* const first = next;
    if (*first == ' ' || *first == dialect_.quote) break;
    while (next != end && !ends_field_[static_cast<unsigned char>(*next)]) ++next;
    if (next == end || (next != first && next[-1] == ' ')) break;
    fields_.emplace_back(first, static_cast<std::size_t>(next - first));
    if (*next != '\n' && *next != '\r') continue;
    at_ = static_cast<std::size_t>(next - text_.data());
    return true;
  }
  fields_.clear();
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
  ran_out_ |= to == text_.size();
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

}  // namespace boxclust
