#include "tuning/rules.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tuning/exporters.hpp"

namespace collsim {
namespace {

// Of two candidates that the range describes, one leaves open what the other gives.
const Point* winner_of(const Json& range, const Contest& contest) {
  const auto describes = [&](const Point& candidate) {
    return range["algorithm"] == candidate.algorithm_name &&
           std::ranges::all_of(candidate.settings, [&](const auto& entry) {
             const Json setting = range["settings"].value(entry.first, Json());
             return std::visit([&](const auto& value) { return setting == value; }, entry.second);
           });
  };
  const Point* winner = nullptr;
  for (const Point& candidate : contest.candidates)
    if (describes(candidate) && (!winner || candidate.settings.size() > winner->settings.size())) winner = &candidate;
  return winner;
}

// Only what was given or tried: the other settings are the library's own.
Settings given_settings(const Json& range, const Contest& contest) {
  const Point* winner = winner_of(range, contest);
  return winner ? winner->settings : Settings();
}

std::vector<RuleSet> rule_sets(Library library, const std::vector<Contest>& contests, const Json& tables) {
  const bool knows_nodes = library == Library::nccl || library == Library::nvshmem;
  std::vector<RuleSet> sets;
  for (size_t i = 0; i < contests.size(); ++i) {
    const Json& table = tables[i];
    RuleSet set{*contests[i].standard.scenario.collective, table["nodes"], table["ranks"]};
    for (const RuleSet& other : sets)
      if (other.collective == set.collective && other.ranks == set.ranks && (other.nodes == set.nodes || !knows_nodes))
        throw InputError(
            fmt::format("the sweep tunes {} on {} ranks more than once, and {}'s rules could not tell those apart",
                        name_of(set.collective), set.ranks, name_of(library)));
    for (const Json& range : table["ranges"])
      set.rules.push_back({Bytes(range["from_bytes"].get<int64_t>()), Bytes(range["to_bytes"].get<int64_t>()),
                           range["algorithm"].is_null() ? "" : range["algorithm"].get<std::string>(),
                           given_settings(range, contests[i]), range["keeps_default"]});
    sets.push_back(std::move(set));
  }
  std::ranges::sort(sets, {}, [](const RuleSet& set) { return std::tuple(set.collective, set.ranks, set.nodes); });
  return sets;
}

std::string for_shell(const std::string& path) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) || c == '/' || c == '.' || c == '-' || c == '_'; };
  if (std::ranges::all_of(path, is_plain)) return path;
  std::string quoted = "'";
  for (const char c : path) quoted += c == '\'' ? "'\\''" : c == '\n' ? "'$'\\n''" : std::string(1, c);
  return quoted + "'";
}

RuleFile with_comment(const std::string& title, const std::string& how_to_load, const std::string& rules) {
  return {fmt::format("# {}, from collsim (format: 1)\n# Load with: {}\n{}", title, how_to_load, rules), how_to_load};
}

}  // namespace

bool can_export(Library library, const Point& candidate) {
  const Collective collective = *candidate.scenario.collective;
  const std::string& name = candidate.algorithm_name;
  switch (library) {
    case Library::openmpi: return openmpi_id(collective, name, candidate.settings).has_value();
    case Library::mpich: return mpich_function(collective, name, candidate.settings).has_value();
    case Library::nccl: return nccl_name(collective, name).has_value();
    default: return nvshmem_number(name).has_value();
  }
}

std::vector<Point> winning_points(const std::vector<Contest>& contests, const Json& tables) {
  std::vector<Point> points;
  for (size_t i = 0; i < contests.size(); ++i)
    for (const Json& range : tables[i]["ranges"])
      if (const Point* winner = winner_of(range, contests[i]))
        for (const char* end : {"from_bytes", "to_bytes"})
          points.emplace_back(*winner).scenario.size = Bytes(range[end]);
  return points;
}

RuleFile export_rules(Library library, const std::vector<Contest>& contests, const Json& tables,
                      const ExportOptions& options) {
  const std::vector<RuleSet> sets = rule_sets(library, contests, tables);
  const std::string path = options.path.empty() ? "FILE" : for_shell(options.path);
  switch (library) {
    case Library::openmpi:
      return with_comment("Rules for Open MPI's coll_tuned",
                          "mpirun --mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_dynamic_rules_filename " + path,
                          openmpi_rules(sets));
    case Library::mpich:
      return {mpich_rules(sets, options.mpich_defaults),
              "export MPIR_CVAR_DEVICE_COLLECTIVES=none MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=" + path};
    case Library::nccl:
      return with_comment("Rules for NCCL's example tuner plugin",
                          "export NCCL_TUNER_PLUGIN=libnccl-tuner-example.so NCCL_TUNER_CONFIG_FILE=" + path,
                          nccl_rules(sets, contests[0].standard));
    default:
      return with_comment("Settings for NVSHMEM's broadcast", "export the settings of one range before the job starts",
                          nvshmem_rules(sets));
  }
}

}  // namespace collsim
