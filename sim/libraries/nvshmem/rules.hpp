#pragma once

#include "libraries/rules.hpp"

namespace collsim {

std::unique_ptr<RuleFormat> nvshmem_format(const ExportOptions& options);

/// Why NVSHMEM's barrier is wrong with the candidate's `barrier_radix`; empty if it is not.
std::string nvshmem_barrier_bug(const Candidate& candidate);

/// The comment that begins a job's part of the file.
std::string nvshmem_job_heading(JobShape job);

}  // namespace collsim
