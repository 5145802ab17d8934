#pragma once

#include "calibration/logs/shell.hpp"

namespace collsim::logs {

/// Gives a row of OSU or IMB, whose collective is set, the algorithm that its run's variables force, and notes the
/// other variables as ignored.
void apply_mpi_settings(Invocation invocation, Row& row);

}  // namespace collsim::logs
