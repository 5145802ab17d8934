#pragma once

#include "schedule/formats/file.hpp"

namespace collsim {

/// Reads LogGOPSim's GOAL, whose messages have sizes but no buffers. A cpu is a lane, and a nic a rail.
/// Throws as read_schedule_file() does.
ScheduleFile read_goal(const std::string& text, const std::string& path);

}  // namespace collsim
