#pragma once

#include "libraries/nccl/schedules/channels.hpp"
#include "libraries/nccl/schedules/kernel.hpp"
#include "platform/network.hpp"

namespace collsim::nccl {

/// For the operations of a bundle; `stream` counts only if the launch is streamed.
Traits traits_of(const Launch& launch, const Bundle& bundle, const Kernel& kernel, Stream stream);

/// Hops through which a share flows slice by slice, without a cycle: a chain, a tree, the stages of NVLS.
class Pipeline {
 public:
  using HopId = size_t;

  struct Hop {
    Operation whole;           ///< as if it moved the whole vector at once
    std::vector<HopId> feeds;  ///< the hops that must have delivered a slice before this one sends it
    std::vector<HopId> after;  ///< those that must have delivered it before this one writes it
    int rail = any_rail;
    std::vector<Rank> group;  ///< of an operation through the switch
  };

  /// Each hop comes after those that it names.
  HopId add(Hop hop);

  /// Sends `share` of the vector through, on the bundle's channels.
  void run(const Kernel& kernel, const Launch& launch, const Bundle& bundle, Range share) const;

 private:
  std::vector<Hop> hops_;
};

}  // namespace collsim::nccl
