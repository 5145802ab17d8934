#pragma once

#include <map>
#include <unordered_map>

#include "libraries/nccl/hop_costs.hpp"
#include "libraries/nccl/ring_clock.hpp"
#include "schedule/streams.hpp"

namespace collsim {

/// What the slices of each stream would do to its pace, worked out once, before the replay (docs/nccl.md).
class StreamCosts {
 public:
  /// Throws CheckError if a ring is malformed.
  StreamCosts(const Schedule& schedule, const Platform& platform, HopPricer& pricer);

  /// The flow of a ring's `circulate` operation: all of its hops, capped at the pace that its slices allow.
  Flow circulation(const Operation& op) const;
  /// What the channels of that ring's slowest hop need for their bytes, however fast the links are.
  Seconds channel_time(const Operation& op) const;
  /// How long after that flow a hop of the ring has delivered its last slice.
  Seconds drain(const ScheduledOp& op) const { return drains_.at(op.id); }

  /// The cap on a flow that stands for the middle slices of one hop of a chain or a tree.
  Rate cap(const Operation& op, const HopCosts& hop) const;
  /// Of the exchange that the operation is in.
  Seconds longest_latency(const Operation& op) const { return slowest_[schedule_.traits_of(op).stream]; }

 private:
  struct TimedRing : RingStream {
    Flow circulation;
    std::vector<ResourceId> resources;
    std::vector<Route> routes;  ///< by hop
  };

  std::vector<std::vector<TimedRing*>> rings_side_by_side();
  Seconds time_alone(const HopCosts& hop) const;
  std::vector<TimedSteps> time_steps(const TimedRing& ring, const std::vector<double>& load,
                                     const std::vector<double>& presence) const;
  void pace(TimedRing& ring, const std::vector<double>& load);

  const Schedule& schedule_;
  const Platform& platform_;
  HopPricer& pricer_;
  std::map<int, TimedRing> rings_;  ///< by stream
  /// By stream: what the middle slices of a chain or a tree take on its slowest hop, or the latency of an exchange.
  std::vector<Seconds> slowest_;
  std::unordered_map<OpId, Seconds> drains_;
};

}  // namespace collsim
