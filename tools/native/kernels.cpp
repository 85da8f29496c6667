// Holds each form of the vector loops to plain ones, and prints a checksum of the answers, which
// must be the same on every processor. tools/check-kernels.sh builds and runs it.
// The widest vectors are passed here without their instructions, on purpose.
#pragma GCC diagnostic ignored "-Wpsabi"

#include <cstdio>
#include <random>

#include "boolean/ballot_body.h"
#include "core/hash.h"
#include "core/kernels_body.h"
#include "model/loops_body.h"

using namespace boxclust;

namespace {

void require(bool holds, const char* what) {
  if (!holds) throw Error(what);
}

template <class Value, class Add>
void check_adding(Add add, unsigned most, std::mt19937& draw) {
  std::vector<Value> values(4096 + kPadding);
  for (Value& value : values) value = static_cast<Value>(draw() % (most + 1));
  const std::size_t length = 1 + draw() % 600;
  const int sign = draw() % 2 == 0 ? 1 : -1;
  Elements offsets(draw() % 3 == 0 ? 1 : draw() % 600);
  std::vector<std::int32_t> sums(round_up(length, kPadding), 7);
  std::vector<std::int32_t> expected = sums;
  for (Index& offset : offsets) {
    offset = static_cast<Index>(draw() % (4096 - length));
    for (std::size_t i = 0; i < length; ++i) expected[i] += sign * values[offset + i];
  }
  add(values.data(), offsets.data(), offsets.size(), length, sign, sums.data());
  require(sums == expected, "adding fibers");
}

void check_extremes(const Kernels& kernels, std::mt19937& draw) {
  const std::size_t blocks = 1 + draw() % 9;
  std::vector<std::int32_t> keys(blocks * kBlockSize);
  for (std::int32_t& key : keys) key = static_cast<std::int32_t>(draw() % 400) - 200;
  const auto [low, high] = kernels.range(keys.data(), keys.data(), keys.size());
  const Range<std::int32_t> plain = scalar_range(keys.data(), keys.data(), keys.size());
  require(low == plain.low && high == plain.high, "the range");
  require(kernels.find_first(keys.data(), keys.size(), high) ==
              scalar_find_first(keys.data(), keys.size(), high),
          "the first");
  require(kernels.find_last(keys.data(), keys.size(), low) ==
              scalar_find_last(keys.data(), keys.size(), low),
          "the last");
  std::vector<std::int32_t> lows(blocks);
  std::vector<std::int32_t> highs(blocks);
  kernels.block_ranges(keys.data(), blocks, lows.data(), highs.data());
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::int32_t* first = &keys[block * kBlockSize];
    const Range<std::int32_t> own = scalar_range(first, first, kBlockSize);
    require(lows[block] == own.low && highs[block] == own.high, "the ranges of blocks");
  }
}

void check_ballot(CountBallot count, std::mt19937& draw) {
  const std::size_t elements = kBallotLanes * (1 + draw() % 24);
  const auto fill = [&](std::size_t size) {
    std::vector<Word> words(size);
    for (Word& word : words) word = mix(draw()) & mix(draw());
    return words;
  };
  const std::vector<Word> ones = fill(2 * elements);
  const std::vector<Word> zeros = fill(2 * elements);
  const std::vector<Word> twice = fill(2 * elements);
  std::vector<Word> once = fill(2 * elements);
  for (std::size_t at = 0; at < once.size(); ++at) once[at] |= twice[at];
  const std::vector<Word> placed = fill(3);
  const std::array<Strip, 2> strips{{{0, mix(draw())}, {elements, ~Word{0}}}};
  std::array<Word, 3> gaining{};
  std::array<Word, 3> tied{};
  Covered left = count({ones.data(), zeros.data(), once.data(), twice.data(), strips.data(), 2,
                        elements, placed.data(), 1},
                       gaining.data(), tied.data());
  for (std::size_t e = 0; e < elements; ++e) {
    Covered own;
    for (const Strip& strip : strips) {
      const std::size_t at = strip.offset + e;
      const Word open = strip.bits & ~(has_bit(placed.data(), e) ? twice : once)[at];
      own.ones += __builtin_popcountll(open & ones[at]);
      own.zeros += __builtin_popcountll(open & zeros[at]);
    }
    require(has_bit(gaining.data(), e) == (own.ones > own.zeros), "the gaining elements");
    require(has_bit(tied.data(), e) == (own.ones == own.zeros), "the tied elements");
    if (own.ones > own.zeros) left = {left.ones - own.ones, left.zeros - own.zeros};
  }
  require(left.ones == 0 && left.zeros == 0, "what a ballot covers");
}

