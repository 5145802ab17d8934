#pragma once

#include "calibration/logs/lines.hpp"
#include "calibration/logs/log.hpp"

// Each reader adds the rows that are its benchmark's, and passes over all other lines.
namespace collsim::logs {

void read_nccl_tests(const std::vector<Line>& lines, Log& log);
void read_osu(const std::vector<Line>& lines, Log& log);
void read_imb(const std::vector<Line>& lines, Log& log);
void read_nvshmem_perftest(const std::vector<Line>& lines, Log& log);
/// Throws InputError on a bad row.
void read_csv(std::string_view text, const std::string& file, Log& log);

inline constexpr const char* wrong_results = "the benchmark found wrong results; its times are used all the same";
inline constexpr const char* garbled_row = "the row is cut short or garbled";
inline constexpr const char* bandwidth_test = "a bandwidth test keeps many messages in flight, which is not modelled";

std::string unmodelled(std::string_view test);

/// Sets the collective of a test in which sizes are those of one message, or else leaves the row out.
void name_mpi_test(Row& row, std::string_view test);

/// The job's size, if the line is an srun, mpirun or mpiexec command.
std::optional<Facts> launched_job(const Line& line);

}  // namespace collsim::logs
