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

/// Colours whose steps differ in length should not wait for each other. Otherwise shared rounds keep them in step, and
/// so off each other's links, unless each has thread blocks of its own.
enum class Rounds { own, shared };

/// The problem's reduce-scatter, allgather or allreduce. The colours run at once, each on an equal part of every block.
void run_colours(Builder& b, const Problem& problem, const std::vector<Colour>& colours, Rounds rounds);

}  // namespace collsim::standalone
