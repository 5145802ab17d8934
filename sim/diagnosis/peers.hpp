#pragma once

#include "diagnosis/parts.hpp"

namespace collsim {

/// Parts whose runs are slow. There are several if just the same runs used them.
struct Accusation {
  std::vector<const ClusterPart*> parts;
  std::vector<size_t> runs;
  double slowdown = 1;
};

struct PeerComparison {
  std::vector<Accusation> accusations;  ///< the best supported first
  std::vector<size_t> unexplained;      ///< runs that are far slower than their peers, through no part's fault
};

/// Holds each run against the others of its test, and sets its `by_peers`. docs/diagnose.md gives the method.
PeerComparison compare_with_peers(std::vector<TimedRun>& runs, const std::vector<ClusterPart>& parts);

}  // namespace collsim
