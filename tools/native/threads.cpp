// Runs every threaded part of the engine on four plain threads, for ThreadSanitizer, which cannot
// see into R or TBB. Fails if a result differs from that of one thread.
#include <cstdio>
#include <thread>

#include "boolean/getf.h"
#include "core/hash.h"
#include "data/merge.h"
#include "data/symmetry.h"
#include "data/table.h"
#include "methods/boxclust.h"
#include "present/predict.h"
#include "search/climb/climber.h"
#include "search/select/selector.h"

using namespace boxclust;

namespace {

// Noise of the given density, with a block in the corner and a few unobserved cells.
struct Example {
  Example(const std::vector<Index>& dim, double density, bool dense, bool boolean, bool gaps,
          Undirected undirected = {})
      : index(dense ? 0 : dim.size()) {
    Cell cell{};
    std::uint64_t state = 0;
    const auto uniform = [&] { return static_cast<double>(mix(++state) >> 11U) * 0x1p-53; };
    do {
      const bool block = cell[0] < 12 && cell[1] < 12;
      double value = block || uniform() < density ? (boolean || block ? 1 : uniform()) : 0;
      if (gaps && uniform() < density / 10) value = kUnobserved;
      if (!dense &&
          (value == 0 || (undirected && cell[undirected.first] >= cell[undirected.second])))
        continue;
      values.push_back(value);
      flags.push_back(std::isnan(value) ? kUnobservedFlag : static_cast<std::uint8_t>(value));
      for (std::size_t mode = 0; mode < index.size(); ++mode)
        index[mode].push_back(static_cast<int>(cell[mode] + 1));
    } while (next_tuple(cell, dim, kNoMode));
    tensor.dim = dim;
    tensor.stored = values.size();
    tensor.values = values.data();
    tensor.flags = boolean ? flags.data() : nullptr;
    tensor.absent_is_zero = !dense;
    tensor.undirected = undirected;
    for (const std::vector<int>& column : index) tensor.index.push_back(column.data());
  }

  std::vector<double> values;
  std::vector<std::uint8_t> flags;
  std::vector<std::vector<int>> index;
  Tensor tensor;
};

std::vector<double> fit_all(const Tensor& tensor, Baseline::Kind baseline, const Context& context) {
  Team& team = context.team;
  const Shifted shifted(tensor, baseline, 0, team);
  const Starts starts(tensor, densest_cells(shifted, 200, team));
  const std::vector<Box> maxima =
      boxes_of(climb(ShiftedLayout(shifted, team), starts, {}, context));
  std::vector<double> figures = select_boxes(shifted, maxima, 50, Criterion::kBic, context).rss;
  for (const Family family :
       {Family::kFuzzy, Family::kBinomial, Family::kNegbin, Family::kGaussian}) {
    ModelRequest request;
    request.family = family;
    request.baseline = baseline;
    const Wanted wanted{6, 0.5, 0.3, {tensor.dim, tensor.undirected}, {0}};
    figures.push_back(find_boxes(tensor, request, wanted, context).summary.rss.back());
    // With little effort, these tensors are large enough for a preview.
    const Wanted hasty{3, 0.5, 0.02, {tensor.dim, tensor.undirected}, {}};
    figures.push_back(find_boxes(tensor, request, hasty, context).summary.rss.back());
  }
  std::string text;
  for (std::size_t row = 0; row < 90000; ++row)
    text += "u" + std::to_string(row % 977) + "," + std::to_string(row) + ",0.5\n";
  figures.push_back(
      check_table(text, {',', '"', "", 0}, 3, false, "/dev/null", team).columns[0].codes.back());
  figures.push_back(static_cast<double>(slice_starts(shifted, 0, 10, team).size()));
  figures.push_back(take_census({tensor}, team).zeros);
  if (tensor.dim[0] == tensor.dim[1])
    figures.push_back(is_symmetric(tensor, {0, 1}, count_up_to(tensor.dim[0]), team) ? 1 : 0);
  if (tensor.boolean())
    figures.push_back(
        decompose(tensor, shifted.margins, {4, 0.6, 1, false, true}, team).errors.back());
  if (!tensor.dense()) figures.push_back(merge_cells(tensor, Aggregate::kSum, team).values.front());
  std::vector<double> residuals(strides_of(tensor.dim).back() * tensor.dim.back());
  predict_array(tensor, fuzzy_predictor(shifted), {{maxima[0], 0.5}}, true, 0, residuals.data(),
                team);
  figures.push_back(residuals.back());
  return figures;
}

std::vector<double> fit_on_threads(const Tensor& tensor, Baseline::Kind baseline,
                                   std::size_t threads) {
  Team team(threads, [](std::size_t, std::size_t count) {
    std::vector<std::size_t> picks(count);
    std::iota(picks.begin(), picks.end(), std::size_t{0});
    return picks;
  });
  std::vector<std::thread> servers;
  for (std::size_t worker = 1; worker < threads; ++worker)
    servers.emplace_back([&team, worker] { team.serve(worker); });
  std::vector<double> figures =
      fit_all(tensor, baseline, {team, kernels_for(widest_instructions())});
  team.dismiss();
  for (std::thread& server : servers) server.join();
  return figures;
}

}  // namespace

int main() {
  const Example examples[] = {{{400, 400}, 1, true, false, false},
                              {{60, 50, 50}, 0.2, true, true, true},
                              {{900, 200, 50}, 0.016, false, false, true},
                              {{400, 400, 30}, 0.001, false, true, false, {0, 1}}};
  int differing = 0;
  for (const Example& example : examples) {
    for (const auto baseline : {Baseline::Kind::kMean, Baseline::Kind::kIndependence}) {
      differing +=
          fit_on_threads(example.tensor, baseline, 4) != fit_on_threads(example.tensor, baseline, 1)
              ? 1
              : 0;
    }
  }
  std::printf("%d results differ between one thread and four\n", differing);
  return differing;
}
