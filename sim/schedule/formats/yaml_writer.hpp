#pragma once

#include <string>

#include "schedule/schedule.hpp"

namespace collsim {

/// Each takes three values or more, of the 300,000 that a YAML file may hold.
constexpr size_t most_operations_written = 100'000;

/// A schedule without streams as YAML that reads back to the same operations and dependencies. It lists what each
/// operation waits for only if its rounds do not imply that. Throws InputError if it is too long to be read back.
std::string schedule_yaml(const Schedule& schedule, const std::string& library);

}  // namespace collsim
