#include <algorithm>

#include "calibration/logs/readers.hpp"

namespace collsim::logs {
namespace {

using Flags = std::map<std::string_view, const char*>;

Flags flags_of(std::string_view launcher) {
  if (launcher == "srun")
    return {{"-N", "nodes"},
            {"--nodes", "nodes"},
            {"-n", "ranks"},
            {"--ntasks", "ranks"},
            {"--ntasks-per-node", "ranks_per_node"}};
  if (launcher != "mpirun" && launcher != "mpiexec" && launcher != "mpiexec.hydra") return {};
  return {{"-n", "ranks"},
          {"-np", "ranks"},
          {"--np", "ranks"},
          {"-N", "ranks_per_node"},
          {"-ppn", "ranks_per_node"},
          {"--ppn", "ranks_per_node"},
          {"-npernode", "ranks_per_node"},
          {"--npernode", "ranks_per_node"}};
}

bool is_benchmark(std::string_view word) {
  return std::ranges::any_of(std::array{"osu_", "IMB-", "_perf", "_latency", "shmem_"},
                             [&](const char* part) { return word.find(part) != word.npos; });
}

}  // namespace

std::optional<Facts> launched_job(const Line& line) {
  if (!line.has("srun ") && !line.has("mpirun ") && !line.has("mpiexec")) return std::nullopt;
  const Words words = line.words();
  Flags flags;
  Facts job;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (flags.empty()) {
      flags = flags_of(word.substr(word.rfind('/') + 1));
      continue;
    }
    // The flags after the program's name are its own.
    if (!word.starts_with('-') && is_benchmark(word)) return job;
    const size_t split = std::min(word.find_first_of("=0123456789"), word.size());
    std::string_view value = word.substr(split);
    if (value.starts_with('=')) value.remove_prefix(1);
    if (value.empty() && i + 1 < words.size()) value = words[i + 1];
    if (const auto flag = flags.find(word.substr(0, split)); flag != flags.end() && integer_in(value))
      job[flag->second] = value;
  }
  return std::nullopt;
}

}  // namespace collsim::logs
