#include "data/text_format.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <unordered_map>

namespace boxclust {
namespace {

using Pieces = std::vector<std::string_view>;

class Splitter {
 public:
  explicit Splitter(std::string_view separators) {
    for (const char c : separators) separates_[static_cast<unsigned char>(c)] = true;
  }

  void split(std::string_view text, Pieces& pieces) const {
    pieces.clear();
    for (std::size_t from = 0, to = 0; from < text.size(); from = ++to) {
      while (to < text.size() && !separates_[static_cast<unsigned char>(text[to])]) ++to;
      if (to > from) pieces.push_back(text.substr(from, to - from));
    }
  }

 private:
  std::array<bool, 256> separates_{};
};

// Steps through the lines that have a field.
class Lines {
 public:
  Lines(std::string_view text, const TextFormat& format, const Team& team)
      : text_(text),
        team_(team),
        field_splitter_(format.field_separators),
        element_splitter_(format.element_separators) {
    if (text_.substr(0, 3) == "\xEF\xBB\xBF") text_.remove_prefix(3);
  }

  bool next() {
    while (!text_.empty()) {
      team_.check();
      ++number_;
      std::size_t end = 0;
      while (end < text_.size() && text_[end] != '\n' && text_[end] != '\r' && text_[end] != '\0')
        ++end;
      if (end < text_.size() && text_[end] == '\0')
        refuse("has a zero byte. Save the file as UTF-8 text.");
      field_splitter_.split(text_.substr(0, end), fields_);
      text_.remove_prefix(std::min(text_.size(), end + (text_.substr(end, 2) == "\r\n" ? 2 : 1)));
      if (!fields_.empty()) return true;
    }
    return false;
  }

  const Pieces& fields() const { return fields_; }
  const Pieces& elements(std::size_t field) {
    element_splitter_.split(fields_[field], elements_);
    if (elements_.empty())
      refuse("has no element in field " + std::to_string(field + 1) + ". Check `element_sep`.");
    return elements_;
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error("Line " + std::to_string(number_) + " " + problem);
  }
  [[noreturn]] void refuse_count(const std::string& wanted) const {
    refuse("has " + std::to_string(fields_.size()) + " field(s), and needs " + wanted +
           ". Check the line and `sep`.");
  }

 private:
  std::string_view text_;
  const Team& team_;
  Splitter field_splitter_;
  Splitter element_splitter_;
  std::size_t number_ = 0;
  Pieces fields_;
  Pieces elements_;
};

class Numbering {
 public:
  explicit Numbering(std::size_t modes) : labels_(modes), numbers_(modes) {}

  void read_box(Lines& lines, Box& box) {
    box.resize(labels_.size());
    for (std::size_t mode = 0; mode < box.size(); ++mode) {
      box[mode].clear();
      for (const std::string_view label : lines.elements(mode)) {
        const auto [entry, fresh] =
            numbers_[mode].try_emplace(label, static_cast<Index>(labels_[mode].size()));
        if (fresh) labels_[mode].push_back(label);
        box[mode].push_back(entry->second);
      }
    }
  }

  Labels take() { return std::move(labels_); }

 private:
  Labels labels_;
  std::vector<std::unordered_map<std::string_view, Index>> numbers_;
};

// R keeps the C locale for numbers, so strtod() expects a point.
double read_value(const Lines& lines) {
  std::string field(lines.fields().back());
  std::replace(field.begin(), field.end(), ',', '.');
  char* end = nullptr;
  const double value = std::strtod(field.c_str(), &end);
  if (end == field.c_str() + field.size() && value >= 0 && value <= 1) return value;
  lines.refuse(
      "does not end in a number from 0 to 1. If the file has no values, use `boolean = TRUE`; if "
      "it has a header, `format = \"table\"`.");
}

}  // namespace

ParsedCells parse_cells(std::string_view text, const TextFormat& format, bool boolean,
                        const TextLimits& limits, const Team& team) {
  // A first pass checks every line, so that a file past a limit is refused before it takes memory.
  const std::size_t extra = boolean ? 0 : 1;
  std::size_t modes = 0;
  double cells = 0;
  for (Lines lines(text, format, team); lines.next();) {
    if (modes == 0) modes = lines.fields().size() - extra;
    if (modes < 2 || modes > kMaxModes)
      lines.refuse_count("from 2 to 32 for the modes" +
                         std::string(boolean ? "" : ", then a value unless `boolean = TRUE`"));
    if (lines.fields().size() != modes + extra)
      lines.refuse_count(std::to_string(modes + extra) + " like the first");
    double product = 1;
    for (std::size_t mode = 0; mode < modes; ++mode)
      product *= static_cast<double>(lines.elements(mode).size());
    cells += product;
    if (product > limits.line_cells)
      lines.refuse(
          "stands for more cells than the limit for one line. See `?\"boxclust-limits\"`.");
    if (cells > limits.cells)
      lines.refuse("takes the file past the limit on listed cells. See `?\"boxclust-limits\"`.");
  }
  if (modes == 0) throw Error("The file has no rows, so there is nothing to summarize.");

  ParsedCells parsed;
  parsed.index.resize(modes);
  parsed.values.reserve(static_cast<std::size_t>(cells));
  for (Elements& column : parsed.index) column.reserve(static_cast<std::size_t>(cells));
  Numbering numbering(modes);
  Box box;
  std::vector<Index> sizes(modes);
  Cell at{};
  for (Lines lines(text, format, team); lines.next();) {
    const double value = boolean ? 1 : read_value(lines);
    numbering.read_box(lines, box);
    for (std::size_t mode = 0; mode < modes; ++mode)
      sizes[mode] = static_cast<Index>(box[mode].size());
    do {
      team.check();
      for (std::size_t mode = 0; mode < modes; ++mode)
        parsed.index[mode].push_back(box[mode][at[mode]]);
      parsed.values.push_back(value);
    } while (next_tuple(at, sizes, kNoMode));
  }
  parsed.labels = numbering.take();
  return parsed;
}

ParsedBoxes parse_boxes(std::string_view text, const TextFormat& format, std::size_t modes,
                        const Team& team) {
  ParsedBoxes parsed;
  Numbering numbering(modes);
  for (Lines lines(text, format, team); lines.next();) {
    if (lines.fields().size() < modes)
      lines.refuse_count(std::to_string(modes) + ", one for each of `modes`");
    numbering.read_box(lines, parsed.boxes.emplace_back());
  }
  parsed.labels = numbering.take();
  return parsed;
}

}  // namespace boxclust
