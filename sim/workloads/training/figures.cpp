#include "workloads/training/figures.hpp"

#include <numeric>

namespace collsim {

Seconds TimeSplit::total() const {
  return std::accumulate(exposed.times.begin(), exposed.times.end(), compute + bubble);
}

void TimeSplit::add(const TimeSplit& other, double times) {
  compute += other.compute * times;
  bubble += other.bubble * times;
  for (size_t kind = 0; kind < exposed.times.size(); ++kind) exposed.times[kind] += other.exposed.times[kind] * times;
}

}  // namespace collsim
