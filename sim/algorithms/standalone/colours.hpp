#pragma once

#include <functional>
#include <vector>

#include "algorithms/algorithm.hpp"

namespace collsim::standalone {

/// A reduce-scatter of one part of the vector, whose p blocks are placed so that every message is a run of them.
/// Backwards, it is an allgather.
struct Colour {
  struct Message {
    Rank to = 0;
    int first = 0;  ///< the positions of its blocks
    int end = 0;
  };

  std::vector<int> position;  ///< by rank, of the block that it ends with
  int steps = 0;
  int first_steps = 1;  ///< in which what a rank receives is added to blocks that it has not yet added to
  std::function<Message(int step, Rank from)> message;
};

/// The problem's reduce-scatter, allgather or allreduce. The colours run at once, each on an equal part of every block.
void run_colours(Builder& b, const Problem& problem, const std::vector<Colour>& colours);

}  // namespace collsim::standalone
