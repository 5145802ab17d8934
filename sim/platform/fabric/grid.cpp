#include <numeric>

#include "platform/fabric/fabric.hpp"

namespace collsim {
namespace {

// Routes go axis by axis, each the shorter way round. Even links lead to the next point, and odd ones back.
class Grid : public Fabric {
 public:
  Grid(const std::vector<int>& shape, bool wraps, Rate capacity, Seconds latency) {
    const int points = std::reduce(shape.begin(), shape.end(), 1, std::multiplies());
    int stride = points;
    for (const int length : shape) {
      stride /= length;
      const int gaps = wraps && length > 2 ? length : length - 1;
      axes_.push_back({length, gaps, stride, add_links(int64_t{2} * (points / length) * gaps, capacity, latency)});
    }
  }

  Switch leaf_of(int node, int /*nic*/) const override { return {"router", node}; }

  void route(int from, int to, uint64_t /*hash*/, Route& route) const override {
    int at = from;
    for (const Axis& axis : axes_) {
      const int goal = axis.coordinate(to);
      const int start = axis.coordinate(at);
      const int line = at / axis.stride / axis.length;
      const int offset = at % axis.stride;
      const bool ascends = axis.ascends(start, goal);
      for (int here = start; here != goal;) {
        const int next = wrap(here + (ascends ? 1 : -1), axis.length);
        const int gap = (line * axis.gaps + (ascends ? here : next)) * axis.stride + offset;
        axis.links.cross(2 * gap + (ascends ? 0 : 1), route);
        here = next;
      }
      at += (goal - start) * axis.stride;
    }
  }

  Ends ends(ResourceId link) const override {
    const Axis& axis = *std::ranges::find_if(axes_, [&](const Axis& candidate) { return candidate.links.holds(link); });
    const int gap = static_cast<int>(link - axis.links.first) / 2;
    const int coordinate = gap / axis.stride % axis.gaps;
    const int origin = gap / axis.stride / axis.gaps * axis.length * axis.stride + gap % axis.stride;
    const Switch lower{"router", origin + coordinate * axis.stride};
    const Switch upper{"router", origin + (coordinate + 1) % axis.length * axis.stride};
    return link % 2 == 0 ? Ends{lower, upper} : Ends{upper, lower};
  }

 private:
  struct Axis {
    int length = 1;
    int gaps = 0;  ///< links along one line: `length` if it closes, else one fewer
    int stride = 1;
    LinkGroup links;

    int coordinate(int point) const { return point / stride % length; }
    // Half-way round, neighbours take opposite directions, which loads both alike.
    bool ascends(int start, int goal) const {
      if (gaps < length) return start < goal;
      const int ahead = wrap(goal - start, length);
      return 2 * ahead == length ? start % 2 == 0 : 2 * ahead < length;
    }
  };

  std::vector<Axis> axes_;
};

}  // namespace

std::unique_ptr<Fabric> make_grid(const std::vector<int>& shape, bool wraps, Rate capacity, Seconds latency) {
  return std::make_unique<Grid>(shape, wraps, capacity, latency);
}

std::vector<int> squarest_shape(int points, int axes) {
  if (axes == 1) return {points};
  const auto could_be_longest = [&](int length) {
    int64_t reach = 1;
    for (int axis = 0; axis < axes && reach < points; ++axis) reach *= length;
    return reach >= points;
  };
  for (int longest = 1;; ++longest) {
    if (points % longest != 0 || !could_be_longest(longest)) continue;
    std::vector<int> shape = squarest_shape(points / longest, axes - 1);
    if (shape.front() > longest) continue;
    shape.insert(shape.begin(), longest);
    return shape;
  }
}

}  // namespace collsim
