#pragma once

#include "workloads/training/spec.hpp"

namespace collsim::training {

/// One microbatch's way through one chunk of a stage.
struct Pass {
  bool is_backward = false;
  int chunk = 0;
  int microbatch = 0;
};

/// Parameters of which one rank holds a share.
struct Weights {
  double dense = 0;    ///< which the data-parallel ranks have in common
  double experts = 0;  ///< which only the ranks with the same experts have
};

/// How a step is spread over a job. Ranks vary fastest by tensor, then by context, data and pipeline.
struct ParallelLayout {
  /// Throws NotApplicable where something does not divide, and TooLarge.
  ParallelLayout(const Spec& given, int ranks);

  const Spec& spec;
  int stage_ranks = 1;
  int data = 1;
  int microbatches = 1;
  int shard_ranks = 1;                   ///< among which ZeRO divides the dense parameters
  int expert_shard_ranks = 1;            ///< and the experts'
  std::vector<std::vector<int>> layers;  ///< by stage and chunk

  int last_stage() const { return spec.pipeline - 1; }
  int layers_of(int stage) const;
  /// From first to last.
  std::vector<Part> parts_of(int stage, int chunk) const;
  /// Each matrix of a part, from last to first.
  std::vector<Weights> matrices_of(Part part) const;
  Weights weights_of(Part part) const;
  Weights weights_of(int stage) const;
  /// A rank's share of them under ZeRO.
  double shard_of(const Weights& weights) const {
    return weights.dense / shard_ranks + weights.experts / expert_shard_ranks;
  }
  /// In the order in which the stage runs them: 1F1B, interleaved if it has several chunks.
  std::vector<Pass> passes_of(int stage) const;
  std::string description() const;
};

}  // namespace collsim::training
