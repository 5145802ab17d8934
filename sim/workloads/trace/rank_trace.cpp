#include "workloads/trace/rank_trace.hpp"

#include <algorithm>
#include <utility>

namespace collsim::trace {

void Instant::wait_for(const Instant& other, Seconds delay) {
  for (Lag lag : other.lags) {
    lag.delay = std::max(Seconds(), lag.delay + delay);
    const auto place = std::ranges::lower_bound(lags, lag.node, {}, &Lag::node);
    if (place != lags.end() && place->node == lag.node)
      place->delay = std::max(place->delay, lag.delay);
    else
      lags.insert(place, lag);
  }
}

Instant RankTrace::add(Node node) {
  nodes.push_back(std::move(node));
  return Instant::end_of(static_cast<int>(nodes.size() - 1));
}

Instant RankTrace::add(Instant ready, Communication communication) {
  communication.node = static_cast<int>(nodes.size());
  communications.push_back(std::move(communication));
  return add({std::move(ready), communications.back().duration.value_or(Seconds())});
}

Instant RankTrace::shortened(Instant instant, size_t most_lags) {
  if (instant.lags.size() <= most_lags) return instant;
  return add({std::move(instant)});
}

}  // namespace collsim::trace
