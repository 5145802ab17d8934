#include "sweep/platforms.hpp"

#include "platform/placement.hpp"
#include "sweep/document.hpp"
#include "workloads/file_cache.hpp"

namespace collsim {
namespace {

int nodes_to_show(const PlatformSpec& spec) {
  const Count nodes = Count{spec.pod_size().value_or(2)} * spec.dcn.pods.value_or(1);
  return static_cast<int>(std::min<Count>(nodes, spec.max_nodes.value_or(max_ranks)));
}

}  // namespace

Platform platform_from_arguments(const std::string& name, const std::vector<std::string>& assignments) {
  Value written = Value::map();
  for (const SweepCase& sweep_case : read_cases({.assignments = assignments})) written.merge(sweep_case.keys);
  for (const std::string& assignment : assignments)
    if (const Value entry = parse_assignment(assignment); same_name(entry.key, "platform")
                                                              ? !entry.is_map() || entry.find("base")
                                                              : same_name(entry.key, "platform.base"))
      entry.fail("the platform is already '" + name + "'");
  written.set("platform.base", Value::scalar(name, {.on_command_line = true}));

  Value platform;
  JobSize job;
  int64_t seed = 0;
  Keys keys;
  keys.add("platform", platform, as::unread(), "Overrides");
  keys.add("nodes", job.nodes, as::integer(1, max_ranks), "The size of the job in nodes");
  keys.add("ranks", job.ranks, as::integer(1, max_ranks), "The size of the job in ranks");
  keys.add("ranks_per_node", job.ranks_per_node, as::integer(1, max_ranks), "By default every device of a node");
  keys.add("seed", seed, as::count(), "For everything left to chance");
  keys.read(written);

  PlatformSpec spec = load_platform_spec(platform);
  if (!job.nodes && !job.ranks && fixed_node_sizes(spec).empty() && spec.placement_list.empty())
    job.nodes = nodes_to_show(spec);
  return {std::move(spec), job, static_cast<uint64_t>(seed)};
}

}  // namespace collsim
