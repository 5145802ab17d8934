#pragma once

#include "workloads/training/blocks.hpp"

namespace collsim::training {

/// One part of the model on a stage, and the data-parallel calls around it.
struct Unit {
  Part part = Part::layer;
  std::vector<CallId> first_gathers;     ///< before its first forward pass
  std::vector<CallId> forward_gathers;   ///< before each
  std::vector<CallId> backward_gathers;  ///< before each backward pass
  std::vector<CallId> scatters;          ///< after each
  std::vector<CallId> last_reductions;   ///< after its last
};

/// All that a stage computes and sends in a step. How long that takes is left open.
struct StagePlan {
  std::array<PartBlocks, 3> blocks;       ///< by Part; only of those that it has
  std::vector<std::vector<Unit>> chunks;  ///< each from first to last
  std::optional<CallId> send_forward;
  std::optional<CallId> send_backward;
  std::optional<CallId> tied_gradients;  ///< of the first stage, with the last
  std::vector<CallId> before_update;
  std::vector<CallId> after_update;

  const std::vector<Block>& blocks_in(Part part, bool is_backward) const {
    const PartBlocks& both = blocks[static_cast<size_t>(part)];
    return is_backward ? both.backward : both.forward;
  }
};

/// Adds the stage's calls to `calls`. Throws NotApplicable and TooLarge.
StagePlan plan_stage(int stage, const ParallelLayout& layout, CallTable& calls);

}  // namespace collsim::training
