#include "long_trace.hpp"

#include <fmt/core.h>

#include <fstream>

namespace collsim::bench {

// It goes straight to the file, since a child's peak memory counts what its parent held.
void write_long_trace(const std::string& path) {
  constexpr int length = 100'000'000;
  std::ofstream file(path);
  file << R"({"distributedInfo": {"rank": 0, "world_size": 8}, "traceEvents": [{})";
  for (int64_t id = 1; file && file.tellp() < length; ++id) {
    const auto add = [&](const char* category, const char* name, int64_t after, const char* more) {
      file << fmt::format(R"(,
{{"ph": "X", "cat": "{}", "name": "{}", "pid": 4242, "tid": 4242, "ts": {}.125, "dur": 8.5, "args": {{"External id": {}, "correlation": {}, {}}}}})",
                          category, name, 4'000'000'000 + 40 * id + after, id, id, more);
    };
    for (const char* name : {"aten::linear", "aten::t", "aten::as_strided", "aten::addmm"})
      add("cpu_op", name, 0,
          R"("Input Dims": [[4096, 1024], [1024, 1024], []], "Input type": ["float", "float", "Scalar"])");
    add("cuda_runtime", "cudaLaunchKernel", 2, R"("cbid": 211)");
    if (id % 150 == 0)
      add("kernel", "ncclDevKernel_AllReduce", 12,
          R"("stream": 20, "Collective name": "allreduce", "In msg nelems": 6553600, "dtype": "Float")");
    else
      add("kernel", "ampere_sgemm_128x64_nn", 12, R"("stream": 7, "grid": [32, 16, 1], "block": [128, 1, 1])");
  }
  file << "]}\n";
}

}  // namespace collsim::bench
