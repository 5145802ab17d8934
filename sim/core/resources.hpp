#pragma once

#include "core/units.hpp"

namespace collsim {

/// The cores that this process may run on.
int available_cores();

/// What the computer has free, or the process's control group (a container, a Slurm job) if that is less.
Bytes available_memory();

/// The most that the process could have if nothing else ran, under the same limits and `ulimit -v`.
Bytes total_memory();

/// Asks the kernel to end this process before others when memory runs out.
void volunteer_for_oom_killer();

}  // namespace collsim
