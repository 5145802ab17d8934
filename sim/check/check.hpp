#pragma once

#include "schedule/schedule.hpp"

namespace collsim {

/// Proves that a schedule computes its collective in every order that its dependencies allow, whether its messages
/// are eager or rendezvous. The cost does not depend on the byte size. Throws CheckError at the first fault.
/// Of a custom schedule, which states no purpose, it proves only that it cannot deadlock.
void check(const Schedule& schedule);

}  // namespace collsim
