#pragma once

#include <unordered_map>
#include <unordered_set>

#include "engine/cost_model.hpp"
#include "libraries/mpi/software.hpp"

namespace collsim {

/// What MPI's messages and local work cost beyond the overheads and the route (docs/model.md).
class MpiCosts : public CostModel {
 public:
  MpiCosts(const Schedule& schedule, const Platform& platform);

  Seconds entry(const Call& call) const override {
    return CostModel::entry(call) + mpi_.staging_time(call, delay_scale_);
  }
  Seconds issue(const ScheduledOp& op) const override;
  Seconds tail(const ScheduledOp& op) const override;
  Transfer transfer(const ScheduledOp& op) override;
  Seconds work(const ScheduledOp& op) const override;
  bool looks_at_neighbours() const override { return !first_touches_.empty() || !exchanges_.empty(); }
  Rate reduce_rate(const ScheduledOp& op) const override { return call_of(op).reduce_rate; }
  const char* what_caps() const override { return "MPI holds"; }

 private:
  // What depends on the call that an operation belongs to.
  struct CallCosts {
    MpiSoftware software;
    Rate copy_rate;
    Rate reduce_rate;
    Count vector = 0;  ///< the length of the larger buffer
    Count scratch_count = 0;
    bool is_cached = false;  ///< whether most of its buffers stay in the cache
  };

  Rate copy_rate(const ScheduledOp& op) const override { return call_of(op).copy_rate; }
  Seconds buffering(const ScheduledOp& op) const override;

  const CallCosts& call_of(const Operation& op) const { return calls_[schedule_.traits_of(op).call]; }
  Seconds piece_overheads(const Operation& op) const;
  bool stays_in_node(const Operation& op) const;
  Seconds latency(const Operation& op, Seconds of_route) const;
  void limit(const ScheduledOp& op, Flow& flow);
  void bypass_bus(const Operation& op, Flow& flow);
  void stripe(const Operation& op, Flow& flow);
  void find_exchanges();
  void find_first_touches();

  const MpiSoftware& mpi_ = platform_.spec().software->get<MpiSoftware>();
  std::vector<CallCosts> calls_;
  std::unordered_map<OpId, Bytes> first_touches_;
  std::unordered_set<OpId> exchanges_;
  Route stripe_;
  std::vector<ResourceId> stripes_;
  std::array<ResourceId, 2> ports_{};
};

}  // namespace collsim
