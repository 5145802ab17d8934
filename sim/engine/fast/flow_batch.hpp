#pragma once

#include <algorithm>

#include "engine/engine.hpp"
#include "engine/fast/event_queue.hpp"

namespace collsim::fast {

/// Equal flows that start together, meet no others, and all get the same share of their tightest resource: a round of
/// ranks in lock step. That share is their fair rate until they all end, so they need no solver.
class FlowBatch {
 public:
  /// `capacities` must outlive it.
  explicit FlowBatch(const std::vector<Rate>& capacities) : capacities_(capacities), crossings_(capacities.size()) {}

  bool uses(ResourceId resource) const { return crossings_[resource] > 0; }
  bool empty() const { return tokens_.empty(); }
  bool is_gathering() const { return !tokens_.empty() && end_ == never; }
  Seconds end() const { return end_; }

  /// Whether the flow could still join.
  bool admits(const Flow& flow) const {
    return tokens_.empty() ||
           (end_ == never && flow.bytes == each_.bytes && flow.cap == each_.cap && flow.weight == each_.weight);
  }

  void add(const Flow& flow, Engine::Token token) {
    each_ = flow;
    for (const ResourceId resource : flow.resources) {
      ++crossings_[resource];
      resources_.push_back(resource);
    }
    route_ends_.push_back(resources_.size());
    tokens_.push_back(token);
  }

  /// Ends the gathering. Fails, and changes nothing, if the shares differ.
  bool try_set_off(Seconds now) {
    const Rate rate = share(0);
    for (size_t member = 1; member < tokens_.size(); ++member)
      if (share(member) != rate) return false;
    rate_ = rate;
    end_ = now + Seconds(each_.bytes / rate.value());
    return true;
  }

  /// Removes every flow, and calls `take(what is left of it, its token)`.
  template <class Take>
  void break_up(Seconds now, Take take) {
    const double bytes = end_ == never ? each_.bytes : (end_ - now).value() * rate_.value();
    for (size_t member = 0; member < tokens_.size(); ++member)
      take(Flow{route(member), bytes, each_.cap, each_.weight}, tokens_[member]);
    clear();
  }

  /// Removes the flows if they end by that time.
  void take_ended(Seconds time, std::vector<Engine::Token>& ended) {
    if (end_ > time) return;
    ended.insert(ended.end(), tokens_.begin(), tokens_.end());
    clear();
  }

 private:
  std::span<const ResourceId> route(size_t member) const {
    return {resources_.data() + route_ends_[member], resources_.data() + route_ends_[member + 1]};
  }

  Rate share(size_t member) const {
    Rate least = each_.cap;
    for (const ResourceId resource : route(member))
      least = std::min(least, capacities_[resource] / crossings_[resource]);
    return least;
  }

  void clear() {
    for (const ResourceId resource : resources_) crossings_[resource] = 0;
    resources_.clear();
    route_ends_.resize(1);
    tokens_.clear();
    end_ = never;
  }

  const std::vector<Rate>& capacities_;
  std::vector<uint32_t> crossings_;    ///< by resource
  std::vector<ResourceId> resources_;  ///< one route after the other
  std::vector<size_t> route_ends_{0};
  std::vector<Engine::Token> tokens_;
  Flow each_;  ///< but for its resources
  Rate rate_;
  Seconds end_ = never;
};

}  // namespace collsim::fast
