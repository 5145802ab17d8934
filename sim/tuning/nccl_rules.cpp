#include <fmt/core.h>

#include <map>
#include <numeric>
#include <utility>

#include "algorithms/plan.hpp"
#include "algorithms/registry.hpp"
#include "tuning/exporters.hpp"

namespace collsim {
namespace {

using enum Collective;

constexpr std::array tunable{allreduce, allgather, reduce_scatter, broadcast, reduce};
constexpr Bytes no_limit{std::numeric_limits<int64_t>::max()};
constexpr int most_nodes_listed = 128;

struct Communicator {
  int nodes = -1;
  int ranks = -1;

  friend auto operator<=>(Communicator, Communicator) = default;
};

std::string row(Collective collective, const Rule& rule, Communicator shape) {
  const int64_t channels = rule.settings.contains("channels") ? rule.settings.number("channels") : 0;
  return fmt::format("{},{},{},{},{},{},{},{}\n", collective == reduce_scatter ? "reducescatter" : name_of(collective),
                     rule.from.value(), rule.to.value(), *nccl_name(collective, rule.algorithm),
                     rule.settings.word("protocol"), channels, shape.nodes, shape.ranks);
}

// What NCCL's cost model picks on a machine, at every size. With `algorithm`, it picks only the protocol.
std::vector<Rule> own_choices(Collective collective, const Platform& platform, const std::string& algorithm = "") {
  const int blocks = blocks_in_size(collective, platform.ranks());
  Problem problem{{collective, platform.ranks(), 0, 1_B},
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
      return Rule{Bytes(count * blocks), no_limit, algorithm, {{"protocol", protocol == "auto" ? "simple" : protocol}}};
    }
    Choice choice = find_algorithm(collective, "nccl")->select(problem);
    return Rule{Bytes(count * blocks), no_limit, std::move(choice.algorithm), std::move(choice.settings)};
  };
  const auto same = [](const Rule& a, const Rule& b) { return a.algorithm == b.algorithm && a.settings == b.settings; };
  std::vector<Rule> rules{choice_at(0)};
  for (Count low = 0, end = 1; end * blocks < (1024_GiB).value();) {
    if (same(choice_at(end), rules.back())) {
      low = std::exchange(end, end * 2);
      continue;
    }
    Count high = end;
    while (high - low > std::max<Count>(1, low / 1000)) {
      const Count middle = std::midpoint(low, high);
      (same(choice_at(middle), rules.back()) ? low : high) = middle;
    }
    rules.back().to = Bytes(high * blocks - 1);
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
Communicator shape_of(const Platform& platform) {
  return {static_cast<int>(platform.machine().groups_by(&Seat::domain).size()), platform.ranks()};
}

}  // namespace

std::optional<std::string> nccl_name(Collective collective, const std::string& algorithm) {
  static const std::map<std::string, std::string> names{{"nccl-ring", "ring"},
                                                        {"nccl-tree", "tree"},
                                                        {"nccl-nvls", "nvls"},
                                                        {"nccl-nvls-tree", "nvls_tree"},
                                                        {"nccl-pat", "pat"}};
  if (std::ranges::find(tunable, collective) == tunable.end() || !names.contains(algorithm)) return std::nullopt;
  return names.at(algorithm);
}

std::string nccl_rules(const std::vector<RuleSet>& sets, const Point& model) {
  std::string text =
      "# The first row that matches, and names an algorithm that NCCL offers, decides. A call that no row covers would "
      "be\n"
      "# held to one channel, so every call is covered. 0 channels leaves their number to NCCL.\n"
      "# collective,min_bytes,max_bytes,algorithm,protocol,channels,nNodes,nRanks\n\n# Tuned\n";
  std::map<Communicator, Platform> machines;
  const auto add_machine = [&](const JobSize& job) {
    Platform platform(*model.platform, job, model.scenario.seed);
    return machines.emplace(shape_of(platform), std::move(platform)).first->first;
  };
  Communicator largest;
  for (const RuleSet& set : sets) {
    const Communicator shape = add_machine({set.nodes, set.ranks, model.scenario.job.ranks_per_node});
    largest = std::max(largest, shape);
    for (const Rule& rule : set.rules)
      if (!rule.keeps_default)
        for (const Rule& part : with_protocols(rule, set.collective, machines.at(shape)))
          text += row(set.collective, part, shape);
  }
  const Communicator one_node = add_machine({1});
  for (int nodes = 2; nodes <= most_nodes_listed && fits(*model.platform, nodes); nodes *= 2)
    for (const JobSize& job : {JobSize{nodes}, JobSize{nodes, nodes, 1}}) add_machine(job);

  text +=
      "\n# A row cannot leave the algorithm to NCCL. These repeat what NCCL 2.30's cost model chooses on this "
      "platform.\n";
  for (const auto& [shape, platform] : machines)
    for (const Collective collective : tunable)
      for (const Rule& rule : own_choices(collective, platform)) text += row(collective, rule, shape);

  text +=
      "\n# For any other shape, NCCL's own choice cannot be kept: these take that of one full node, or of the largest\n"
      "# shape that was tuned, and last the ring, which NCCL always offers.\n";
  for (const Collective collective : tunable) {
    for (const Rule& rule : own_choices(collective, machines.at(one_node))) text += row(collective, rule, {1, -1});
    for (const Rule& rule : own_choices(collective, machines.at(largest))) text += row(collective, rule, {});
    text += row(collective, {Bytes(), no_limit, "nccl-ring", {{"protocol", "simple"}}}, {});
  }
  return text;
}

}  // namespace collsim
