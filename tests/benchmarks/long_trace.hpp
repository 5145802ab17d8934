#pragma once

#include <string>

namespace collsim::bench {

/// Writes one rank's PyTorch profiler trace of 100 MB, in which a collective follows every 150 kernels.
void write_long_trace(const std::string& path);

}  // namespace collsim::bench
