#pragma once

#include <memory>

#include "platform/network.hpp"
#include "platform/spec.hpp"

namespace collsim {

bool has_dead_links(const std::vector<Fault>& faults);

/// Whether the link is unplugged, or a fault names it as dead.
bool is_dead(const Link& link, const std::vector<Fault>& faults);

/// The network with those of the `faults` that name links. A route that meets a dead link is hashed again, as
/// switches do; if that does not help, it takes the quickest path that is left. A dead link keeps its capacity.
/// Throws InputError on a link that is not there, or if the dead links cut some of the `devices` off.
std::unique_ptr<Network> with_link_faults(std::unique_ptr<Network> sound, const std::vector<Fault>& faults,
                                          const std::vector<DeviceId>& devices, uint64_t seed);

}  // namespace collsim
