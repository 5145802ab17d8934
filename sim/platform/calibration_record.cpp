#include "platform/calibration_record.hpp"

#include "schedule/call.hpp"

namespace collsim {

void CalibrationRecord::declare(Keys& keys) {
  keys.add("calibration.logs", logs, as::list_of(as::text()), "The logs that the platform was fitted on");
  keys.add("calibration.libraries", libraries, as::list_of(as::choice<Library>("library")), "Those that they ran");
  keys.add("calibration.nodes", nodes, as::list_of(as::integer(1, max_ranks)), "Their fewest nodes and their most");
  keys.add("calibration.sizes", sizes, as::list_of(as::size()), "Their smallest size and their largest");
  keys.add("calibration.undetermined", undetermined, as::list_of(as::text()), "The keys that they left open");
}

}  // namespace collsim
