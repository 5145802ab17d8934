#pragma once

#include "workloads/training/calls.hpp"

namespace collsim::training {

/// What replaying each of a step's calls alone has shown. Links of one tier that the same calls use form a class, for
/// which its busiest link stands. Only the classes that overlapping calls could congest are kept.
struct CallTimes {
  struct Load {
    int link_class = 0;
    double utilisation = 0;  ///< over the call's time
  };
  struct Entry {
    Seconds time;
    std::vector<Load> loads;
    std::vector<double> tier_bytes;
  };

  std::vector<Entry> calls;
  int link_classes = 0;
};

/// Replays each call with all of its groups side by side. Throws CheckError on a deadlock.
CallTimes time_calls(const std::vector<StageCall>& calls, const Platform& platform, EngineKind engine);

}  // namespace collsim::training
