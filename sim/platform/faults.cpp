#include "platform/faults.hpp"

#include <fmt/core.h>

#include "platform/graph.hpp"
#include "platform/vertices.hpp"

namespace collsim {
namespace {

constexpr int max_draws = 16;
constexpr double rounding = 1e-9;

bool names(const Fault& fault, const Link& link) {
  if (fault.ends.empty()) return fault.hosts.contains(link.host);
  const auto is_end = [&](const std::string& name) {
    return name == link.from || name == link.to || (name == link.host && !name.empty());
  };
  return std::ranges::all_of(fault.ends, is_end) &&
         (fault.ends.size() == 1 || fault.ends[0] != fault.ends[1] || link.from == link.to);
}

class FaultyNetwork : public Network {
 public:
  FaultyNetwork(std::unique_ptr<Network> sound, const std::vector<Fault>& faults, const std::vector<DeviceId>& devices,
                uint64_t seed)
      : sound_(std::move(sound)), seed_(seed), capacities_(sound_->capacities()), states_(capacities_.size()) {
    Vertices vertices;
    std::vector<bool> found(faults.size());
    const std::vector<Arc> alive = apply(faults, vertices, found);
    for (size_t i = 0; i < faults.size(); ++i)
      if (!found[i] && faults[i].is_of_links()) refuse(faults[i], vertices);
    const auto fatal = std::ranges::find(faults, 0.0, &Fault::speed);
    if (fatal == faults.end()) return;

    vertex_of_.resize(*std::ranges::max_element(devices) + 1);
    for (const DeviceId device : devices) vertex_of_[device] = vertices[sound_->device_name(device)];
    router_.emplace(vertices.size(), alive, Router::Goal::least_time);
    for (const DeviceId device : devices)
      if (!router_->reaches(vertex_of_[device], vertex_of_[devices[0]]))
        throw InputError(fatal->where,
                         fmt::format("the dead links partition the machine: no route is left from {} to {}",
                                     sound_->device_name(device), sound_->device_name(devices[0])));
  }

  std::vector<Rate> capacities() const override { return capacities_; }
  std::string device_name(DeviceId device) const override { return sound_->device_name(device); }
  const std::vector<std::string>& tiers() const override { return sound_->tiers(); }
  bool is_nic_link(ResourceId id) const override { return sound_->is_nic_link(id); }

  Link link(ResourceId id) const override {
    Link damaged = sound_->link(id);
    damaged.capacity = capacities_[id];
    damaged.is_dead = states_[id].is_dead;
    return damaged;
  }

  void draw_route(DeviceId from, DeviceId to, int rail, int draw, Route& route) const override {
    for (int attempt = 0; attempt < max_draws; ++attempt) {
      sound_->draw_route(from, to, rail, draw + attempt, route);
      if (std::ranges::none_of(route.resources, [&](ResourceId id) { return states_[id].is_dead; })) return;
    }
    path_.clear();
    router_->append_path(vertex_of_[from], vertex_of_[to], flow_hash(seed_, from, to, rail, draw), path_);
    route.resources.clear();
    route.latency = Seconds();
    route.tier = 0;
    for (const ResourceId id : path_) {
      const State& state = states_[id];
      if (state.pools[0] == no_link) route.resources.push_back(id);
      for (const ResourceId pool : state.pools)
        if (pool != no_link) route.resources.push_back(pool);
      route.latency += state.latency;
      route.tier = std::max(route.tier, state.tier);
    }
  }

 private:
  struct State {
    Seconds latency;
    std::array<ResourceId, 2> pools{};
    int tier = 0;
    bool is_dead = false;
  };

  // Returns the links that still work, at their healthy rates: routing knows of a dead link, but not of a slow one.
  std::vector<Arc> apply(const std::vector<Fault>& faults, Vertices& vertices, std::vector<bool>& found) {
    std::vector<Arc> alive;
    std::unordered_map<ResourceId, Rate> lost;
    for (ResourceId id = 0; id < capacities_.size(); ++id) {
      const Link healthy = sound_->link(id);
      if (healthy.is_pool) continue;
      const double speed = speed_of(healthy, faults, found);
      states_[id] = {healthy.latency, healthy.pools, healthy.tier, healthy.is_dead};
      if (healthy.is_dead) continue;
      if (speed < 1) lost[id] = healthy.capacity * (1 - speed);
      for (const ResourceId pool : healthy.pools)
        if (speed < 1 && pool != no_link) lost[pool] += lost[id];
      if (!healthy.host.empty()) vertices[healthy.host];
      const int from = vertices[healthy.from];
      if (healthy.to.empty()) continue;
      const int to = vertices[healthy.to];
      if (speed > 0) alive.push_back({from, to, id, healthy.capacity});
    }
    for (const auto& [id, loss] : lost) {
      states_[id].is_dead = loss / capacities_[id] > 1 - rounding;
      if (!states_[id].is_dead) capacities_[id] = capacities_[id] - loss;
    }
    return alive;
  }

  // The worst fault counts. Results name pools, so a fault may too; it then applies to every member.
  double speed_of(const Link& link, const std::vector<Fault>& faults, std::vector<bool>& found) const {
    std::vector<Link> aliases{link};
    for (const ResourceId pool : link.pools)
      if (pool != no_link) aliases.push_back(sound_->link(pool));
    double speed = 1;
    for (size_t i = 0; i < faults.size(); ++i) {
      if (std::ranges::none_of(aliases, [&](const Link& alias) { return names(faults[i], alias); })) continue;
      found[i] = true;
      speed = std::min(speed, faults[i].speed);
    }
    return speed;
  }

  [[noreturn]] static void refuse(const Fault& fault, const Vertices& vertices) {
    if (!fault.hosts.empty())
      throw InputError(fault.where, fmt::format("this job's machine has no host '{}' with a cable to the network; "
                                                "`collsim platform show --links` lists the names",
                                                *fault.hosts.begin()));
    const auto unknown =
        std::ranges::find_if(fault.ends, [&](const std::string& end) { return !vertices.contains(end); });
    throw InputError(fault.where,
                     (unknown != fault.ends.end()
                          ? fmt::format("no link of this job's machine ends at '{}'", *unknown)
                          : fmt::format("no link joins '{}' and '{}'", fault.ends.front(), fault.ends.back())) +
                         "; `collsim platform show --links` lists them");
  }

  std::unique_ptr<Network> sound_;
  uint64_t seed_;
  std::vector<Rate> capacities_;
  std::vector<State> states_;   ///< by link
  std::vector<int> vertex_of_;  ///< by device
  std::optional<Router> router_;
  mutable std::vector<ResourceId> path_;
};

}  // namespace

bool has_dead_links(const std::vector<Fault>& faults) { return std::ranges::count(faults, 0.0, &Fault::speed) > 0; }

bool is_dead(const Link& link, const std::vector<Fault>& faults) {
  return link.is_dead ||
         std::ranges::any_of(faults, [&](const Fault& fault) { return fault.speed == 0 && names(fault, link); });
}

std::unique_ptr<Network> with_link_faults(std::unique_ptr<Network> sound, const std::vector<Fault>& faults,
                                          const std::vector<DeviceId>& devices, uint64_t seed) {
  if (std::ranges::none_of(faults, &Fault::is_of_links)) return sound;
  return std::make_unique<FaultyNetwork>(std::move(sound), faults, devices, seed);
}

}  // namespace collsim
