#pragma once

#include "libraries/nccl/stream_costs.hpp"

namespace collsim {

/// What NCCL's kernels cost (docs/nccl.md). An operation by another transport costs what it does without a library.
class NcclCosts : public CostModel {
 public:
  NcclCosts(const Schedule& schedule, const Platform& platform);

  Seconds issue(const ScheduledOp& op) const override;
  Transfer transfer(const ScheduledOp& op) override;
  Seconds landing(const ScheduledOp& op) override;
  Seconds work(const ScheduledOp& op) const override { return is_own(op) ? Seconds() : CostModel::work(op); }
  int count_on_links(const ScheduledOp& op, const Transfer& moved, double times,
                     std::vector<double>& link_bytes) override;

  MessageCost message_cost(const ScheduledOp& op) override;
  double bytes_on_wire(const ScheduledOp& op) override;
  Rate reduce_rate(const ScheduledOp& op) const override { return is_own(op) ? unlimited : CostModel::reduce_rate(op); }
  Seconds least_circulation(const ScheduledOp& op) const override { return streams_.channel_time(op); }
  const char* what_caps() const override { return "NCCL's channels hold"; }

 private:
  bool is_own(const Operation& op) const { return is_own_[op.traits]; }
  void split_at_nics(const HopCosts& hop, Transfer& moved);

  const NcclSoftware& nccl_ = platform_.spec().software->get<NcclSoftware>();
  std::vector<bool> is_own_;          ///< by traits
  std::vector<Seconds> proxy_times_;  ///< by call
  HopPricer pricer_{schedule_, platform_};
  StreamCosts streams_{schedule_, platform_, pricer_};
  std::vector<ResourceId> other_links_;
};

}  // namespace collsim
