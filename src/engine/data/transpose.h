// These functions transpose matrices of small integers. A layer uses them to make each mode's copy
// of its dense core.
#ifndef BOXCLUST_DATA_TRANSPOSE_H
#define BOXCLUST_DATA_TRANSPOSE_H

#include <algorithm>
#include <cstring>

#include "core/box.h"
#include "core/team.h"

namespace boxclust {

// Transposes a square whose columns are 64 bits long, by swapping ever smaller blocks of it.
template <class Value>
void transpose_square(const Value* from, std::size_t from_step, Value* to, std::size_t to_step) {
  constexpr std::size_t kSide = sizeof(std::uint64_t) / sizeof(Value);
  std::array<std::uint64_t, kSide> words;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kSide; ++i)
    std::memcpy(&words[i], from + i * from_step, sizeof(words[i]));
#pragma GCC unroll 3
  for (std::size_t stage = 1; kSide >> stage > 0; ++stage) {
    const std::size_t half = kSide >> stage;
    const std::size_t shift = std::size_t{64} >> stage;
    const std::uint64_t mask = ~std::uint64_t{0} / ((std::uint64_t{1} << shift) + 1);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kSide; ++i) {
      if ((i & half) != 0) continue;
      std::uint64_t& upper = words[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? i : i + half];
      std::uint64_t& lower = words[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? i + half : i];
      const std::uint64_t difference = (upper >> shift ^ lower) & mask;
      upper ^= difference << shift;
      lower ^= difference;
    }
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kSide; ++i)
    std::memcpy(to + i * to_step, &words[i], sizeof(words[i]));
}

// The rows [top, bottom) of a matrix. Squares at the edges overlap their neighbours.
template <class Value>
void transpose_strip(const Value* from, Value* to, std::size_t rows, std::size_t columns,
                     std::size_t top, std::size_t bottom) {
  constexpr std::size_t kSide = sizeof(std::uint64_t) / sizeof(Value);
  const bool squares = bottom - top >= kSide && columns >= kSide;
  for (std::size_t next = 0; squares && next < columns; next += kSide) {
    const std::size_t column = std::min(next, columns - kSide);
    for (std::size_t first = top; first < bottom; first += kSide) {
      const std::size_t row = std::min(first, bottom - kSide);
      transpose_square(from + column * rows + row, rows, to + row * columns + column, columns);
    }
  }
  for (std::size_t row = top; !squares && row < bottom; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      to[row * columns + column] = from[column * rows + row];
  }
}

// Each matrix of `rows` by `columns`, stored by column, becomes one stored by row.
template <class Value>
void transpose_matrices(const Value* from, Value* to, std::size_t rows, std::size_t columns,
                        std::size_t cells, Team& team) {
  // Rows taken at once. More make longer reads, and fewer keep the rows being written in the cache.
  constexpr std::size_t kSide = 64;
  const std::size_t strips = round_up(rows, kSide) / kSide;
  const std::size_t per_job = kCellsPerJob / (std::min(rows, kSide) * columns) + 1;
  team.for_ranges(cells / (rows * columns) * strips, per_job,
                  [&](std::size_t first, std::size_t last, std::size_t) {
                    for (std::size_t strip = first; strip < last; ++strip) {
                      const std::size_t base = strip / strips * rows * columns;
                      const std::size_t top = strip % strips * kSide;
                      transpose_strip(from + base, to + base, rows, columns, top,
                                      std::min(rows, top + kSide));
                    }
                  });
}

}  // namespace boxclust

#endif
