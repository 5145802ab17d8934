#include <fmt/core.h>

#include <map>

#include "tuning/exporters.hpp"

namespace collsim {
namespace {

using enum Collective;

struct Numbering {
  int id = 0;
  std::vector<std::string> algorithms;  ///< from 1
};

// The rules measure each of these by the larger buffer, as `size` does: p blocks where there is one for each rank.
const std::map<Collective, Numbering>& numberings() {
  static const std::map<Collective, Numbering> all{
      {allgather, {0, {"linear", "bruck", "recursive-doubling", "ring", "neighbor", "two-proc"}}},
      {allreduce, {2, {"linear", "nonoverlapping", "recursive-doubling", "ring", "segmented-ring", "rabenseifner"}}},
      {alltoall, {3, {"linear", "pairwise", "bruck", "", "two-proc"}}},  // a rule cannot give linear_sync its window
      {broadcast,
       {7,
        {"linear", "chain", "pipeline", "split-binary", "binary", "binomial", "knomial", "scatter-doubling",
         "scatter-ring"}}},
      {gather, {9, {"linear", "binomial", "linear-sync"}}},
      {reduce, {11, {"linear", "chain", "pipeline", "binary", "binomial", "in-order", "rabenseifner"}}},
      {reduce_scatter, {13, {"linear", "recursive-doubling", "recursive-halving", "butterfly"}}},
      {scatter, {15, {"linear", "binomial", "linear-nb"}}}};
  return all;
}

std::string own_choice(Bytes from) { return fmt::format("{} 0 0 0  # Open MPI's own choice", from.value()); }

std::string line_of(Collective collective, const Rule& rule) {
  if (rule.keeps_default) return own_choice(rule.from);
  const auto setting = [&](const char* name, int64_t otherwise) {
    return rule.settings.contains(name) ? rule.settings.number(name) : otherwise;
  };
  return fmt::format("{} {} {} {}  # {}", rule.from.value(), *openmpi_id(collective, rule.algorithm, rule.settings),
                     setting("fanout", rule.algorithm == "chain" ? 4 : 0),
                     setting("segment", rule.algorithm == "segmented-ring" ? (1_MiB).value() : 0), rule.algorithm);
}

std::vector<std::string> lines_of(const RuleSet& set) {
  std::vector<std::string> lines;
  if (set.rules.front().from > Bytes()) lines.push_back(own_choice(Bytes()));
  for (const Rule& rule : set.rules) lines.push_back(line_of(set.collective, rule));
  lines.push_back(own_choice(set.rules.back().to + 1_B));
  return lines;
}

}  // namespace

std::optional<int> openmpi_id(Collective collective, const std::string& algorithm, const Settings& settings) {
  for (const auto& [name, value] : settings)
    if (name != "segment" && name != "fanout" && !(name == "radix" && value == Setting(4))) return std::nullopt;
  if (!numberings().contains(collective)) return std::nullopt;
  const std::vector<std::string>& names = numberings().at(collective).algorithms;
  const auto found = std::ranges::find(names, algorithm);
  return found == names.end() ? std::nullopt : std::optional(static_cast<int>(found - names.begin()) + 1);
}

// An entry governs all communicators up to the next, and the first also the smaller ones, so each tuned size stands
// between entries that give the choice back.
std::string openmpi_rules(const std::vector<RuleSet>& sets) {
  std::map<Collective, std::map<int, std::vector<std::string>>> entries;
  for (const RuleSet& set : sets) {
    auto& by_ranks = entries[set.collective];
    for (const int untuned : {1, set.ranks + 1}) by_ranks.try_emplace(untuned, std::vector{own_choice(Bytes())});
    by_ranks[set.ranks] = lines_of(set);
  }
  std::string text =
      fmt::format("# A rule is: from bytes, algorithm, fan-out, segment bytes\n{}  # collectives\n", entries.size());
  for (const auto& [collective, by_ranks] : entries) {
    text += fmt::format("{} {}  # {}, and its communicator sizes\n", numberings().at(collective).id, by_ranks.size(),
                        name_of(collective));
    for (const auto& [ranks, lines] : by_ranks)
      text += fmt::format("  {} {}  # from this many ranks, and its rules\n    {}\n", ranks, lines.size(),
                          join(lines, "\n    "));
  }
  return text;
}

}  // namespace collsim
