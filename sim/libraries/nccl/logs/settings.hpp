#pragma once

#include "libraries/logs/shell.hpp"

namespace collsim::logs {

extern const Dialect nccl_dialect;
extern const Suite nccl_tests_suite;

/// An option of nccl-tests that changes the time. The header and the JSON show some, and a command line all.
struct NcclOption {
  const char* flag;
  const char* long_flag;
  const char* label = "";  ///< in the header
  const char* field = "";  ///< in the JSON's config
};

inline constexpr std::array nccl_options{NcclOption{"-t", "--nthreads", "nThread ", "nthreads"},
                                         NcclOption{"-g", "--ngpus", "nGpus ", "ngpus"},
                                         NcclOption{"-n", "--iters", "", "iterations"},
                                         NcclOption{"-m", "--agg_iters", "agg iters:", "aggregated_iterations"},
                                         NcclOption{"-G", "--cudagraph", "graph:", "graph"},
                                         NcclOption{"-u", "--unalign", "unalign:"},
                                         NcclOption{"-z", "--blocking", "", "blocking_collectives"},
                                         NcclOption{"-I", "--per_iter_timing", "", "per_iter_timing"},
                                         NcclOption{"-a", "--average"},
                                         NcclOption{"-C", "--report_cputime"},
                                         NcclOption{"-R", "--local_register"},
                                         NcclOption{"-x", "--cta_policy"},
                                         NcclOption{"-D", "--device_implementation"}};

/// The values of those that a log shows, by their short flag.
using NcclOptions = std::map<std::string, int64_t>;

/// These apply to a row, whose collective, type and root are set, what the model can follow, and note the rest as
/// ignored.
void apply_nccl_options(const NcclOptions& options, Row& row);
void apply_nccl_variables(Facts variables, Row& row);
void apply_nccl_operation(const std::string& operation, Row& row);

/// Sets the release from a version such as "2.23.4+cuda12.4", if it is one of NCCL 2.
void apply_nccl_version(std::string_view version, Facts& setup);
/// 23007 is "2.30", and 2804 is "2.8".
std::string nccl_version_of(int64_t code);

}  // namespace collsim::logs
