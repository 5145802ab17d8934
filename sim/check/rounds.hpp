#pragma once

#include "schedule/schedule.hpp"

namespace collsim {

/// Proves a collective that is in rounds, without its dependencies. Rounds cannot deadlock, and a rank's steps follow
/// one another, so only the operations of one step can race; the data is then followed round by round.
///
/// False says only that this found no proof. The full check then finds one, or names the fault.
bool prove_by_rounds(const Schedule& schedule);

}  // namespace collsim
