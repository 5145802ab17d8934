#pragma once

#include "schedule/formats/file.hpp"

namespace collsim {

/// Reads an MSCCL algorithm, with one element for each of its chunks. A thread block is a lane, and a send puts
/// into a FIFO, where the data waits for the step that receives it. Throws as read_schedule_file() does.
ScheduleFile read_msccl(const std::string& text, const std::string& path);

}  // namespace collsim
