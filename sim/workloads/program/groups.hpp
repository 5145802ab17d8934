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

/// The groups that the `group` key of a step names: listed ranks, a mesh's axis, or a tier of the machine.
/// No rank is in two. Throws InputError.
std::vector<std::vector<Rank>> groups_named(const Value& group, const Mesh& mesh, const Machine& machine);

}  // namespace collsim
