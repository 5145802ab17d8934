#pragma once

#include <optional>
#include <vector>

#include "platform/machine.hpp"

namespace collsim::standalone {

/// Ranks that fill a box of a mesh or a torus. Those that share a point lie along one more axis, and so do the pods.
class Torus {
 public:
  struct Axis {
    int length = 1;
    int stride = 1;
  };

  /// Nothing if the machine is neither, or if the ranks leave gaps in the box.
  static std::optional<Torus> of(const Machine& machine);
  /// All ranks on one axis, in the order of their numbers.
  static Torus ring(int ranks);

  int ranks() const { return static_cast<int>(points_.size()); }
  /// The axes that have links of their own, without those of length 1.
  const std::vector<Axis>& axes() const { return axes_; }
  Axis within_point() const { return within_point_; }
  Axis across_pods() const { return across_pods_; }

  int coordinate(Rank rank, Axis axis) const { return points_[rank] / axis.stride % axis.length; }
  /// The rank that lies that far along an axis, wrapping round.
  Rank moved(Rank rank, Axis axis, int distance) const;

  /// How one colour of a vector travels: along these axes in turn, and up or down each.
  struct Course {
    std::vector<Axis> axes;
    int direction = 1;
  };
  /// One for each first axis and direction, so that no two use a link at the same time.
  std::vector<Course> courses() const;

 private:
  std::vector<Axis> axes_;
  Axis within_point_;
  Axis across_pods_;
  std::vector<int> points_;  ///< by rank
  std::vector<Rank> ranks_;  ///< by point
};

}  // namespace collsim::standalone
