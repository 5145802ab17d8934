#pragma once

#include <span>

#include "engine/engine.hpp"
#include "platform/platform.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

/// How one transfer crosses the machine.
struct Crossing {
  Route route;           ///< its latency includes the transport's own
  double expansion = 1;  ///< bytes on the wire for each byte of payload
  Rate cap = unlimited;  ///< on the wire, for all of its channels together
  double bytes = 0;      ///< on the wire
  Seconds pause;         ///< before the flow: what its slices cost their channel, beside their bytes
  /// If the NICs also spend time on each message: their links, and all that it occupies them, counted in bytes.
  std::array<ResourceId, 2> nics{};
  double nic_bytes = 0;

  std::span<const ResourceId> nic_links() const { return {nics.data(), nics[0] == nics[1] ? 1U : 2U}; }
};

/// Works out crossings from the platform's routes and a library's software.
class Wire {
 public:
  Wire(const Schedule& schedule, const Platform& platform) : schedule_(schedule), platform_(platform) {}

  /// Valid until the next call.
  const Crossing& crossing(const Operation& op);

  /// What an operation of NCCL's costs its rank before it starts. Only a wait can: one with threads stands for the
  /// kernel's launch, and one with a count for the copy with which it ends.
  Seconds kernel_time(const Operation& op) const;

 private:
  void route_through_switch(const Operation& op);
  void apply_protocol(const Operation& op, const Traits& traits);

  const Schedule& schedule_;
  const Platform& platform_;
  const SoftwareStack& software_ = *platform_.spec().software;
  Crossing crossing_;
};

}  // namespace collsim
