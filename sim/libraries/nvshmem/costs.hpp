#pragma once

#include "engine/cost_model.hpp"
#include "libraries/nvshmem/software.hpp"

namespace collsim {

/// A put that a proxy thread hands to the network, while the sender goes on.
inline constexpr Transport proxy_transport{"proxy", Transport::Kind::put};

/// Whether NVSHMEM's threads or its proxy carry the operation.
inline bool is_nvshmems(const Traits& traits) { return traits.threads > 0 || traits.transport == proxy_transport; }

/// What puts cost, and the copies and fences of the threads that make them (docs/nvshmem.md).
class NvshmemCosts : public CostModel {
 public:
  NvshmemCosts(const Schedule& schedule, const Platform& platform);

  Handshake handshake(const ScheduledOp& op) const override;
  Seconds issue(const ScheduledOp& op) const override;
  Transfer transfer(const ScheduledOp& op) override;
  Seconds landing(const ScheduledOp& op) override { return by_proxy(op) ? Seconds() : CostModel::landing(op); }
  Seconds work(const ScheduledOp& op) const override;
  const char* what_caps() const override { return "the threads that put hold"; }

 private:
  bool by_proxy(const Operation& op) const { return schedule_.traits_of(op).transport == proxy_transport; }
  /// How fast the operation's threads copy.
  Rate thread_rate(const Traits& traits) const {
    return nvshmem_.rate_of(traits.threads) / cache_factors_[traits.call];
  }

  const NvshmemSoftware& nvshmem_ = platform_.spec().software->get<NvshmemSoftware>();
  std::vector<double> cache_factors_;  ///< by call
};

}  // namespace collsim
