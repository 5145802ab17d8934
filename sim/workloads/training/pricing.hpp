#pragma once

#include "platform/training_costs.hpp"
#include "workloads/training/call_times.hpp"
#include "workloads/training/stages.hpp"

namespace collsim::training {

/// A block with its times.
struct PricedBlock {
  std::optional<CallId> call;
  Seconds exposed;  ///< of the call, before the computing starts
  Seconds beside;   ///< the rest of it
  Seconds compute;
};

/// One pass through one part.
struct PricedPart {
  std::vector<PricedBlock> blocks;
  Seconds floor;    ///< that the host needs to launch it
  TimeSplit alone;  ///< if no other call runs meanwhile
};

/// What a stage's work takes on a platform. A stage goes at the pace of its slowest GPU.
class StagePricing {
 public:
  StagePricing(int stage, const ParallelLayout& layout, const Platform& platform, const std::vector<StageCall>& calls,
               const CallTimes& times);

  PricedPart of(Part part, bool is_backward, const StagePlan& plan) const;
  Seconds update() const;

 private:
  Seconds compute_time(const Block& block) const;

  int stage_;
  const ParallelLayout& layout_;
  const DeviceSpec& device_;
  const TrainingCosts& costs_;
  const std::vector<StageCall>& calls_;
  const CallTimes& times_;
  double slowness_ = 0;
};

}  // namespace collsim::training
