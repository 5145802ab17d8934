#pragma once

#include "workloads/training/calls.hpp"
#include "workloads/training/layout.hpp"

namespace collsim::training {

/// A call, and the computing that follows it or runs beside it. Either may be missing.
struct Block {
  enum class Overlap { none, partial, full };

  std::optional<CallId> call;
  Overlap overlap = Overlap::none;  ///< `partial` is as far as software.training.tensor_exposure says
  Flops products;
  double width = 1;  ///< the narrower side of their matrices
  Flops attention;
  Seconds measured;
  bool is_backward = false;  ///< unlike a forward pass that is recomputed
};

/// What a rank does for one microbatch in one part of the model.
struct PartBlocks {
  std::vector<Block> forward;
  std::vector<Block> backward;
};

/// Adds the tensor, context and expert collectives of that part and stage to `calls`. Throws NotApplicable.
PartBlocks blocks_of(Part part, int stage, const ParallelLayout& layout, CallTable& calls);

}  // namespace collsim::training
