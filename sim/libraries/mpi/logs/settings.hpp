#pragma once

#include "libraries/logs/shell.hpp"

namespace collsim::logs {

extern const Dialect mpi_dialect;
extern const Suite osu_suite;
extern const Suite imb_suite;

/// Sets the collective of a test in which sizes are those of one message, or else leaves the row out.
void name_mpi_test(Row& row, std::string_view test);

/// Sets the type from its name in MPI, or notes that name as ignored.
void name_mpi_type(Row& row, std::string_view type);

/// Gives a row of OSU or IMB, whose collective is set, the algorithm that its run's variables force, and notes the
/// other variables as ignored.
void apply_mpi_settings(Invocation invocation, Row& row);

}  // namespace collsim::logs
