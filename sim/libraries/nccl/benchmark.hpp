#pragma once

#include "libraries/benchmark.hpp"

namespace collsim {

/// Runs nccl-tests, or rccl-tests, whose programs have the same names.
std::unique_ptr<BenchmarkSetup> nccl_benchmark(const ExportOptions& options);

}  // namespace collsim
