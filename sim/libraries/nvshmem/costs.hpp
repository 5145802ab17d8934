#pragma once

#include "libraries/nvshmem/software.hpp"
#include "platform/platform.hpp"
#include "platform/software.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

/// What puts cost, and the copies and fences of the threads that make them (docs/nvshmem.md).
class NvshmemCosts {
 public:
  NvshmemCosts(const Schedule& schedule, const Platform& platform);

  /// Occupies the calling threads, for an operation that names how many they are.
  Seconds issue(const Operation& op) const;
  /// How fast they copy.
  Rate copy_rate(const Traits& traits) const;
  Seconds local_copy(const Operation& op) const;

 private:
  const Schedule& schedule_;
  const NvshmemSoftware& software_;
  Rate device_rate_;
  std::vector<double> cache_factors_;  ///< by call
};

}  // namespace collsim
