#include "data/table.h"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <optional>

namespace boxclust {
namespace {

// A double holds any whole number of 15 digits and an integer any of 9, and a double prints in at
// most 24 characters. Longer fields stay text, so that distinct identifiers stay distinct.
constexpr std::size_t kExactDigits = 15;
constexpr std::size_t kIntegerDigits = 9;
constexpr std::size_t kLongestNumber = 24;

// A thread reads about so many bytes at a time. More wait less for each other, and fewer stay in
// the cache until their labels are numbered.
constexpr std::size_t kPieceBytes = std::size_t{1} << 17U;
// The first rows mostly show which columns are text. If they do not, the table is read again.
constexpr std::size_t kTellingRows = 64;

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

// Some whole lines of the text, and what was found in them.
struct alignas(64) Piece {
  std::string_view text;
  // The keys of labels with escaped quotes point into this.
  std::optional<Rows> rows;
  bool failed = false;
  std::vector<ColumnType> types;
  std::vector<std::uint8_t> has_gap;
  // Row by row: the labels, the integers, the fields to copy, and the lines.
  std::vector<Dictionary::Key> keys;
  std::vector<int> integers;
  std::string numbers;
  std::size_t number_bytes = 0;
  std::vector<std::size_t> lines;  // from the piece's first
  std::size_t line_count = 0;
};

class TableReader {
 public:
  TableReader(const Dialect& dialect, const std::vector<ColumnType>& guess, const std::string& copy,
              Team& team)
      : dialect_(dialect),
        guess_(guess),
        team_(team),
        copy_(copy, std::ios::binary),
        has_gap_(guess.size()),
        pieces_(2 * team.size()) {
    table_.columns.resize(guess.size());
    for (std::size_t column = 0; column < guess.size(); ++column) {
      if (guess[column] == ColumnType::kText) text_columns_.push_back(column);
      if (guess[column] == ColumnType::kInteger) integer_columns_.push_back(column);
    }
  }

  // Stops early if a column that was taken for integers has other fields.
  CheckedTable read(std::string_view text) {
    const auto holds = [&](std::size_t column) {
      return table_.columns[column].type <= ColumnType::kInteger;
    };
    while (!text.empty() && std::all_of(integer_columns_.begin(), integer_columns_.end(), holds))
      text.remove_prefix(read_round(text));
    if (!copy_.flush())
      throw Error("The table could not be copied to the temporary folder. Free some space there.");
    return std::move(table_);
  }

 private:
  // Reads a piece for each job, and tells how many bytes that was. Only the first piece is sure to
  // begin with a row, and knows its line. One that fails is therefore the first of the next round.
  std::size_t read_round(std::string_view text) {
    std::size_t count = 0;
    for (std::size_t at = 0; count < pieces_.size() && at < text.size(); ++count) {
      const std::size_t end = std::min(text.find('\n', at + piece_bytes_), text.size() - 1) + 1;
      pieces_[count].text = text.substr(at, end - at);
      at = end;
    }
    const bool is_last = pieces_[0].text.size() == text.size();
    if (line_ == 1 || line_ <= dialect_.skip) count = 1;
    team_.for_each(count, [&](std::size_t k, std::size_t) {
      try {
        check(pieces_[k]);
      } catch (const Error&) {
        pieces_[k].failed = true;
        if (k == 0 && (is_last || !pieces_[k].rows->ran_out())) throw;
      }
    });
    // A quote that was still open may close further on.
    piece_bytes_ = pieces_[0].failed ? 4 * piece_bytes_ : kPieceBytes;
    std::size_t sound = 0;
    std::size_t bytes = 0;
    for (; sound < count && !pieces_[sound].failed; ++sound) bytes += pieces_[sound].text.size();
    const std::size_t jobs = std::min(text_columns_.size(), 2 * team_.size());
    team_.for_each(sound > 0 ? jobs + 1 : 0, [&](std::size_t job, std::size_t) {
      for (std::size_t k = 0; job == jobs && k < sound; ++k) take_rows(pieces_[k]);
      for (std::size_t which = job; job < jobs && which < text_columns_.size(); which += jobs) {
        for (std::size_t k = 0; k < sound; ++k) take_labels(pieces_[k], which);
      }
    });
    return bytes;
  }

