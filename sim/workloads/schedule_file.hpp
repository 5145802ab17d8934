#pragma once

#include "schedule/formats/file.hpp"
#include "sweep/points.hpp"

namespace collsim {

/// Makes a point replay the file that its `schedule` key names, and fills in the keys that the file implies.
/// Throws InputError where the scenario contradicts the file.
void adopt_file(Point& point, const std::shared_ptr<const ScheduleFile>& file);

}  // namespace collsim
