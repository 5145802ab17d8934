#include "engine/timing.hpp"

#include <numeric>

namespace collsim {

Seconds time_per_call(const Timeline& timeline, Timing timing, Rank root, int iterations) {
  const std::vector<Seconds>& finish = timeline.finish;
  if (timing == Timing::max) return std::ranges::max(finish) / iterations;
  if (timing == Timing::root) return finish[root] / iterations;
  return std::accumulate(finish.begin(), finish.end(), Seconds()) / static_cast<double>(finish.size()) / iterations;
}

}  // namespace collsim
