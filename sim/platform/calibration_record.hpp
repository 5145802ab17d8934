#pragma once

#include "core/keys.hpp"
#include "schedule/call.hpp"

namespace collsim {

/// The `calibration` section of a platform: what its figures were fitted on. It changes no result.
struct CalibrationRecord {
  std::vector<std::string> logs;
  std::vector<Library> libraries;  ///< empty if the platform is not calibrated
  int min_nodes = 0;
  int max_nodes = 0;  ///< 0 if not recorded
  Bytes min_size;
  Bytes max_size;
  std::vector<std::string> undetermined;  ///< keys that the logs hardly depend on

  void declare(Keys& keys);
};

}  // namespace collsim
