#pragma once

#include <boost/container/small_vector.hpp>

#include "engine/engine.hpp"
#include "engine/fast/event_queue.hpp"

namespace collsim::fast {

/// Flows that have their resources to themselves. Their ends are known when they start, so they need no solver.
class LoneFlows {
 public:
  explicit LoneFlows(size_t resources) : owners_(resources, none) {}

  bool uses(ResourceId resource) const { return owners_[resource] != none; }
  /// No flow ends before this.
  Seconds next_end() const { return ends_.next(); }

  /// The flow takes `rate` until `end`. Fails, and changes nothing, if one of its resources is in use or repeated.
  bool try_add(const Flow& flow, Rate rate, Seconds end, Engine::Token token) {
    const uint32_t id = flows_.acquire();
    Lone& lone = flows_[id];
    lone.resources.clear();
    for (const ResourceId resource : flow.resources) {
      if (uses(resource)) {
        remove(id);
        return false;
      }
      owners_[resource] = id;
      lone.resources.push_back(resource);
    }
    lone.token = token;
    lone.end = end;
    lone.rate = rate;
    lone.cap = flow.cap;
    lone.weight = flow.weight;
    ends_.add(end, id);
    return true;
  }

  /// Removes the flow that uses the resource, and calls `take(what is left of it, its token)`.
  template <class Take>
  void evict(ResourceId resource, Seconds now, Take take) {
    const uint32_t id = owners_[resource];
    const Lone& lone = flows_[id];
    const double bytes = (lone.end - now).value() * lone.rate.value();
    take(Flow{{lone.resources.data(), lone.resources.size()}, bytes, lone.cap, lone.weight}, lone.token);
    remove(id);
  }

  /// Removes the flows that end by that time.
  void take_ended(Seconds time, std::vector<Engine::Token>& ended) {
    while (ends_.next() <= time)
      ends_.take_next([&](uint32_t id) {
        if (flows_[id].end > time) return;  // the entry is that of an evicted flow
        ended.push_back(flows_[id].token);
        remove(id);
      });
  }

 private:
  struct Lone {  // NOLINT(bugprone-exception-escape): small_vector's move never has to allocate
    boost::container::small_vector<ResourceId, 6> resources;
    Engine::Token token;
    Seconds end;
    Rate rate;
    Rate cap;
    double weight;
  };

  void remove(uint32_t id) {
    for (const ResourceId resource : flows_[id].resources) owners_[resource] = none;
    flows_[id].end = never;
    flows_.release(id);
  }

  Pool<Lone> flows_;
  std::vector<uint32_t> owners_;  ///< by resource
  EventQueue<uint32_t> ends_;
};

}  // namespace collsim::fast
