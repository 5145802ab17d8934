#pragma once

#include "workloads/result.hpp"

namespace collsim {

/// The points of a sweep that do one job, each with another algorithm.
struct JobGroup {
  std::vector<size_t> points;
  std::vector<std::string> names;  ///< of their algorithms, with what tells them apart
};

/// For each result, the number of its job, counted from 0 in the order of first appearance. Results of one job differ
/// only in the algorithm, so that their times can be compared.
std::vector<size_t> job_numbers(const std::vector<Result>& results);

std::vector<JobGroup> group_by_job(const std::vector<Request>& points, const std::vector<Result>& results);

/// Whether a swept key chooses the algorithm, and so leaves the job as it is.
bool chooses_algorithm(std::string_view key);

/// "ring, protocol ll"
std::string with_settings(std::string algorithm, const Settings& settings);

/// A selector's name with what it chose, as in "nccl (as nccl-tree)"; any other name as it is.
std::string with_choice(const std::string& name, const Result& result);

/// Whether a time is as short as the best, but for rounding.
inline bool ties_with(Seconds time, Seconds best) { return time <= best * (1 + 1e-9); }

/// Each line of the results' warnings, once.
std::vector<std::string> warnings_of(const std::vector<Result>& results);

/// "allreduce of 1 MiB on 8 ranks, platform ideal"
std::string question_of(const Result& result);

}  // namespace collsim
