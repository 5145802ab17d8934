#pragma once

#include "libraries/benchmark.hpp"

namespace collsim {

/// Without a release among the options, it is for the MPICH on PATH, or else the newest. Throws InputError.
std::unique_ptr<BenchmarkSetup> mpich_benchmark(const ExportOptions& options);
std::unique_ptr<BenchmarkSetup> openmpi_benchmark();
/// For an MPI library that collsim can only leave to choose.
std::unique_ptr<BenchmarkSetup> vendor_mpi_benchmark();

}  // namespace collsim
