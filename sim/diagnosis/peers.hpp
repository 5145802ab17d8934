#pragma once

#include "diagnosis/parts.hpp"

namespace collsim {

/// Parts whose runs are slow. There are several if just the same runs used them.
struct SlowParts {
  std::vector<const ClusterPart*> parts;
  std::vector<size_t> runs;
  double slowdown = 1;
};

struct PeerComparison {
  std::vector<SlowParts> slow_parts;  ///< the best supported first
  std::vector<size_t> unexplained;    ///< runs that are far slower than their peers, through no part's fault
};

/// Compares each run with the others of its test, and sets its `by_peers`. docs/diagnose.md gives the method.
PeerComparison compare_with_peers(std::vector<TimedRun>& runs, const std::vector<ClusterPart>& parts);

}  // namespace collsim
