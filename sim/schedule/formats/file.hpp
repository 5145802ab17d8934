#pragma once

#include <optional>
#include <string>

#include "schedule/schedule.hpp"

namespace collsim {

/// A schedule that a user wrote, and what its file says about running it.
struct ScheduleFile {
  Schedule schedule;
  Bytes least;  ///< the sizes that it is meant for
  std::optional<Bytes> most;
  std::vector<std::string> warnings;
  /// Optional: throws CheckError if the format's own runtime would hang on that call.
  std::function<void(const Call&)> check_runtime;
};

/// Reads MSCCL XML, GOAL or collsim's YAML, as the extension says. Throws InputError if the text is malformed, and
/// CheckError if its operations do not fit together.
/// A YAML file may name any of `transports`.
ScheduleFile read_schedule_file(const std::string& path, std::span<const Transport> transports,
                                const Location& named_at = {});

/// The counts at which the same operations can run are the multiples of this; 0 if the size is fixed.
Count count_multiple(Schedule schedule);

/// The same operations for another call, whose count is such a multiple.
Schedule resized(Schedule schedule, const Call& call);

/// Makes errors call each operation by the name at its index.
void name_operations(Schedule& schedule, std::vector<std::string> names);

}  // namespace collsim
