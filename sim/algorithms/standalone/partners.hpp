#pragma once

#include <vector>

#include "algorithms/standalone/colours.hpp"
#include "algorithms/standalone/torus.hpp"

namespace collsim::standalone {

/// Swing's partners: in step s, 1, -1, 3, -5, 11, ... places on from an even coordinate, and as far back from an odd
/// one. The axes of a course take turns, each until its steps span it.
class Partners {
 public:
  /// The torus must outlive it, and its axes have even lengths.
  Partners(const Torus& torus, const Torus::Course& course);
  /// Along a ring's one axis.
  explicit Partners(const Torus& ring) : Partners(ring, {ring.axes()}) {}

  int steps() const { return static_cast<int>(steps_.size()); }
  Rank of(Rank rank, int step) const;

  /// Where the axes are powers of two: the reduce-scatter in which partners split between them what both still own.
  Colour halving() const;

 private:
  struct Swing {
    Torus::Axis axis;
    int distance = 0;
  };

  const Torus* torus_;
  std::vector<Swing> steps_;
};

}  // namespace collsim::standalone
