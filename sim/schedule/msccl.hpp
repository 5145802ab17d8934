#pragma once

#include "schedule/file.hpp"

namespace collsim {

/// Reads an MSCCL algorithm, with one element for each of its chunks. A thread block is a lane, and a send never
/// waits for its receiver. Throws as read_schedule_file() does.
ScheduleFile read_msccl(const std::string& text, const std::string& path);

}  // namespace collsim
