#pragma once

#include <functional>
#include <memory>

#include "engine/engine.hpp"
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

/// A wait, then a flow. The flows' resources last until the model is next asked for a transfer.
struct Transfer {
  Seconds latency;
  Flow flow;
  int tier = 0;
  Flow beside;  ///< if it has bytes, it starts with `flow`, and both must end; alone, they take equally long
};

/// A message in the textbook's terms, without its overheads.
struct MessageCost {
  Seconds latency;
  double seconds_per_byte = 0;  ///< of payload, before the traits' wire factor
};

/// What an operation costs, in the order in which it is paid. By itself this is the LogP model over the platform's
/// routes: overheads at both ends, the route's latency, and a flow. A library overrides what it does otherwise.
///
/// No cost depends on an operation's offsets, or on its phase or round. Only transfer() and landing() depend on which
/// ranks it joins.
class CostModel {
 public:
  CostModel(const Schedule& schedule, const Platform& platform, const Software& software);
  virtual ~CostModel() = default;

  /// Paid by each rank on entering the call.
  virtual Seconds entry(const Call& /*call*/) const { return software_.call_overhead * delay_scale_; }
  virtual Handshake handshake(const ScheduledOp& op) const;
  /// Occupies the sender's lane.
  virtual Seconds issue(const ScheduledOp& op) const;
  /// Occupies it further, while an eager message is on its way.
  virtual Seconds tail(const ScheduledOp& /*op*/) const { return {}; }
  /// From one rank to another; without bytes for a local operation.
  virtual Transfer transfer(const ScheduledOp& op);
  /// Occupies the receiver's lane.
  virtual Seconds reception(const ScheduledOp& op) const;
  /// The latency of a put, which comes after its flow, since its sender does not wait for it.
  virtual Seconds landing(const ScheduledOp& op);
  /// The target's own work: a reduction, a local copy or a computation.
  virtual Seconds work(const ScheduledOp& op) const;

  /// Whether two operations that are alike may differ in their costs, by what else the schedule holds.
  virtual bool looks_at_neighbours() const { return false; }

  /// Adds what that transfer of the operation puts on each link, and returns the tier that it reaches.
  virtual int count_on_links(const ScheduledOp& op, const Transfer& moved, double times,
                             std::vector<double>& link_bytes);

  // For explanations.
  virtual MessageCost message_cost(const ScheduledOp& op);
  virtual double bytes_on_wire(const ScheduledOp& op);
  virtual Rate reduce_rate(const ScheduledOp& /*op*/) const { return platform_.spec().device.reduce_rate; }
  /// What a ring's `circulate` needs for its bytes, however fast the links are.
  virtual Seconds least_circulation(const ScheduledOp& /*op*/) const { return {}; }
  /// Begins the sentence "... a transfer to 20 GB/s".
  virtual const char* what_caps() const { return "the library holds"; }

 protected:
  virtual Rate copy_rate(const ScheduledOp& /*op*/) const { return platform_.spec().device.copy_rate; }
  /// What the sender and the receiver each spend on a message's bytes.
  virtual Seconds buffering(const ScheduledOp& op) const;
  bool is_eager(const Operation& op) const {
    return software_.eager_limit && schedule_.payload(op) <= *software_.eager_limit;
  }
  /// The route and the bytes, as they are without any library.
  Transfer plain_transfer(const ScheduledOp& op);

  const Schedule& schedule_;
  const Platform& platform_;
  const Software& software_;
  const double delay_scale_ = platform_.spec().software->delay_scale;
  Route route_;
};

/// The cost model of each of a schedule's operations.
struct Costs {
  std::vector<std::unique_ptr<CostModel>> models;
  std::vector<CostModel*> by_traits;
  std::vector<Seconds> entries;  ///< by call
  Seconds program_entry;         ///< which the entry into a rank's first call includes

  CostModel& of(const Operation& op) const { return *by_traits[op.traits]; }
};

/// Overwrites `route` with the links that a transfer crosses; through a switch, the union of its branches.
void find_route(const Schedule& schedule, const Platform& platform, const Operation& op, Route& route);

/// The rate of a flow that has its links to itself.
Rate rate_alone(const Platform& platform, std::span<const ResourceId> links, Rate cap = unlimited);

}  // namespace collsim
