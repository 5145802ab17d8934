#include "libraries/nccl/schedules/mesh.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/random.hpp"

namespace collsim::nccl {
namespace {

constexpr int attempts = 300;
constexpr size_t most_orders_tried = 1'000'000;
constexpr int walking_effort = 1 << 19;  // a walk costs the square of its GPUs

// The sum over links of load squared over rate, which is least when every link is equally full.
class LinkLoad {
 public:
  explicit LinkLoad(const MeshDemand& demand) : demand_(demand), gpus_(demand.rates.size()), load_(gpus_ * gpus_) {
    for (const std::vector<Rate>& row : demand.rates)
      for (const Rate rate : row) weights_.push_back(rate > Rate() ? gigabytes_per_second(1) / rate : unlinked);
  }

  static constexpr double unlinked = 1e3;

  // What laying the order would add.
  double increase(size_t path, const Order& order) const {
    double sum = 0;
    for_each_link(path, order, [&](size_t link) { sum += (2 * load_[link] + 1) * weights_[link]; });
    return sum;
  }

  void lay(size_t path, const Order& order) {
    for_each_link(path, order, [&](size_t link) { ++load_[link]; });
  }

  double total() const {
    return std::inner_product(load_.begin(), load_.end(), weights_.begin(), 0.0, std::plus(),
                              [](int load, double weight) { return load * load * weight; });
  }

 private:
  template <class Visit>
  void for_each_link(size_t path, const Order& order, Visit visit) const {
    for (size_t i = 1; i < gpus_; ++i) {
      visit(order[i - 1] * gpus_ + order[i]);
      if (demand_.chains) visit(order[i] * gpus_ + order[i - 1]);
    }
    if (!demand_.paths[path].can_end[order.back()]) visit(order.back() * gpus_ + order[0]);
  }

  const MeshDemand& demand_;
  size_t gpus_;
  std::vector<int> load_;
  std::vector<double> weights_;
};

// A walk that takes a link wherever one leads to a GPU not yet visited.
Order random_walk(const MeshDemand& demand, int first, uint64_t seed) {
  Order order(demand.rates.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[0], order[first]);
  for (auto next = order.begin() + 1; next != order.end(); ++next) {
    const int at = *(next - 1);
    std::iter_swap(next, std::ranges::max_element(next, order.end(), {}, [&](int gpu) {
                     return std::pair(demand.rates[at][gpu] > Rate(), mix(mix(seed, at), gpu));
                   }));
  }
  return order;
}

// Those that use the fewest missing links.
std::vector<Order> candidates_for(const MeshDemand& demand, size_t path) {
  const LinkLoad empty(demand);
  const std::optional<int> first = demand.paths[path].first;
  const auto gpus = static_cast<int>(demand.rates.size());
  std::map<int, std::vector<Order>> by_gaps;
  const auto add = [&](const Order& order) {
    by_gaps[static_cast<int>(empty.increase(path, order) / LinkLoad::unlinked)].push_back(order);
  };
  Order order(gpus);
  std::iota(order.begin(), order.end(), 0);
  if (gpus <= largest_mesh_tried_in_full) {
    do {
      if (first.value_or(order[0]) == order[0]) add(order);
    } while (std::ranges::next_permutation(order).found);
  } else {
    std::ranges::rotate(order, order.begin() + first.value_or(0));
    add(order);
    for (int walk = 0; walk < walking_effort / gpus / gpus; ++walk)
      add(random_walk(demand, first.value_or(walk % gpus), mix(path, walk)));
  }
  return by_gaps.begin()->second;
}

}  // namespace

// Takes a few paths out, lays each where it then fits best, and keeps the change unless it is worse.
std::vector<Order> pack_mesh(const MeshDemand& demand) {
  const size_t paths = demand.paths.size();
  std::vector<std::vector<Order>> candidates;
  candidates.reserve(paths);
  for (size_t path = 0; path < paths; ++path)
    candidates.push_back(path > 0 && demand.paths[path] == demand.paths[0] ? candidates[0]
                                                                           : candidates_for(demand, path));

  std::vector<Order> best(paths);
  double least = 0;
  size_t tried = 0;
  for (int attempt = 0; attempt < attempts && (attempt == 0 || tried < most_orders_tried); ++attempt) {
    std::vector<Order> orders = best;
    LinkLoad load(demand);
    std::vector<size_t> loose;
    for (size_t path = 0; path < paths; ++path) {
      if (attempt == 0 || mix(attempt, path) % paths < 3)
        loose.push_back(path);
      else
        load.lay(path, orders[path]);
    }
    for (const size_t path : loose) {
      const std::vector<Order>& own = candidates[path];
      const bool at_random = attempt > 0 && path == loose[0];
      orders[path] = at_random
                         ? own[mix(attempt, paths) % own.size()]
                         : *std::ranges::min_element(own, {}, [&](const Order& o) { return load.increase(path, o); });
      load.lay(path, orders[path]);
      tried += own.size();
    }
    if (attempt > 0 && load.total() > least + 1e-12) continue;
    least = load.total();
    best = std::move(orders);
  }
  return best;
}

}  // namespace collsim::nccl
