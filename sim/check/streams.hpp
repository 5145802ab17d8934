#pragma once

#include "schedule/streams.hpp"

namespace collsim {

/// What rings' streams do to memory, taken whole: they add up the `reads`, each laid at its position in one vector,
/// and write parts of that vector. That is what a ring computes if its hops form one cycle and each passes on what it
/// has received, so the proof has only those conditions to check, and none of the steps.
struct RingEffect {
  struct Access {
    Span span;
    Count position = 0;
    std::vector<Event> ends;  ///< it is over when all of these have happened; a write has one
  };

  OpId flow = 0;  ///< nothing is read or written before this has started
  std::vector<Access> reads;
  std::vector<Access> writes;
};

/// Rings that run side by side on neighbouring parts of the same blocks have one effect. Throws CheckError.
std::vector<RingEffect> ring_effects(const Schedule& schedule);

/// The slices of a chain or a tree are so many copies of one schedule, each on data of its own, if all of its
/// operations cut the same ranges alike. Then a proof for whole operations holds for each slice. Throws CheckError if
/// they do not.
void check_slices(const Schedule& schedule);

}  // namespace collsim
