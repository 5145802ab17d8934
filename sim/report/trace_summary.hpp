#pragma once

#include <string>
#include <vector>

#include "workloads/result.hpp"

namespace collsim {

/// What follows the table of results that replay traces: what each trace recorded, and for one result its calls.
std::string trace_summaries(const std::vector<Result>& results);

}  // namespace collsim
