#pragma once

#include "calibration/logs/shell.hpp"

// Each reader adds the rows that are its benchmark's, and passes over all other lines.
namespace collsim::logs {

void read_nccl_tests(const std::vector<Line>& lines, Log& log);
void read_osu(const std::vector<Line>& lines, Log& log);
void read_imb(const std::vector<Line>& lines, Log& log);
void read_nvshmem_perftest(const std::vector<Line>& lines, Log& log);
/// These two throw InputError on a bad row.
void read_nccl_json(std::string_view text, const std::string& file, Log& log);
void read_csv(std::string_view text, const std::string& file, Log& log);

inline constexpr const char* wrong_results = "the benchmark found wrong results; its times are used all the same";
inline constexpr const char* garbled_row = "the row is cut short or garbled";
inline constexpr const char* bandwidth_test = "a bandwidth test keeps many messages in flight, which is not modelled";

std::string unmodelled(std::string_view test);

/// Sets the collective of a test in which sizes are those of one message, or else leaves the row out.
void name_mpi_test(Row& row, std::string_view test);

/// A row of one of the benchmarks that is named `benchmark` in a scenario, for the table that starts at `title`.
Row row_of_run(const Line& title, const Launch& launch, const std::string& benchmark);

/// Sets the type from its name in MPI, or notes that name as ignored.
void name_mpi_type(Row& row, std::string_view type);

}  // namespace collsim::logs