  void check(Piece& piece) const {
    const std::size_t width = guess_.size();
    Rows& rows = piece.rows.emplace(
        piece.text, dialect_, [this] { team_.check(); }, line_);
    piece.failed = false;
    piece.types.assign(width, ColumnType::kEmpty);
    piece.has_gap.assign(width, 0);
    piece.keys.clear();
    piece.integers.clear();
    piece.lines.clear();
    // A field takes no more room than it had, or than "NA" and a tab.
    piece.numbers.resize(std::max(piece.numbers.size(), 3 * piece.text.size() + 3));
    char* out = piece.numbers.data();
    while (rows.next()) {
      check_row(rows, width);
      const char* row = out;
      for (std::size_t column = 0; column < width; ++column) {
        const std::string_view field = rows.fields()[column];
        ColumnType& type = piece.types[column];
        if (type != ColumnType::kText) type = std::max(type, type_of(field));
        if (field.empty()) piece.has_gap[column] = 1;
        if (guess_[column] == ColumnType::kText) {
          piece.keys.emplace_back(field);
        } else if (guess_[column] == ColumnType::kInteger) {
          std::from_chars(field.data(), field.data() + field.size(), piece.integers.emplace_back());
        } else {
          out = field.empty() ? std::copy_n("NA", 2, out)
                              : std::copy(field.begin(), field.end(), out);
          *out++ = '\t';
        }
      }
      if (out != row) out[-1] = '\n';
      piece.lines.push_back(rows.line() - line_);
    }
    piece.number_bytes = static_cast<std::size_t>(out - piece.numbers.data());
    piece.line_count = rows.last_line() + 1 - line_;
  }

  static void check_row(const Rows& rows, std::size_t width) {
    if (rows.fields().size() != width) {
      rows.refuse(wrong_width(rows.fields().size(), width) +
                  " Mend it, or check `sep`. Notes can be left out with `skip` or `comment`, and "
                  "rows of any length are read with `format = \"baskets\"`.");
    }
    if (rows.hides_rows()) {
      rows.refuse(
          "opens a quote that takes in whole rows below it. Mend it, or use `quote = \"\"` if "
          "quotes are part of the labels.");
    }
  }

  void take_rows(const Piece& piece) {
    copy_.write(piece.numbers.data(), static_cast<std::streamsize>(piece.number_bytes));
    for (std::size_t column = 0; column < has_gap_.size(); ++column) {
      ColumnType& type = table_.columns[column].type;
      type = std::max(type, piece.types[column]);
      has_gap_[column] |= piece.has_gap[column];
      if (has_gap_[column] != 0 && type == ColumnType::kInteger) type = ColumnType::kNumber;
    }
    for (std::size_t which = 0, step = integer_columns_.size(); which < step; ++which) {
      std::vector<int>& codes = table_.columns[integer_columns_[which]].codes;
      for (std::size_t at = which; at < piece.integers.size(); at += step)
        codes.push_back(piece.integers[at]);
    }
    for (const std::size_t offset : piece.lines) {
      ++table_.rows;
      if (std::exchange(next_line_, line_ + offset + 1) == line_ + offset) continue;
      table_.run_rows.push_back(static_cast<double>(table_.rows));
      table_.run_lines.push_back(static_cast<double>(line_ + offset));
    }
    line_ += piece.line_count;
  }

  void take_labels(const Piece& piece, std::size_t which) {
    // A label's slot is fetched this many rows early. Fewer wait for memory.
    constexpr std::size_t kAhead = 8;
    CheckedColumn& column = table_.columns[text_columns_[which]];
    const std::size_t step = text_columns_.size();
    for (std::size_t at = which; at < piece.keys.size(); at += step) {
      if (at + kAhead * step < piece.keys.size())
        column.labels.prefetch(piece.keys[at + kAhead * step]);
      column.codes.push_back(column.labels.number(piece.keys[at]));
    }
  }

  const Dialect& dialect_;
  const std::vector<ColumnType>& guess_;
  Team& team_;
  std::ofstream copy_;
  std::vector<std::size_t> text_columns_;
  std::vector<std::size_t> integer_columns_;
  std::vector<std::uint8_t> has_gap_;
  std::vector<Piece> pieces_;
  std::size_t piece_bytes_ = kPieceBytes;
  // The line that the next round begins with, and the one after the last row.
  std::size_t line_ = 1;
  std::size_t next_line_ = 0;
  CheckedTable table_;
};

}  // namespace

CheckedTable check_table(std::string_view text, const Dialect& dialect, std::size_t width,
                         bool numbers_as_text, const std::string& copy, Team& team) {
  const ColumnType least_text = numbers_as_text ? ColumnType::kNumber : ColumnType::kText;
  const auto settled = [&](ColumnType type) {
    return type >= least_text ? ColumnType::kText : type;
  };
  std::vector<ColumnType> guess(width, ColumnType::kEmpty);
  Rows first(text, dialect, [&] { team.check(); });
  for (std::size_t row = 0; row < kTellingRows && first.next() && first.fields().size() == width;
       ++row) {
    for (std::size_t column = 0; column < width; ++column)
      guess[column] = settled(std::max(guess[column], type_of(first.fields()[column])));
  }
  for (;;) {
    CheckedTable table = TableReader(dialect, guess, copy, team).read(text);
    bool held = true;
    for (std::size_t column = 0; column < width; ++column) {
      const ColumnType type = table.columns[column].type = settled(table.columns[column].type);
      const bool copied = guess[column] != ColumnType::kInteger && type != ColumnType::kText;
      held &= copied || type == guess[column];
    }
    if (held) return table;
    // The next reading copies all that is not text, so it goes to the end and learns every type.
    for (std::size_t column = 0; column < width; ++column)
      guess[column] = std::max({guess[column], table.columns[column].type, ColumnType::kNumber});
  }
}

}  // namespace boxclust
