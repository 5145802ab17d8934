#include "run/load.hpp"

#include "schedule/traffic.hpp"

namespace collsim {

Load count_load(const Schedule& schedule, std::optional<int> phase) {
  const std::vector<Bytes> zeros(schedule.call.ranks);
  Load load{zeros, zeros, zeros};
  schedule.operations.for_each([&](const Operation& op) {
    if (phase && schedule.traits_of(op).phase != *phase) return;
    for_each_hop(schedule, op, [&](const Hop& hop) {
      load.sent[hop.from] += hop.bytes;
      load.received[hop.to] += hop.bytes;
      load.reduced[hop.to] += hop.reduced;
      load.messages += hop.messages;
      load.total_sent += hop.bytes;
    });
  });
  return load;
}

Traffic count_traffic(const Schedule& schedule) {
  Traffic traffic;
  for (const Operation& op : schedule.operations)
    for_each_hop(schedule, op, [&](const Hop& hop) {
      if (hop.from == hop.to) return;
      PairTraffic& pair = traffic[{hop.from, hop.to}];
      pair.messages += hop.messages;
      pair.bytes += hop.bytes;
    });
  return traffic;
}

}  // namespace collsim
