#include "platform/calibration_record.hpp"

#include "schedule/call.hpp"

namespace collsim {

void CalibrationRecord::declare(Keys& keys) {
  keys.add("calibration.logs", logs, as::list_of(as::text()), "The logs that the platform was fitted on");
  keys.add("calibration.libraries", libraries, as::list_of(as::choice<Library>("library")), "Those that they ran");
  keys.add("calibration.min_nodes", min_nodes, as::integer(1, max_ranks), "Their fewest nodes");
  keys.add("calibration.max_nodes", max_nodes, as::integer(1, max_ranks), "Their most nodes");
  keys.add("calibration.min_size", min_size, as::size(), "Their smallest size");
  keys.add("calibration.max_size", max_size, as::size(), "Their largest size");
  keys.add("calibration.undetermined", undetermined, as::list_of(as::text()), "The keys that they left open");
}

}  // namespace collsim
