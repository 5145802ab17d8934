#include "sweep/requests.hpp"

#include <fmt/core.h>

#include <set>

#include "algorithms/registry.hpp"
#include "libraries/library.hpp"
#include "platform/placement.hpp"
#include "sweep/document.hpp"
#include "sweep/ranges.hpp"
#include "sweep/sweep.hpp"
#include "sweep/unmatched_names.hpp"
#include "workloads/file_cache.hpp"
#include "workloads/workload.hpp"

namespace collsim {
namespace {

class RequestReader {
 public:
  void add(const SweepCase& sweep_case) {
    Request point = read_request(sweep_case.keys, files_);
    point.swept = sweep_case.swept;
    if (point.takes_algorithm()) return add_algorithms(std::move(point));
    if (seen_.insert(to_string(sweep_case.keys)).second) points_.push_back(std::move(point));
  }

  std::vector<Request> finish() {
    unmatched_.throw_if_unmatched();
    for (Request& point : points_) point.sweep_points = static_cast<int>(points_.size());
    return std::move(points_);
  }

 private:
  void add_algorithms(Request point) {
    const Value* written = point.given("algorithm").find("name");
    const Value name = written ? *written : Value::scalar("default", point.written.where);
    if (same_name(parse_text(name), "all")) return add_all(point, name);
    add_named(std::move(point), name);
  }

  void add_all(const Request& point, const Value& all) {
    const size_t before = points_.size();
    for (const Library library : all_values<Library>())
      for (const Algorithm& algorithm : registry()) {
        const bool runs_alone = algorithm.is_listed_alone && !point.library && library == default_library;
        if (algorithm.collective != point.collective || !(runs_alone || algorithm.belongs_to(library)) ||
            (point.library ? *point.library != library : module_of(library).is_derivative()))
          continue;
        SweepCase labels{.swept = point.swept};
        if (!point.library) labels.note("library", Value::scalar(name_of(library)));
        labels.note("algorithm", Value::scalar(algorithm.name));
        Request own = point;
        own.swept = labels.swept;
        own.library = library;
        add_named(std::move(own), Value::scalar(algorithm.name, all.where));
      }
    unmatched_.note_mismatch(
        "all", all.where,
        fmt::format("{} has no algorithm for {}; `collsim list algorithms` shows what each library has",
                    point.library ? name_of(*point.library) : "collsim", name_of(*point.collective)));
    if (points_.size() > before) unmatched_.mark_matched("all");
  }

  void add_named(Request point, const Value& name) {
    const Collective collective = *point.collective;
    const bool is_default = same_name(name.text, "default");
    point.algorithm = name.text;
    point.library = point.effective_library();
    const Algorithm* algorithm = point.named_algorithm();
    if (algorithm && !is_default) point.algorithm = algorithm->name;
    if (algorithm)
      unmatched_.mark_matched("algorithm " + name.text);
    else
      unmatched_.note_mismatch("algorithm " + name.text, name.where,
                               unknown_algorithm(name.text, collective, *point.library));
    for (const Value& item : point.given("algorithm").items)
      if (!same_name(item.key, "name")) apply_parameter(point, algorithm, item, name);
    if (seen_.insert(identity(point)).second) points_.push_back(std::move(point));
    if (points_.size() > max_sweep_points)
      name.fail(fmt::format("the sweep has more than {} points", max_sweep_points));
  }

  void apply_parameter(Request& point, const Algorithm* algorithm, const Value& item, const Value& name) {
    const std::string subject = "parameter " + item.key;
    if (const Parameter* parameter = algorithm ? algorithm->parameter(item.key) : nullptr) {
      point.settings[parameter->name] = parameter->type.parse(item);
      return unmatched_.mark_matched(subject);
    }
    std::erase_if(point.swept, [&](const auto& entry) { return same_name(entry.first, "algorithm." + item.key); });
    if (!algorithm) return;
    unmatched_.note_mismatch(subject, item.key_where, unknown_parameter(item.key, *algorithm));
    // The file's parameters were meant for the file's algorithm, which the command line has replaced.
    if (name.where.on_command_line && !item.where.on_command_line &&
        std::ranges::any_of(registry(), [&](const Algorithm& other) { return other.parameter(item.key); }))
      unmatched_.mark_matched(subject);
  }

  static std::string identity(const Request& point) {
    Value keys = point.written;
    keys.erase("algorithm");
    return to_string(keys) + name_of(*point.library) + " " + point.algorithm + " " + to_string(point.settings);
  }

  std::vector<Request> points_;
  std::set<std::string> seen_;
  FileCache files_;
  UnmatchedNames unmatched_;
};

int nodes_to_show(const PlatformSpec& spec) {
  if (const std::optional<int> hosts = implied_nodes(spec)) return std::min(*hosts, max_ranks / spec.node.devices);
  const Count nodes = Count{spec.pod_size().value_or(2)} * spec.dcn.pods.value_or(1);
  return static_cast<int>(std::min<Count>(nodes, spec.max_nodes.value_or(max_ranks)));
}

}  // namespace

std::vector<Request> requests_in(const ScenarioSource& source) { return requests_of(read_cases(source)); }

std::vector<Request> requests_of(const std::vector<SweepCase>& cases) {
  double combinations = 0;
  for (const SweepCase& sweep_case : cases) combinations += count_combinations(sweep_case);
  if (combinations > max_sweep_points)
    cases[0].keys.fail(fmt::format("the sweep has {:.0f} points, and the limit is {}; split it, or take larger steps",
                                   combinations, max_sweep_points));
  RequestReader reader;
  for (const SweepCase& sweep_case : cases)
    for_each_combination(sweep_case, [&](const SweepCase& point) { reader.add(point); });
  return reader.finish();
}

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
  keys.add("ranks_per_node", job.ranks_per_node, as::integer(1, max_ranks),
           "How many ranks a node runs; by default one for each GPU, or one on a CPU node");
  keys.add("seed", seed, as::count(), "The seed of every random choice");
  keys.read(written);

  PlatformSpec spec = load_platform_spec(platform);
  if (!job.nodes && !job.ranks && fixed_node_sizes(spec).empty() && spec.placement_list.empty())
    job.nodes = nodes_to_show(spec);
  return {std::move(spec), job, static_cast<uint64_t>(seed)};
}

}  // namespace collsim
