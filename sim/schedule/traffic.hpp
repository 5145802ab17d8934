#pragma once

#include "schedule/schedule.hpp"

namespace collsim {

/// Payload that an operation moves from one rank to another, or reduces on one.
struct Hop {
  Rank from = 0;
  Rank to = 0;
  int64_t messages = 0;
  Bytes bytes;
  Bytes reduced;  ///< on `to`
};

/// Calls `visit(hop)` for what an operation carries, in all repeats of its loops. Work on one rank has no messages and
/// no bytes, but may reduce. A switch's multicast or reduction counts once for each other rank in its group.
template <class Visit>
void for_each_hop(const Schedule& schedule, const Operation& op, Visit visit) {
  const int64_t times = schedule.times(op);
  const Bytes payload = schedule.payload(op) * times;
  const Bytes reduced = op.action == Action::reduce ? payload : Bytes();
  const int64_t messages = schedule.traits_of(op).messages * times;
  if (op.is_local()) {
    visit(Hop{op.from, op.to, 0, Bytes(), reduced});
  } else if (op.from != op.to) {
    visit(Hop{op.from, op.to, messages, payload, reduced});
  } else if (const Traits& traits = schedule.traits_of(op); traits.is_in_fabric()) {
    // Each rank sends once and receives once, which is counted on the way up, as a message to the next.
    for (size_t i = 0; op.action == Action::switch_reduce && i < traits.group.size(); ++i)
      visit(Hop{traits.group[i], traits.group[(i + 1) % traits.group.size()], messages, payload});
  } else {
    for (const Rank other : schedule.traits_of(op).group)
      if (other != op.from)
        visit(op.action == Action::multicast ? Hop{op.from, other, messages, payload}
                                             : Hop{other, op.to, messages, payload});
  }
}

}  // namespace collsim
