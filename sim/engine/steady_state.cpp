#include "engine/steady_state.hpp"

#include <cmath>
#include <numeric>

namespace collsim {

void SteadyState::observe(std::vector<Seconds> moments) {
  bool repeats = !last_.empty();
  if (repeats)
    period_ =
        std::transform_reduce(moments.begin(), moments.end(), last_.begin(), Seconds(), std::plus(), std::minus()) /
        static_cast<double>(moments.size());
  for (size_t i = 0; repeats && i < moments.size(); ++i)
    repeats = std::abs((moments[i] - last_[i] - period_).value()) <= tolerance_ * period_.value();
  repeats_ = repeats ? repeats_ + 1 : 0;
  last_ = std::move(moments);
}

// Repeats that overlap affect each other, so the pattern must have held for as many as are under way.
bool SteadyState::is_steady(size_t under_way) const { return repeats_ >= std::max<size_t>(1, under_way); }

}  // namespace collsim
