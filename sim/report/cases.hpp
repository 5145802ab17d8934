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

/// "allreduce of 1 MiB on 8 ranks, platform ideal"
std::string question_of(const Result& result);

}  // namespace collsim
