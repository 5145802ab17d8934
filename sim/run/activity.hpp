#pragma once

#include "run/critical_path.hpp"

namespace collsim {

/// Something that a rank is seen to do for a while: a message on its way, or work on the device.
struct Activity {
  Term term = Term::transfer;  ///< transfer for a message, else the kind of work
  Rank rank = 0;
  Rank peer = 0;  ///< whom a message is for; the rank itself for work, and for what a switch spreads or sums
  Seconds begin;
  Seconds end;
  OpId op = 0;
};

/// In order of their beginning. The replay must have timed its operations.
std::vector<Activity> activities(const Observation& seen);

}  // namespace collsim
