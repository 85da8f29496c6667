#include "seeds.h"

#include "../core/hash.h"

namespace boxclust {

std::size_t Seeder::below(std::size_t size) { return mix(++state_) % size; }

double Seeder::uniform() { return (static_cast<double>(mix(++state_) >> 11U) + 0.5) * 0x1p-53; }

void Seeder::add_cells(const Cover& cover, std::size_t count, std::vector<Seed>& seeds) {
  const Tensor& tensor = shifted_.tensor;
  struct Draw {
    double wait;  // exponential, so that the least are a weighted sample
    Index position;
    double fitted;
    double residual;
  };
  std::vector<Draw> draws;

  const auto ranks_of = [&](Cell cell) {
    for (std::size_t mode = 0; mode < tensor.modes(); ++mode)
      cell[mode] = layout_.rank[mode][cell[mode]];
    return cell;
  };
  Cell cell{};
  for (std::size_t trial = 0; tensor.stored > 0 && trial < 512 * count && draws.size() < 16 * count;
       ++trial) {
    const std::size_t position = below(tensor.stored);
    if (!(tensor.value(position) > 0)) continue;
    tensor.locate(position, cell);
    const double fitted = cover.level(ranks_of(cell), nullptr);
    const double residual =
        (tensor.value(position) - shifted_.baseline.at(cell)) * layout_.scale - fitted;
    if (residual <= 1e-4 * layout_.ceiling) continue;
    draws.push_back({-std::log(uniform()) / (residual * residual), static_cast<Index>(position),
                     fitted, residual});
  }
  std::sort(draws.begin(), draws.end(),
            [](const Draw& a, const Draw& b) { return a.wait < b.wait; });
  draws.resize(std::min(draws.size(), count));
  for (const Draw& draw : draws) {
    tensor.locate(draw.position, cell);
    cell = ranks_of(cell);
    Box box;
    for (std::size_t mode = 0; mode < tensor.modes(); ++mode) box.emplace_back(1, cell[mode]);
    join_vertices(tensor.tie, box);
    const double level = draw.fitted + draw.residual * (0.25 + 0.75 * uniform());
    seeds.push_back({std::move(box), level, below(tensor.modes()), tensor.modes()});
  }
}

void Seeder::add_variant(const Fitted& parent, std::vector<Seed>& seeds) {
  const std::size_t modes = parent.box.size();
  const std::size_t mode = below(modes);
  Seed seed{parent.box, parent.level, mode + 1, modes};
  const double room = layout_.ceiling - layout_.shift - parent.level;
  if (below(3) == 0 || room <= 0) {
    seed.level *= 0.3 + 0.4 * uniform();
  } else {
    seed.level += std::min(room, parent.level) * (0.2 + 0.6 * uniform());
    // A few members of one mode pull the seed towards the part of the box that is like them.
    Elements few;
    const std::size_t size = layout_.tie.has(mode) ? 3 : 1 + below(3);
    for (std::size_t k = 0; k < size; ++k)
      few.push_back(parent.box[mode][below(parent.box[mode].size())]);
    sort_and_drop_repeats(few);
    if (layout_.tie.has(mode) && few.size() < 2) return;
    if (layout_.tie.has(mode)) seed.box[layout_.tie.partner(mode)] = few;
    seed.box[mode] = std::move(few);
  }
  seeds.push_back(std::move(seed));
}

}  // namespace boxclust
