#pragma once

#include <string>
#include <vector>

#include "platform/spec.hpp"

namespace collsim {

/// How a parameter's value bears on the time of a call.
enum class Effect {
  delay,      ///< a time, which adds to it
  rate,       ///< a rate, which divides bytes
  share,      ///< a share of a rate, above 0 and at most 1
  factor,     ///< a number or a ratio; more is slower
  threshold,  ///< a size at which the software changes its ways
};

/// A platform key that `calibrate` may fit. The values are written as in a platform file. Schedules are built once, on
/// the base, so no algorithm or selector may read such a key.
struct FitParameter {
  std::string key;
  Effect effect;
  std::string least;
  std::string most;
  /// For a base that leaves the key unset, zero or unlimited. Without a start, the key then stays so.
  std::string start;
};

/// Those that this kind of machine has.
std::vector<FitParameter> hardware_parameters(const PlatformSpec& spec);
std::vector<FitParameter> nccl_parameters();
std::vector<FitParameter> mpi_parameters(const PlatformSpec& spec);
std::vector<FitParameter> nvshmem_parameters();

/// The hardware's, and then the library's.
std::vector<FitParameter> fit_parameters(const PlatformSpec& spec, Library library);

}  // namespace collsim
