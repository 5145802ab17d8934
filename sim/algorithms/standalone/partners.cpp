#include "algorithms/standalone/partners.hpp"

#include "algorithms/standalone/standalone.hpp"
#include "core/powers.hpp"

namespace collsim::standalone {

Partners::Partners(const Torus& torus, const Torus::Course& course) : torus_(&torus) {
  for (int s = 0, rho = 1; s < ceil_log2(torus.ranks()); ++s, rho = 1 - 2 * rho)
    for (const Torus::Axis axis : course.axes)
      if (s < ceil_log2(axis.length)) steps_.push_back({axis, course.direction * rho});
}

Rank Partners::of(Rank rank, int step) const {
  const auto [axis, distance] = steps_[step];
  return torus_->moved(rank, axis, torus_->coordinate(rank, axis) % 2 == 0 ? distance : -distance);
}

Colour Partners::halving() const {
  // The ranks that one still reaches after a step have consecutive positions.
  std::vector<Rank> order{0};
  for (int step = 0; step < steps(); ++step) {
    std::vector<Rank> doubled;
    for (const Rank rank : order) doubled.insert(doubled.end(), {rank, of(rank, step)});
    order.swap(doubled);
  }
  std::vector<int> position(order.size());
  for (int place = 0; place < torus_->ranks(); ++place) position[order[place]] = place;

  const auto message = [partners = *this, position](int step, Rank from) {
    const Rank to = partners.of(from, step);
    const int width = partners.torus_->ranks() >> (step + 1);
    const int first = position[to] / width * width;
    return Colour::Message{to, first, first + width};
  };
  return {.position = position, .steps = steps(), .message = message};
}

}  // namespace collsim::standalone
