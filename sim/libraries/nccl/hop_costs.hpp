#pragma once

#include "engine/cost_model.hpp"
#include "libraries/nccl/software.hpp"
#include "libraries/nccl/transports.hpp"

namespace collsim {

/// What one slice of one channel costs on a hop under NCCL's protocols, in the order in which it is paid
/// (docs/nccl.md).
struct SliceCosts {
  Seconds pause;         ///< during which the hop sends nothing
  double bytes = 0;      ///< that then flow
  Seconds least_time;    ///< for that flow, however fast the links are
  Seconds latency;       ///< after it, beyond the route's own
  Seconds nic_overhead;  ///< occupies each NIC beside those bytes
  Seconds nic_gap;       ///< the least that a NIC spends on the slice

  bool delays_nics() const { return nic_overhead > Seconds() || nic_gap > Seconds(); }
  /// For how long the slice occupies a NIC of that rate.
  Seconds nic_time(Rate nic) const { return std::max(Seconds(bytes / nic.value()) + nic_overhead, nic_gap); }
};

/// The same for all the slices of one operation, on all of its channels.
struct HopCosts {
  Route route;           ///< its latency includes the protocol's own
  double expansion = 1;  ///< bytes on the wire for each byte of payload
  Rate cap = unlimited;  ///< on the wire
  double bytes = 0;      ///< on the wire
  Seconds pause;         ///< before the flow: what its slices cost their channel, beside their bytes
  /// If the NICs also spend time on each message: their links, and all that it occupies them, counted in bytes.
  std::array<ResourceId, 2> nics{};
  double nic_bytes = 0;

  std::span<const ResourceId> nic_links() const { return {nics.data(), nics[0] == nics[1] ? 1U : 2U}; }
};

/// Works both out, for operations whose transport is one of NCCL's.
class HopPricer {
 public:
  HopPricer(const Schedule& schedule, const Platform& platform) : schedule_(schedule), platform_(platform) {}

  SliceCosts slice_costs(const Operation& op, Bytes slice) const;
  /// Valid until the next call.
  const HopCosts& hop_costs(const Operation& op);

 private:
  const Schedule& schedule_;
  const Platform& platform_;
  const NcclSoftware& nccl_ = platform_.spec().software->get<NcclSoftware>();
  const bool spans_network_ = std::ranges::any_of(
      platform_.machine().slots, [&](const Slot& slot) { return slot.domain != platform_.machine().slots[0].domain; });
  using Key = std::tuple<Rank, Rank, uint32_t, Count, Action>;
  std::optional<Key> latest_key_;
  HopCosts latest_;
};

}  // namespace collsim
