#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim::textbook {

/// A collective that is one step of another. Ranks are those of the builder that it runs in.
struct Stage {
  Collective collective = Collective::allreduce;
  std::vector<Rank> members;
  Count count = 0;
  Vector input;  ///< where the buffers start; the stage takes the length that it needs
  Vector output;
  int root = 0;  ///< an index into `members`
};

/// Writes the stage into `b`, by any algorithm or selector of its collective. Throws NotApplicable.
void run_stage(Builder& b, const Problem& problem, const Stage& stage, const Algorithm& algorithm,
               const Settings& settings = {});
void run_stage(Builder& b, const Problem& problem, const Stage& stage, std::string_view algorithm);

inline Vector inputs_of(const Builder& b) {
  return [&b](Rank rank) { return b.input(rank); };
}

inline Vector outputs_of(const Builder& b) {
  return [&b](Rank rank) { return b.output(rank); };
}

/// Where each rank can keep its part of a sum that ends at the root: there the output, and elsewhere scratch.
Vector partial_sums(Builder& b);

}  // namespace collsim::textbook
