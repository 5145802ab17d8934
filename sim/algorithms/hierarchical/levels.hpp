#pragma once

#include <optional>

#include "platform/machine.hpp"

namespace collsim::hierarchy {

/// One way of cutting the machine into units, such as nodes.
struct Partition {
  std::string name;
  std::string recipe;
  std::function<int64_t(const Slot&)> unit_of;
};

/// Innermost first. Each unit lies within one of the next partition, and the last partition has only one.
using Nesting = std::vector<Partition>;

/// The groups that run a stage side by side. A level whose groups are all single ranks is left out.
struct Level {
  std::string name;
  std::string recipe;
  std::vector<std::vector<Rank>> groups;
};

/// Levels in which every rank takes part, together with those that hold the same shard in the other inner units.
struct Grid {
  std::vector<Level> levels;
  /// By rank: its indices in its groups as the digits of one number, the innermost first.
  std::vector<int> slots;
};

/// Nothing unless the groups of each level are all of one size.
std::optional<Grid> grid_of(const Machine& machine, const Nesting& nesting);

/// Levels in which only the leaders of the level below take part. A group's first rank leads it, and the root is one.
std::vector<Level> leaders_of(const Machine& machine, const Nesting& nesting, Rank root);

}  // namespace collsim::hierarchy
