#include "algorithms/standalone/torus.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace collsim::standalone {

std::optional<Torus> Torus::of(const Machine& machine) {
  if (machine.torus.empty()) return std::nullopt;
  const size_t ranks = machine.slots.size();
  Torus torus;
  torus.points_.resize(ranks);
  int64_t volume = 1;
  // Its coordinates number the values that the ranks have, so that a group need not start at the origin.
  const auto add_axis = [&](auto value_of) {
    std::vector<int> values(ranks);
    std::ranges::transform(machine.slots, values.begin(), value_of);
    std::map<int, int> coordinates;
    for (const int value : values) coordinates[value];
    Axis axis{0, static_cast<int>(volume)};
    for (auto& entry : coordinates) entry.second = axis.length++;
    volume = std::min<int64_t>(volume * axis.length, std::ssize(machine.slots) + 1);
    if (std::cmp_less_equal(volume, ranks))
      for (size_t rank = 0; rank < ranks; ++rank) torus.points_[rank] += coordinates[values[rank]] * axis.stride;
    return axis;
  };

  std::map<std::pair<int, int>, int> sharers;
  torus.within_point_ = add_axis([&](const Slot& slot) { return sharers[{slot.pod, slot.position}]++; });
  int stride = 1;
  for (auto length = machine.torus.rbegin(); length != machine.torus.rend(); stride *= *length++)
    if (const Axis axis = add_axis([&](const Slot& slot) { return slot.position / stride % *length; }); axis.length > 1)
      torus.axes_.insert(torus.axes_.begin(), axis);
  torus.across_pods_ = add_axis(&Slot::pod);
  if (std::cmp_not_equal(volume, ranks)) return std::nullopt;

  torus.ranks_.resize(ranks);
  for (Rank rank = 0; rank < torus.ranks(); ++rank) torus.ranks_[torus.points_[rank]] = rank;
  return torus;
}

Torus Torus::ring(int ranks) {
  Torus ring;
  ring.axes_ = {{ranks}};
  ring.points_.resize(ranks);
  std::iota(ring.points_.begin(), ring.points_.end(), 0);
  ring.ranks_ = ring.points_;
  return ring;
}

Rank Torus::moved(Rank rank, Axis axis, int distance) const {
  const int here = coordinate(rank, axis);
  return ranks_[points_[rank] + (wrap(int64_t{here} + distance, axis.length) - here) * axis.stride];
}

std::vector<Torus::Course> Torus::courses() const {
  std::vector<Course> all;
  std::vector<Axis> order = axes_;
  do {
    for (const int direction : {1, -1}) all.push_back({order, direction});
    if (!order.empty()) std::rotate(order.begin(), order.begin() + 1, order.end());
  } while (all.size() < 2 * axes_.size());
  return all;
}

}  // namespace collsim::standalone
