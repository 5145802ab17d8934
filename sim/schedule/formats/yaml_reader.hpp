#pragma once

#include "schedule/formats/file.hpp"

namespace collsim {

/// Reads the form that schedule_yaml() writes. Throws InputError.
ScheduleFile read_schedule_yaml(const std::string& text, const std::string& path);

}  // namespace collsim
