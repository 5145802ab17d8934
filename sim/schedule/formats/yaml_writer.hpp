#pragma once

#include <span>
#include <string>

#include "schedule/schedule.hpp"

namespace collsim {

/// In runs, a file can stand for this many.
constexpr size_t most_operations_written = 10'000'000;

/// The schedule as YAML that reads back to the same operations, dependencies, streams and calls. It lists what each
/// operation waits for only if its rounds do not imply that. Throws InputError if it is too long to be read back.
std::string schedule_yaml(const Schedule& schedule);

}  // namespace collsim
