#pragma once

#include "schedule/schedule.hpp"

namespace collsim::test {

/// The checker's oracle, which shares none of its logic: runs a schedule on real integers, in orders that put each
/// event in turn as late and as early as it can be, and compares the outputs with the collective's definition.
bool computes_its_collective(const Schedule& schedule);

}  // namespace collsim::test
