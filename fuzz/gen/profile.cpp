// Draws swarm profiles.
#include "fuzz/gen/profile.h"

namespace assay {

FamilyWeights draw_family_weights(Random& random) {
  FamilyWeights weights = {5, 3, 5, 5, 3, 3, 3};  // In the order of Family.
  if (random.one_in(3)) return weights;
  // One or two families crowd out the others.
  for (uint32_t favoured = random.between(1, 2); favoured != 0; --favoured) weights[random.below(family_count)] *= 16;
  return weights;
}

Profile Profile::draw(Random& random) {
  struct Feature {
    uint32_t weight;
    uint32_t presence;  // In percent of programs.
  };
  // In the order of Statement.
  constexpr Feature features[statement_count] = {
      {60, 100}, {14, 75}, {6, 15}, {12, 60}, {4, 50}, {3, 50}, {8, 50},  {14, 70}, {5, 40}, {2, 25}, {5, 35}, {4, 35},
      {3, 20},   {4, 35},  {2, 20}, {5, 45},  {1, 25}, {3, 30}, {10, 75}, {2, 30},  {5, 55}, {6, 35}, {2, 15}};
  Profile profile;
  for (size_t i = 0; i < statement_count; ++i) {
    if (random.percent(features[i].presence)) profile.statements[i] = features[i].weight * random.among({1, 1, 1, 3});
  }
  profile.constant_share = random.among({15, 35, 50, 70});
  profile.region_length = random.among({8, 30, 200});
  profile.risks = random.among({0, 0, 0, 0, 0, 1, 1, 2});
  profile.tap_share = random.among({20, 70, 100, 100});
  profile.debug_info = random.one_in(4);
  profile.huge_frame = random.one_in(300);
  // The farther, the rarer, so that each takes about a fiftieth of a campaign's time.
  if (random.one_in(800)) profile.distance = random.one_in(8) ? 40 : 5;
  return profile;
}

}  // namespace assay
