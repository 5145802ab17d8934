#pragma once

#include "libraries/logs/shell.hpp"

namespace collsim::logs {

extern const Dialect nvshmem_dialect;
extern const Suite perftest_suite;

/// The parameter of that collective's selector for each variable, whose name lacks its NVSHMEM_.
Facts nvshmem_parameters(const std::string& collective);

}  // namespace collsim::logs
