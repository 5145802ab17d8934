#pragma once

#include <string>

#include "schedule/schedule.hpp"

namespace collsim {

/// A schedule without streams as YAML that reads back to the same operations and dependencies. It lists what each
/// operation waits for only if its rounds do not imply that. Throws InputError if it is too long to be read back.
std::string schedule_yaml(const Schedule& schedule, const std::string& library);

}  // namespace collsim
