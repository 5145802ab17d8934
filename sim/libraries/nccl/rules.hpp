#pragma once

#include "libraries/rules.hpp"

namespace collsim {

/// For collsim's tuner plugin, and for NCCL's example of one.
std::unique_ptr<RuleFormat> nccl_format(const ExportOptions& options);

/// The protocols worth trying for one of NCCL's algorithms; none for its sends and receives.
std::vector<Setting> nccl_trial_protocols(const Candidate& candidate);

}  // namespace collsim
