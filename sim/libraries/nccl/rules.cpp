#include "libraries/nccl/rules.hpp"

#include <fmt/core.h>

#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "algorithms/plan.hpp"
#include "algorithms/registry.hpp"
#include "core/text.hpp"
#include "libraries/nccl/algorithms.hpp"
#include "libraries/nccl/software.hpp"
#include "platform/platform.hpp"
#include "platform/software.hpp"

namespace collsim {
namespace {

using enum Collective;

constexpr std::array tunable{allreduce, allgather, reduce_scatter, broadcast, reduce};
constexpr Bytes no_limit{std::numeric_limits<int64_t>::max()};
constexpr int most_nodes_listed = 128;

// In a row, -1 matches any number.
constexpr JobShape any_shape{-1, -1};

std::optional<std::string> nccl_name(Collective collective, const std::string& algorithm) {
  static const std::map<std::string, std::string> names{{"nccl-ring", "ring"},
                                                        {"nccl-tree", "tree"},
                                                        {"nccl-collnet-direct", "collnet_direct"},
                                                        {"nccl-collnet-chain", "collnet_chain"},
                                                        {"nccl-nvls", "nvls"},
                                                        {"nccl-nvls-tree", "nvls_tree"},
                                                        {"nccl-pat", "pat"}};
  if (std::ranges::find(tunable, collective) == tunable.end() || !names.contains(algorithm)) return std::nullopt;
  return names.at(algorithm);
}

std::string row(Collective collective, const Rule& rule, JobShape shape) {
  const int64_t channels = rule.settings.contains("channels") ? rule.settings.number("channels") : 0;
  return fmt::format("{},{},{},{},{},{},{},{}\n", collective == reduce_scatter ? "reducescatter" : name_of(collective),
                     rule.from.value(), rule.to.value(), *nccl_name(collective, rule.algorithm),
                     rule.settings.word("protocol"), channels, shape.nodes, shape.ranks);
}

// What NCCL's cost model picks on a machine, at every size. With `algorithm`, it picks only the protocol.
std::vector<Rule> own_choices(Collective collective, const Platform& platform, const std::string& algorithm = "") {
  const int64_t unit = (4_B * blocks_in_size(collective, platform.ranks())).value();
  Problem problem{{collective, platform.ranks(), 0, 4_B},
                  Library::nccl,
                  platform.machine(),
                  platform.spec().software,
                  {{"protocol", "auto"}}};
  const auto choice_at = [&](Count count) {
    problem.call.count = count;
    if (!algorithm.empty()) {
      Problem resolved = problem;
      find_algorithm(collective, algorithm)->complete(resolved);
      const std::string& protocol = resolved.settings.word("protocol");
      return Rule{Bytes(count * unit), no_limit, algorithm, {{"protocol", protocol == "auto" ? "simple" : protocol}}};
    }
    Choice choice = nccl_cost_model_choice(problem);
    return Rule{Bytes(count * unit), no_limit, std::move(choice.algorithm), std::move(choice.settings)};
  };
  const auto same = [](const Rule& a, const Rule& b) { return a.algorithm == b.algorithm && a.settings == b.settings; };
  std::vector<Rule> rules{choice_at(0)};
  for (Count low = 0, end = 1; end * unit < (1024_GiB).value();) {
    if (same(choice_at(end), rules.back())) {
      low = std::exchange(end, end * 2);
      continue;
    }
    Count high = end;
    while (high - low > std::max<Count>(1, low / 1000)) {
      const Count middle = std::midpoint(low, high);
      (same(choice_at(middle), rules.back()) ? low : high) = middle;
    }
    rules.back().to = Bytes(high * unit - 1);
    rules.push_back(choice_at(low = high));
  }
  return rules;
}

// A row must name a protocol. Where the rule leaves that open, NCCL's choice for the algorithm is spelled out.
std::vector<Rule> with_protocols(const Rule& rule, Collective collective, const Platform& platform) {
  if (rule.settings.contains("protocol") && rule.settings.word("protocol") != "auto") return {rule};
  std::vector<Rule> parts;
  for (const Rule& own : own_choices(collective, platform, rule.algorithm)) {
    if (own.to < rule.from || own.from > rule.to) continue;
    parts.push_back({std::max(own.from, rule.from), std::min(own.to, rule.to), rule.algorithm, rule.settings});
    parts.back().settings["protocol"] = own.settings.at("protocol");
  }
  return parts;
}

bool fits(const PlatformSpec& spec, int nodes) {
  try {
    return Platform(spec, {nodes}).nodes() == nodes;
  } catch (const InputError&) {
    return false;
  }
}

// NCCL counts an NVLink domain as one node.
JobShape shape_of(const Platform& platform) {
  return {static_cast<int>(platform.machine().groups_by(&Slot::domain).size()), platform.ranks()};
}

// The candidate's call, so large that NCCL uses all its channels.
Problem largest_problem(const Candidate& candidate) {
  const Platform platform = candidate.grow_platform();
  const Call call{candidate.collective, platform.ranks(), (1_GiB).value(), candidate.element};
  return {call, Library::nccl, platform.machine(), platform.spec().software, candidate.settings};
}

bool is_offered(const Candidate& candidate, const std::string& protocol) {
  return nccl_offers(largest_problem(candidate), candidate.algorithm, protocol);
}

// A row matches one shape, so a range of jobs takes rows for each: every count of equally filled nodes, or of ranks on
// the same nodes.
std::vector<JobSize> jobs_covered(const RuleSet& set) {
  std::vector<JobSize> jobs{set.selector.job};
  if (!set.next_job) return jobs;
  const auto [nodes, ranks] = *set.next_job;
  if (nodes == set.nodes)
    for (int more = set.ranks + nodes; more < ranks; more += nodes) jobs.push_back({nodes, more});
  else if (const int each = ranks / nodes; each * set.nodes == set.ranks)
    for (int more = set.nodes + 1; more < nodes; ++more) jobs.push_back({more, more * each, each});
  return jobs;
}

std::string tuned_rows(const std::vector<RuleSet>& sets) {
  std::string text;
  std::set<std::pair<Collective, JobShape>> written;
  for (const RuleSet& set : sets)
    for (const JobSize& job : set.overrides() ? jobs_covered(set) : std::vector<JobSize>()) {
      const Platform platform(*set.selector.platform, job, set.selector.seed);
      if (!written.emplace(set.collective, shape_of(platform)).second) continue;
      for (const Rule& rule : set.rules)
        if (!rule.keeps_default)
          for (const Rule& part : with_protocols(rule, set.collective, platform))
            text += row(set.collective, part, shape_of(platform));
    }
  return text;
}

// NCCL's example plugin holds a call that no row covers to one channel, so for that plugin every call gets a row.
std::string rows_for_example_plugin(const std::vector<RuleSet>& sets) {
  std::map<JobShape, Platform> machines;
  const auto add_machine = [&](Platform platform) {
    const JobShape shape = shape_of(platform);
    machines.emplace(shape, std::move(platform));
    return shape;
  };
  JobShape largest;
  for (const RuleSet& set : sets) largest = std::max(largest, add_machine(set.selector.grow_platform()));
  const Candidate& model = sets[0].selector;
  const auto add_job = [&](const JobSize& job) { return add_machine(Platform(*model.platform, job, model.seed)); };
  const JobShape one_node = add_job({1});
  for (int nodes = 2; nodes <= most_nodes_listed && fits(*model.platform, nodes); nodes *= 2)
    for (const JobSize& job : {JobSize{nodes}, JobSize{nodes, nodes, 1}}) add_job(job);

  std::string text =
      "# The rest is only for NCCL's example plugin, which holds a call that no row covers to one channel.\n"
      "# These rows repeat what NCCL's cost model chooses on this platform.\n";
  for (const auto& [shape, platform] : machines)
    for (const Collective collective : tunable)
      for (const Rule& rule : own_choices(collective, platform)) text += row(collective, rule, shape);
  text +=
      "\n# For any other shape, NCCL's own choice cannot be kept: these take that of one full node, or of the largest\n"
      "# shape that was tuned, and last the ring, which NCCL always offers.\n";
  for (const Collective collective : tunable) {
    for (const Rule& rule : own_choices(collective, machines.at(one_node))) text += row(collective, rule, {1, -1});
    for (const Rule& rule : own_choices(collective, machines.at(largest))) text += row(collective, rule, any_shape);
    text += row(collective, {Bytes(), no_limit, "nccl-ring", {{"protocol", "simple"}}}, any_shape);
  }
  return text;
}

class NcclFormat : public RuleFormat {
 public:
  explicit NcclFormat(ExportOptions options) : options_(std::move(options)) {}

