#include "engine/steady_state.hpp"

#include <cmath>
#include <numeric>

#include "schedule/streams.hpp"

namespace collsim {

// Streams share links in an order that never quite repeats, and are themselves only good to a few percent.
SteadyState::SteadyState(const Schedule& schedule) : tolerance_(has_streams(schedule) ? 0.03 : 1e-10) {}

void SteadyState::observe(std::vector<Seconds> landmarks) {
  bool repeats = !last_.empty();
  if (repeats)
    period_ =
        std::transform_reduce(landmarks.begin(), landmarks.end(), last_.begin(), Seconds(), std::plus(), std::minus()) /
        static_cast<double>(landmarks.size());
  for (size_t i = 0; repeats && i < landmarks.size(); ++i)
    repeats = std::abs((landmarks[i] - last_[i] - period_).value()) <= tolerance_ * period_.value();
  repeats_ = repeats ? repeats_ + 1 : 0;
  last_ = std::move(landmarks);
}

// Calls that overlap affect each other, so the pattern must have held for as many as are under way.
bool SteadyState::is_steady(size_t calls_under_way) const { return repeats_ >= std::max<size_t>(1, calls_under_way); }

}  // namespace collsim
