#pragma once

#include "workloads/result.hpp"

namespace collsim {

/// Results for a terminal: what all have in common, then a row each with the fastest of each job marked, then
/// the detail of those that have any.
std::string results_table(const std::vector<Result>& results);

/// What all rows of a table share. Lines break only between the facts.
std::string heading(const std::vector<std::string>& facts);

}  // namespace collsim
