#pragma once

#include "diagnosis/diagnosis.hpp"
#include "diagnosis/series.hpp"

namespace collsim {

/// Something that can be at fault, and the runs that it would slow.
struct ClusterPart {
  PartKind kind = PartKind::host;
  std::string name;
  std::vector<size_t> runs;  ///< ascending
};

/// The runs' hosts and, if their platform lists its fabric, the leaves and the links between switches that they use.
std::vector<ClusterPart> parts_used_by(const std::vector<TimedRun>& runs, std::vector<std::string>& warnings);

/// A sentence on where the host is plugged in; empty unless the platform's fabric lists it.
std::string cables_of(const std::string& host, const PlatformSpec& spec);

}  // namespace collsim
