#pragma once

#include <unordered_map>

#include "engine/wire.hpp"
#include "libraries/nccl/ring_clock.hpp"

namespace collsim {

/// What the slices of each stream would do to its pace, worked out once, before the replay (docs/nccl.md).
class Streams {
 public:
  Streams(const Schedule& schedule, const Platform& platform);

  /// The flow of a ring's `circulate` operation: all of its hops, capped at the pace that its slices allow.
  Flow circulation(const Operation& op) const;
  /// What the channels of that ring's slowest hop need for their bytes, however fast the links are.
  Seconds channel_time(const Operation& op) const;
  /// How long after that flow a hop of the ring has delivered its last slice.
  Seconds drain(const Operation& op) const { return drains_.at(&op); }
  /// The cap on a flow that stands for the middle slices of one hop of a chain or a tree.
  Rate cap(const Operation& op, const Crossing& crossing) const;

 private:
  struct Pace {
    std::vector<const Operation*> members;  ///< of a ring: its transfers, hop by hop, once or twice round
    Flow flow;
    std::vector<ResourceId> resources;
    std::vector<Route> routes;  ///< of a ring, by hop
    Seconds slowest;            ///< of a chain or a tree: what the middle slices take on its slowest hop, alone
  };

  Seconds time_alone(const Crossing& crossing) const;
  std::vector<TimedSteps> time_laps(const Stream& stream, const Pace& pace, const std::vector<double>& load,
                                    const std::vector<double>& presence) const;
  void pace_ring(const Stream& stream, Pace& pace, const std::vector<double>& load);

  const Schedule& schedule_;
  const Platform& platform_;
  Wire wire_;
  std::unordered_map<const Stream*, Pace> paces_;
  std::unordered_map<const Operation*, Seconds> drains_;
};

}  // namespace collsim
