#pragma once

#include <memory>

#include "platform/job.hpp"
#include "platform/machine.hpp"
#include "platform/network.hpp"
#include "platform/spec.hpp"

namespace collsim {

/// A machine grown to the size of a job, with the job's ranks placed on it.
class Platform {
 public:
  /// A device's own resources pass this much work a second, so that a task of t seconds is a flow of t x this.
  static constexpr Rate full_speed{1e9};

  /// `seed` drives whatever the platform leaves to chance. Throws JobDoesNotFit, or another InputError.
  Platform(PlatformSpec spec, const JobSize& job, uint64_t seed = 0);

  const PlatformSpec& spec() const { return spec_; }
  const Machine& machine() const { return machine_; }
  const Network& network() const { return *machine_.network; }
  int nodes() const { return nodes_; }
  int ranks() const { return static_cast<int>(machine_.slots.size()); }
  DeviceId device(Rank rank) const { return machine_.devices[rank]; }

  /// By ResourceId: the links first, then the devices' own resources.
  const std::vector<Rate>& capacities() const { return capacities_; }
  ResourceId link_count() const { return link_count_; }
  /// What a rank's copies and reductions share.
  ResourceId memory(Rank rank) const { return link_count_ + 2 * rank; }
  /// What a rank's computations share.
  ResourceId processor(Rank rank) const { return memory(rank) + 1; }

  void route(Rank from, Rank to, int rail, Route& route) const {
    network().route(device(from), device(to), rail, route);
  }

 private:
  std::unique_ptr<Network> build_cluster(uint64_t seed);
  std::unique_ptr<Network> take_fixed_machine(uint64_t seed);
  void slow_devices();

  PlatformSpec spec_;
  int nodes_ = 0;
  Machine machine_;
  std::vector<Rate> capacities_;
  ResourceId link_count_ = 0;
};

/// The most that can flow one way from the lower half of the job's devices to the upper half, over the tiers that
/// its routes reach. The cut runs between nodes, if there are several. Unset for one rank, and where the ends of the
/// links are unknown.
std::optional<Rate> bisection_bandwidth(const Platform& platform);

}  // namespace collsim
