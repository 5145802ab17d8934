#pragma once

#include "engine/fast/event_queue.hpp"
#include "engine/fast/heap.hpp"
#include "engine/fast/usage.hpp"

namespace collsim::fast {

/// When the flows of each group end. As in fair queueing, a group has a virtual time: the bytes that it has sent for
/// each unit of weight. Each member ends at a fixed virtual time, so a change of rate does not touch the members.
class VirtualTimes {
 public:
  void add_group() {
    groups_.emplace_back();
    end_places_.push_back(none);
  }

  /// Brings the group's virtual time up to now, at the level that it has had since the last call.
  void advance(LimitId id, double level, Seconds now) {
    Group& group = groups_[id];
    // An empty group starts again from 0, which keeps the times precise.
    group.time = group.finishes.empty() ? 0 : group.time + level * (now - group.as_of).value();
    group.as_of = now;
  }

  /// These take and return what the flow has left to send, for each unit of its weight.
  void join(FlowId flow, LimitId id, double left) {
    if (flow >= finish_places_.size()) finish_places_.resize(flow + 1, none);
    groups_[id].finishes.set(flow, groups_[id].time + left, finish_places_);
  }
  double leave(FlowId flow, LimitId id) {
    Group& group = groups_[id];
    const double finish = group.finishes.key(flow, finish_places_);
    group.finishes.erase(flow, finish_places_);
    return finish - group.time;
  }

  FlowId first_flow(LimitId id) const { return groups_[id].finishes.top().id; }
  Seconds first_end(LimitId id, double level) const {
    const Group& group = groups_[id];
    if (group.finishes.empty()) return never;
    return group.as_of + Seconds(std::max(0.0, group.finishes.top().key - group.time) / level);
  }

  /// Among the groups that are scheduled.
  Seconds next_end() const { return ends_.empty() ? never : Seconds(ends_.top().key); }
  LimitId next_group() const { return ends_.top().id; }
  void schedule(LimitId id, double level) {
    if (groups_[id].finishes.empty()) return unschedule(id);
    ends_.set(id, first_end(id, level).value(), end_places_);
  }
  void unschedule(LimitId id) { ends_.erase(id, end_places_); }

 private:
  struct Group {
    double time = 0;
    Seconds as_of;
    Heap finishes;
  };

  std::vector<Group> groups_;
  Heap::Places finish_places_;
  Heap ends_;
  Heap::Places end_places_;
};

}  // namespace collsim::fast
