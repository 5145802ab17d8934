#pragma once

#include <unordered_map>
#include <unordered_set>

#include "engine/wire.hpp"
#include "libraries/mpi/software.hpp"
#include "platform/software.hpp"

namespace collsim {

/// What MPI's messages and local work cost beyond the overheads and the route (docs/model.md).
/// It knows operations by their address, so they must be the schedule's own, not copies.
class MpiCosts {
 public:
  MpiCosts(const Schedule& schedule, const Platform& platform, const MpiSoftware& software);

  bool is_eager(const Operation& op) const {
    return software_.eager_limit && schedule_.payload(op) <= *software_.eager_limit;
  }
  /// Moving a reduction's buffers to the host and back.
  Seconds staging() const;
  /// What the sender and the receiver each spend on a message's bytes.
  Seconds buffering(const Operation& op) const;
  /// What the sender of an eager message spends on the rest, while the first fragment travels.
  Seconds later_fragments(const Operation& op) const;
  Seconds rendezvous_overhead() const { return software_.rendezvous_overhead; }
  Seconds latency(const Operation& op, const Route& route) const;
  /// Its resources last until the next call.
  Flow flow(const Operation& op, const Crossing& crossing);
  /// The target's work on it.
  Seconds work(const Operation& op) const;
  Rate reduce_rate() const { return calls_[0].reduce_rate; }

 private:
  // What depends on the call that an operation belongs to.
  struct CallCosts {
    MpiSoftware software;
    Rate copy_rate;
    Rate reduce_rate;
    Collective collective;
    Count vector = 0;  ///< the length of the larger buffer
    Count scratch_count = 0;
  };

  const CallCosts& call_of(const Operation& op) const { return calls_[schedule_.traits_of(op).call]; }
  bool stays_in_node(const Operation& op) const;
  void stripe(const Operation& op, Flow& flow);
  void find_exchanges();
  void find_first_touches();

  const Schedule& schedule_;
  const Platform& platform_;
  const MpiSoftware software_;
  std::vector<CallCosts> calls_;
  std::unordered_map<const Operation*, Bytes> first_touches_;
  std::unordered_set<const Operation*> exchanges_;
  Route stripe_;
  std::vector<ResourceId> stripes_;
};

}  // namespace collsim
