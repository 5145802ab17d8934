#pragma once

#include "libraries/logs/shell.hpp"

namespace collsim::logs {

extern const Dialect nvshmem_dialect;
extern const Suite perftest_suite;

}  // namespace collsim::logs
