#include "measure/pairs.hpp"

#include <algorithm>

namespace collsim {

// Rounds of a round-robin tournament, by the circle method: the hosts stand on a circle of an odd number of places, and
// a round pairs those that are mirrored about its axis. The one on the axis meets a host off the circle, if there is
// one.
std::vector<std::vector<HostPair>> rounds_of_pairs(int hosts, int rounds) {
  const int places = hosts - 1 + hosts % 2;
  rounds = std::min(rounds, places);
  const auto host_at = [&](int place) {
    place = (place + places) % places;
    return place == 0 ? places - 1 : 2 * place < places ? 2 * place - 2 : 2 * (places - place) - 1;
  };
  std::vector<std::vector<HostPair>> all(rounds);
  for (int round = 0; round < rounds; ++round) {
    // The pairs are furthest apart after a quarter turn.
    const int axis = std::max(round, round * places / (4 * std::max(1, rounds - 1)));
    for (int step = 1; 2 * step < places; ++step) {
      const int one = host_at(axis + step);
      const int other = host_at(axis - step);
      all[round].emplace_back(std::min(one, other), std::max(one, other));
    }
    if (places < hosts) all[round].emplace_back(host_at(axis), hosts - 1);
    std::ranges::sort(all[round]);
  }
  return all;
}

}  // namespace collsim