  Library library() const override { return Library::nccl; }

  std::string why_platform_is_needed() const override {
    return "which of NCCL's algorithms a rule may name depends on the machine";
  }

  std::optional<Rejection> rejection(const Candidate& candidate) const override {
    if (!nccl_name(candidate.collective, candidate.algorithm)) return Rejection();
    const Settings& settings = candidate.settings;
    const bool is_forced = settings.contains("protocol") && settings.word("protocol") != "auto";
    if (!is_offered(candidate, is_forced ? settings.word("protocol") : "simple"))
      return Rejection{Rejection::Kind::unavailable,
                       fmt::format("NCCL does not offer it{} on this job, and would pass its rows over",
                                   settings.contains("protocol") ? " with " + settings.word("protocol") : "")};
    if (!settings.contains("channels")) return std::nullopt;
    Problem problem = largest_problem(candidate);
    problem.settings.erase("channels");
    const int64_t most = make_plan(*find_algorithm(candidate.collective, candidate.algorithm), problem)
                             .problem.settings.number("channels");
    if (settings.number("channels") <= most) return std::nullopt;
    return Rejection{Rejection::Kind::unavailable,
                     fmt::format("NCCL has {} channels on this job, and a tuner can only use fewer", most)};
  }

  std::string calls_of(const RuleSet& set) const override {
    const JobShape shape = shape_of(set.selector.grow_platform());
    return fmt::format("{} of {}", RuleFormat::calls_of(set), counted(shape.nodes, "node"));
  }

