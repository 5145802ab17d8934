#pragma once

#include "libraries/benchmark.hpp"

namespace collsim {

/// Runs the programs of perftest/device/coll.
std::unique_ptr<BenchmarkSetup> nvshmem_benchmark();

}  // namespace collsim
