#include "fuzz/targets.hpp"

#include <random>

#include <gtest/gtest.h>

namespace weir::fuzz {
namespace {

void mutate(std::string& input, std::mt19937& random) {
  if (input.empty()) return;
  const std::size_t place = random() % input.size();
  const std::size_t length = 1 + random() % 8;
  switch (random() % 8) {
    case 0:
      input.resize(place);
      break;
    case 1:
      input.erase(place, length);
      break;
    case 2:
      input.insert(place, input.substr(random() % input.size(), length));
      break;
    default:  // most often, since it leaves the lengths in a binary format right
      input[place] = static_cast<char>(random());
  }
}

class FuzzTarget : public testing::TestWithParam<Target> {};

TEST_P(FuzzTarget, SurvivesItsSeedsAndMutationsOfThem) {
  const Target& target = GetParam();
  const Seeds seeds = target.seeds();
  ASSERT_FALSE(seeds.empty());
  target.run("");
  for (const std::string& seed : seeds) target.run(seed);
  std::mt19937 random{1};
  for (std::size_t round = 0; round < 500; ++round) {
    std::string input = seeds[round % seeds.size()];
    for (std::size_t edit = 0; edit <= round % 3; ++edit) mutate(input, random);
    target.run(input);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, FuzzTarget, testing::ValuesIn(targets),
                         [](const auto& instance) { return std::string{instance.param.name}; });

}  // namespace
}  // namespace weir::fuzz
