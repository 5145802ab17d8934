#pragma once

#include "schedule/schedule.hpp"

namespace collsim {

/// Proves that a schedule computes its collective in every order that its dependencies allow, whether its messages
/// are eager or rendezvous. The cost does not depend on the byte size. Throws CheckError at the first fault.
void check(const Schedule& schedule);

/// False if it has a `custom` call that does more than compute. Of that, check() proves only that it cannot deadlock.
bool states_its_purpose(const Schedule& schedule);

}  // namespace collsim
