#pragma once

#include <string>

#include "schedule/schedule.hpp"

namespace collsim {

constexpr size_t most_operations_listed = 1'000'000;

/// A schedule without streams for a terminal: a line for each operation, round by round.
/// Throws InputError if it is too long for anyone to read.
std::string rounds_table(const Schedule& schedule);

}  // namespace collsim
