#pragma once

#include <string>
#include <vector>

#include "platform/machine.hpp"

namespace collsim {

/// Ranks laid out along named axes, the last of which varies fastest.
struct Mesh {
  std::vector<std::pair<std::string, int>> axes;

  int size() const;
};

namespace as {
/// The value of the `mesh` key.
Type<Mesh> mesh();
}  // namespace as

/// The groups that the `group` key of a step names: listed ranks, axes of the mesh, or a tier of the machine.
/// No rank is in two. Throws InputError.
std::vector<std::vector<Rank>> groups_named(const Value& group, const Mesh& mesh, const Machine& machine);

/// The same groups with only the ranks that lie at the indices of a step's `at` key, in the order of those. Throws
/// InputError.
std::vector<std::vector<Rank>> groups_at(std::vector<std::vector<Rank>> groups, const Value& at, const Mesh& mesh);

/// For results: "data x tensor". Empty for listed ranks.
std::string group_label(const Value& group);

}  // namespace collsim
