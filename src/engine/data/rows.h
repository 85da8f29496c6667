// This checks delimited text against one strict grammar, and knows the line of every row, so that a
// message can point to it.
#ifndef BOXCLUST_DATA_ROWS_H
#define BOXCLUST_DATA_ROWS_H

#include <deque>
#include <string>
#include <string_view>

#include "core/box.h"
#include "core/team.h"

namespace boxclust {

struct Dialect {
  char separator;        // A space stands for any run of spaces and tabs.
  char quote;            // Zero if there is none.
  std::string comments;  // A line that starts with one of these is left out.
  std::size_t skip;      // So are this many lines at the top.
};

// Steps through the rows that have something in them.
class Rows {
 public:
  // `text` begins with this line of the file.
  Rows(std::string_view text, Dialect dialect, Poll poll, std::size_t line = 1);

  bool next();
  // Without their quotes or the spaces around them. They last as long as this object.
  const std::vector<std::string_view>& fields() const { return fields_; }
  std::size_t line() const { return first_line_; }
  std::size_t last_line() const { return line_ - 1; }
  // Whether a quote was still open where the text ended.
  bool ran_out() const { return ran_out_; }
  // Whether the row spans lines that would each be a whole row if its quotes meant nothing.
  bool hides_rows() const;
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  bool ends_field(std::size_t at) const {
    return at == text_.size() || ends_field_[static_cast<unsigned char>(text_[at])];
  }
  bool ends_line(std::size_t at) const {
    return at == text_.size() || text_[at] == '\n' || text_[at] == '\r';
  }
  std::size_t after_spaces(std::size_t at) const;
  void finish_line();
  bool read_plain_row();
  std::string_view read_bare();
  bool read_quoted(char escape);

  std::string_view text_;
  Dialect dialect_;
  Poll poll_;
  std::array<bool, 256> ends_field_{};
  std::size_t at_ = 0;
  std::size_t line_;
  std::size_t first_line_ = 0;
  bool ran_out_ = false;
  std::string_view row_;
  std::vector<std::string_view> fields_;
  std::deque<std::string> unescaped_;
};

// What to say of a line that has `count` fields.
std::string wrong_width(std::size_t count, std::size_t width);

}  // namespace boxclust

#endif
