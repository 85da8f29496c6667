#include "stream/monitor.h"

#include <algorithm>

namespace boxclust {
namespace {

// The members of each mode must be sorted.
double mass_of(const Stream& stream, const DenseBox& box) {
  const CellTable& cells = stream.dense().cells();
  Weight mass = 0;
  for (Index entry = 0; entry < cells.end(); ++entry) {
    bool inside = cells.balance(entry).value > 0;
    for (std::size_t mode = 0; mode < cells.modes() && inside; ++mode) {
      const auto& side = box.members[mode];
      inside = std::binary_search(side.begin(), side.end(), stream.label(cells.cell(entry)[mode]));
    }
    if (inside) mass += cells.balance(entry).value;
  }
  return to_double(mass);
}

}  // namespace

Monitor::Monitor(const Stream::Settings& settings, Options chosen) : options_(std::move(chosen)) {
  if (options_.history) {
    history_ = std::make_unique<History>(settings);
  } else {
    stream_ = std::make_unique<Stream>(settings);
  }
}

double Monitor::events() const {
  return (history_ ? history_->events() : stream_->events()) / static_cast<double>(directions());
}

std::size_t Monitor::cells() const {
  return (history_ ? history_->cells() : stream_->dense().cells().size()) / directions();
}

void Monitor::push_directed(const Batch& batch, const Poll& poll,
                            const std::function<void(std::size_t)>& after) {
  if (history_) {
    history_->push(batch, poll, after);
  } else {
    stream_->push(batch, poll, after);
  }
}

void Monitor::push(const Batch& batch, const Poll& poll,
                   const std::function<void(std::size_t)>& after) {
  if (options_.undirected.empty()) return push_directed(batch, poll, after);
  const Index from = options_.undirected[0];
  const Index to = options_.undirected[1];
  // Both modes get the labels of `from`, followed by those of `to`.
  Batch both{2 * batch.size, batch.labels, {}};
  auto& vertices = both.labels[from];
  const auto shift = static_cast<int>(vertices.size());
  vertices.insert(vertices.end(), batch.labels[to].begin(), batch.labels[to].end());
  both.labels[to] = vertices;

  std::vector<std::vector<int>> codes(batch.codes.size(), std::vector<int>(both.size));
  std::vector<double> weights(both.size);
  std::vector<double> times(both.size);
  std::vector<int> rows(both.size);
  for (std::size_t i = 0; i < both.size; ++i) {
    poll();
    const std::size_t row = i / 2;
    rows[i] = batch.rows != nullptr ? batch.rows[row] : static_cast<int>(row + 1);
    if (batch.weights[row] < 0) {
      throw Error(
          "Row " + std::to_string(rows[i]) +
          " of `events` has a negative weight. An undirected stream takes only increments.");
    }
    for (std::size_t mode = 0; mode < codes.size(); ++mode) codes[mode][i] = batch.codes[mode][row];
    codes[to][i] += shift;
    const std::string_view first = vertices[static_cast<std::size_t>(codes[from][i] - 1)];
    const std::string_view second = vertices[static_cast<std::size_t>(codes[to][i] - 1)];
    // The lower label leads, so that it plays no part which way an event was written.
    if ((first < second) == (i % 2 == 1)) std::swap(codes[from][i], codes[to][i]);
    // A loop counts for nothing, as in an undirected tensor.
    weights[i] = batch.weights[row] * (first == second ? 0 : 0.5);
    if (batch.times != nullptr) times[i] = batch.times[row];
  }
  for (const std::vector<int>& column : codes) both.codes.push_back(column.data());
  both.weights = weights.data();
  both.times = batch.times != nullptr ? times.data() : nullptr;
  both.rows = rows.data();
  // An interrupt must not part the two halves of an event.
  bool halfway = false;
  push_directed(
      both,
      [&] {
        if (!halfway) poll();
      },
      [&](std::size_t i) {
        halfway = i % 2 == 0;
        if (!halfway) after(i / 2);
      });
}

Finding Monitor::box(const Poll& poll) const {
  Finding found{history_ ? history_->box(poll) : stream_->box()};
  if (!options_.undirected.empty()) {
    auto& vertices = found.members[options_.undirected[0]];
    auto& others = found.members[options_.undirected[1]];
    vertices.insert(vertices.end(), others.begin(), others.end());
    for (auto& side : found.members) std::sort(side.begin(), side.end());
    vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
    others = vertices;
    found.mass = history_ ? history_->mass(found) : mass_of(*stream_, found);
  }
  if (history_) found.expected = history_->expected(found);
  return found;
}

}  // namespace boxclust