  RuleText write(const std::vector<RuleSet>& sets) const override {
    const bool has_plugin = !options_.nccl_plugin.empty();
    const int release = sets[0].selector.platform->software->get<NcclSoftware>().setup.release;
    RuleText text{
        "Rules for an NCCL tuner plugin",
        fmt::format("NCCL 2.{}, as the platform's software.nccl.version says. collsim's plugin serves 2.22 to 2.32.",
                    release),
        {"no GPU has run collsim's plugin, so try it with nccl-tests first. It "
         "takes the place of any other tuner, such as a cloud's own, and every rank must be able to read "
         "both files",
         "NCCL's example plugin reads this file too, but then forces a choice on every call, tuned or not, which can "
         "slow jobs of other shapes. The copies in NCCL 2.27.5 to 2.29.7 crash"},
        fmt::format("export NCCL_TUNER_PLUGIN={} NCCL_TUNER_CONFIG_FILE={}",
                    has_plugin ? shell_word(options_.nccl_plugin) : "/path/of/libnccl-tuner-collsim.so",
                    options_.path_for_shell())};
    if (is_amd(sets[0].selector.platform->node.gpu))
      text.warnings.emplace_back("the plugin is written for NCCL's interface, and has not been tried with RCCL's");
    if (release < 22)
      text.warnings.emplace_back("NCCL before 2.22 cannot load collsim's plugin, and so ignores the rules");
    if (!has_plugin)
      text.warnings.emplace_back("libnccl-tuner-collsim.so is not beside this program; `./dev build` builds it");
    // The plugin knows these two comments.
    text.rules =
        "\n# The first row that matches, and names an algorithm that NCCL offers, decides. 0 channels leaves their "
        "number to NCCL.\n# collective,min_bytes,max_bytes,algorithm,protocol,channels,nNodes,nRanks\n\n# Tuned\n" +
        tuned_rows(sets) + "# End of the tuned rows\n\n" + rows_for_example_plugin(sets);
    return text;
  }

 private:
  ExportOptions options_;
};

}  // namespace

// LL128 can corrupt data where NCCL has turned it off, so there it is tried only if the user asks for it.
std::vector<Setting> nccl_trial_protocols(const Candidate& candidate) {
  if (!nccl_name(candidate.collective, candidate.algorithm)) return {};
  if (!is_offered(candidate, "ll128")) return {"ll", "simple"};
  return {"ll", "ll128", "simple"};
}

std::unique_ptr<RuleFormat> nccl_format(const ExportOptions& options) { return std::make_unique<NcclFormat>(options); }

}  // namespace collsim
