#pragma once

#include <array>

namespace collsim::nccl {

/// In the order in which NCCL breaks ties.
enum class Pattern { tree, ring, collnet_direct, collnet_chain, nvls, nvls_tree, pat };
constexpr auto names_of(Pattern /*tag*/) {
  return std::array{"nccl-tree",      "nccl-ring", "nccl-collnet-direct", "nccl-collnet-chain", "nccl-nvls",
                    "nccl-nvls-tree", "nccl-pat"};
}

enum class Protocol { ll, ll128, simple };
constexpr auto names_of(Protocol /*tag*/) { return std::array{"ll", "ll128", "simple"}; }

struct Method {
  Pattern pattern;
  Protocol protocol;
};

}  // namespace collsim::nccl
