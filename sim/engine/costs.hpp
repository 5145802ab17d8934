#pragma once

#include "engine/engine.hpp"
#include "engine/timeline.hpp"
#include "libraries/mpi/costs.hpp"
#include "libraries/nccl/streams.hpp"
#include "libraries/nvshmem/costs.hpp"
#include "platform/platform.hpp"
#include "platform/software.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

/// When a transfer leaves, and when its sender is free of it.
enum class Handshake : uint8_t {
  eager,        ///< leaves at once, and frees the sender at once
  synchronous,  ///< leaves when the receive is posted, and frees the sender on arrival
  rendezvous,   ///< the same, after a request has gone there and an answer has come back
  one_sided,    ///< leaves at once, and frees the sender on arrival
};

/// What an operation costs, in the order in which it is paid.
class Costs {
 public:
  /// A wait, then a flow. The flow's resources last until the next call.
  struct Passage {
    Seconds latency;
    Flow flow;
    int tier = 0;
    Flow beside;  ///< if it has bytes, it starts with `flow`, and both must end; alone, they take equally long
  };

  Costs(const Schedule& schedule, const Platform& platform, Library library);

  Seconds call_overhead() const { return software_.call_overhead * delay_scale_ + staging_; }
  Handshake handshake(const Operation& op) const;
  /// Occupies the sender's lane.
  Seconds issue(const Operation& op) const;
  /// Occupies it further, while an eager message is on its way.
  Seconds tail(const Operation& op) const { return mpi_.later_fragments(op); }
  /// From one rank to another; without bytes for a local operation.
  Passage passage(const Operation& op);
  /// Occupies the receiver's lane.
  Seconds reception(const Operation& op) const;
  /// The latency of a put or a slice, which comes after its flow, since its sender does not wait for it.
  Seconds landing(const Operation& op) const;
  /// The target's own work: a reduction, a local copy or a computation.
  Flow work(const Operation& op);
  const Streams& streams() const { return streams_; }
  Rate reduce_rate() const { return mpi_.reduce_rate(); }

  /// Adds the operation's latest passage to the bytes by tier and by link.
  void tally(const Operation& op, const Passage& passage, Timeline& timeline) const;

 private:
  void split_at_nics(const Crossing& crossing, Passage& passage);
  bool is_ring_hop(const Operation& op) const;
  bool flows_first(const Operation& op) const;

  const Schedule& schedule_;
  const Platform& platform_;
  const Software& software_;
  double delay_scale_ = platform_.spec().software->delay_scale;
  mutable Wire wire_;
  Streams streams_;
  MpiCosts mpi_;
  NvshmemCosts nvshmem_;
  Seconds staging_ = mpi_.staging();
  ResourceId device_ = 0;
  std::vector<ResourceId> other_links_;
};

}  // namespace collsim