// The bits of every family's answers, and of the elements that pass a screen.
std::uint64_t checksum(const Loops& loops, std::mt19937& draw) {
  constexpr std::size_t kCells = 128;
  std::vector<float> values(kCells);
  std::vector<float> weights(kCells);
  std::vector<std::int32_t> keys(kCells + kPadding);
  std::vector<std::int32_t> masked(kCells + kPadding);
  for (std::size_t i = 0; i < kCells; ++i) {
    values[i] = static_cast<float>(draw() % 2);
    weights[i] = static_cast<float>(1 + draw() % 1000) / 300;
    keys[i] = static_cast<std::int32_t>(draw() % 90) + (i % 3 == 0 ? INT32_MIN : 0);
    masked[i] = static_cast<std::int32_t>(draw() % 9);
  }
  std::uint64_t hash = 0;
  for (const Family family :
       {Family::kBinomial, Family::kPoisson, Family::kNegbin, Family::kGaussian}) {
    for (const Question question : {Question::kLift, Question::kMargin, Question::kFit}) {
      std::vector<float> sums(kAnswers * kCells);
      loops.answer({family, question, 3, 2, 0.5F, 0.65F, draw() % 2 == 0},
                   {values.data(), weights.data(), 1, nullptr, weights.data(), 1, nullptr, nullptr,
                    nullptr, 0, 0, kCells},
                   sums.data(), kCells);
      for (const float sum : sums) hash = mix(hash + load_vector<std::uint32_t>(&sum));
    }
  }
  Screen screen{keys.data(), 1023, masked.data(), 0, 1};
  screen.aim(10400, 1000, 100, 1, 5);
  for (Index at = 0; (at = loops.screen(screen, at, kCells)) < kCells; ++at) hash = mix(hash + at);
  const Champion champion = loops.champion(screen, kBlockSize);
  return mix(hash + champion.element) + load_vector<std::uint32_t>(&champion.others);
}

std::uint64_t check(const Kernels& kernels, const Loops& loops, CountBallot count) {
  std::mt19937 draw(1);
  std::uint64_t hash = 0;
  for (int trial = 0; trial < 300; ++trial) {
    check_adding<std::uint8_t>(kernels.add_bytes, 1, draw);
    check_adding<std::uint16_t>(kernels.add_words, 65535, draw);
    check_extremes(kernels, draw);
    check_ballot(count, draw);
    hash = mix(hash + checksum(loops, draw));
  }
  return hash;
}

}  // namespace

int main() try {
  // The widest text is also compiled here for the plainest target, so that any processor can run
  // it.
  const std::uint64_t hash = check(KernelsOfWidth<64>::kernels(Instructions::kPortable),
                                   LoopsOfWidth<64>::loops(), count_ballot<Vector<Word, 64>>);
  for (const Instructions own :
       {Instructions::kPortable, Instructions::kAvx2, Instructions::kAvx512}) {
    if (own <= widest_instructions())
      require(check(kernels_for(own), loops_for(own), choose_ballot(own)) == hash,
              "the same answers at each width");
  }
  std::printf("%llx\n", static_cast<unsigned long long>(hash));
  return 0;
} catch (const Error& error) {
  std::printf("Wrong: %s\n", error.what());
  return 1;
}
