#pragma once

#include <optional>
#include <vector>

#include "libraries/nccl/software.hpp"

namespace collsim::nccl {

/// A node's GPUs, in the order in which a path visits them.
using Order = std::vector<int>;

/// Past `largest_mesh_tried_in_full`, the search tries a sample of the orders, up to this many GPUs.
constexpr int largest_searched_mesh = 64;

/// Paths to be laid through GPUs that are linked pairwise.
struct MeshDemand {
  struct Ends {
    std::optional<int> first;
    std::vector<bool> can_end;  ///< by GPU; from any other, a last hop leads back to the first

    friend bool operator==(const Ends&, const Ends&) = default;
  };

  bool chains = false;  ///< whether each hop carries data both ways
  std::vector<Ends> paths;
  std::vector<std::vector<Rate>> rates;  ///< by pair; 0 without a link
};

/// An order for each path, such that the links are loaded as evenly as a local search finds.
std::vector<Order> pack_mesh(const MeshDemand& demand);

}  // namespace collsim::nccl
