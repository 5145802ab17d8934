#include "libraries/logs/launchers.hpp"

#include <algorithm>

namespace collsim::logs {
namespace {

using Flags = std::map<std::string_view, const char*>;

Flags flags_of(std::string_view launcher) {
  if (launcher == "srun")
    return {{"N", "nodes"},
            {"nodes", "nodes"},
            {"n", "ranks"},
            {"ntasks", "ranks"},
            {"ntasks-per-node", "ranks_per_node"},
            {"tasks-per-node", "ranks_per_node"}};
  if (launcher == "aprun") return {{"n", "ranks"}, {"N", "ranks_per_node"}};
  launcher = launcher.substr(0, launcher.find('.'));  // as in mpiexec.hydra and mpirun.openmpi
  if (launcher != "mpirun" && launcher != "mpiexec") return {};
  return {{"n", "ranks"},
          {"np", "ranks"},
          {"N", "ranks_per_node"},
          {"ppn", "ranks_per_node"},
          {"perhost", "ranks_per_node"},
          {"npernode", "ranks_per_node"}};
}

// "a:8,b:8" has 8 slots on each host, which are filled in turn.
std::optional<int64_t> slots_of_each(std::string_view hosts) {
  std::optional<int64_t> slots;
  for (const std::string_view host : parts_between(hosts, ',')) {
    const std::optional<int64_t> own = integer_in(host.substr(host.rfind(':') + 1));
    if (host.find(':') == host.npos || !own || (slots && slots != own)) return std::nullopt;
    slots = own;
  }
  return slots;
}

void read_placement(std::string_view flag, std::string_view value, Launch& launch) {
  const Words parts = parts_between(value, ':');
  const std::string_view first = parts.empty() ? "" : parts[0];
  if (flag == "map-by" && first == "ppr" && parts.size() > 2 && parts[2] == "node" && integer_in(parts[1]))
    launch.job["ranks_per_node"] = parts[1];
  if (flag == "pernode") launch.job["ranks_per_node"] = "1";
  if ((flag == "map-by" && first == "node") || flag == "bynode" || flag == "rr" ||
      ((flag == "m" || flag == "distribution") && first.starts_with("cyclic")))
    launch.is_cyclic = true;
  if (flag == "mca" || flag == "gmca") launch.is_open_mpi = true;
}

}  // namespace

std::optional<Launch> launch_in(const Arguments& words) {
  Flags flags;
  Launch launch;
  std::optional<int64_t> slots;
  for (size_t i = 0; i < words.size(); ++i) {
    std::string_view word = words[i];
    if (flags.empty()) {
      flags = flags_of(word.substr(word.rfind('/') + 1));
    } else if (word.starts_with('-')) {
      word.remove_prefix(word.starts_with("--") ? 2 : 1);
      const std::string_view name = word.substr(0, word.find_first_of("=0123456789"));
      std::string_view value = word.substr(name.size());
      if (value.starts_with('=')) value.remove_prefix(1);
      if (value.empty() && i + 1 < words.size()) value = words[i + 1];
      if (const auto flag = flags.find(name); flag != flags.end() && integer_in(value))
        launch.job[flag->second] = value;
      if (name == "H" || name == "host" || name == "hosts") slots = slots_of_each(value);
      read_placement(name, value, launch);
    }
  }
  if (flags.empty()) return std::nullopt;
  if (slots && !launch.is_cyclic && launch.job.contains("ranks"))
    launch.job.try_emplace("ranks_per_node", std::to_string(*slots));
  return launch;
}

}  // namespace collsim::logs
