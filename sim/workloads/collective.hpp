#pragma once

#include "workloads/workload.hpp"

namespace collsim {

/// Makes the call by the request's algorithm, and notes its sizes and what was selected.
Work work_by_algorithm(const Call& call, const Request& request, const Platform& platform, Result& result);

/// What is doubtful about making that call as the request says; or nothing.
std::string warning_about(const Call& call, const Request& request);

/// For work that is counted in flops.
void warn_if_computing_is_free(Result& result, const Platform& platform);

}  // namespace collsim
