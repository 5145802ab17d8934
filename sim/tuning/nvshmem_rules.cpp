#include <fmt/core.h>

#include "tuning/exporters.hpp"

namespace collsim {
namespace {

constexpr Bytes built_in_threshold = 16_KiB;
constexpr int flat = 4;

bool uses_ll(const Rule& rule) { return nvshmem_number(rule.algorithm) == 2 || nvshmem_number(rule.algorithm) == 3; }

std::string line(Bytes from, Bytes to, int number, const Rule& rule) {
  std::string text = fmt::format("{} to {} bytes: NVSHMEM_BCAST_ALGO={}", from.value(), to.value(), number);
  for (const auto& [setting, variable] :
       {std::pair("radix", "BCAST_TREE_KVAL"), std::pair("barrier_radix", "BARRIER_TG_DISSEM_KVAL")})
    if (number > 0 && rule.settings.contains(setting))
      text += fmt::format(" NVSHMEM_{}={}", variable, rule.settings.number(setting));
  return text + fmt::format("  # {}\n", rule.keeps_default ? "the library's own choice" : rule.algorithm);
}

// Forcing the flat put gives the barrier instead for a large message, so above the threshold it is left automatic.
std::string lines_of(const Rule& rule) {
  const int number = rule.keeps_default ? 0 : *nvshmem_number(rule.algorithm);
  if (number != flat || rule.to <= built_in_threshold) return line(rule.from, rule.to, number, rule);
  const std::string automatic = line(std::max(rule.from, built_in_threshold + 1_B), rule.to, 0, rule);
  return rule.from > built_in_threshold ? automatic : line(rule.from, built_in_threshold, flat, rule) + automatic;
}

}  // namespace

std::optional<int> nvshmem_number(const std::string& algorithm) {
  static constexpr std::array names{"nvshmem-barrier", "nvshmem-hierarchical", "nvshmem-tree", "nvshmem-flat"};
  const auto* const found = std::ranges::find(names, algorithm);
  return found == names.end() ? std::nullopt : std::optional(static_cast<int>(found - names.begin()) + 1);
}

std::string nvshmem_rules(const std::vector<RuleSet>& sets) {
  std::string text =
      "# NVSHMEM has no variable for the threshold itself: 16384 is a constant in its source. Either change that "
      "constant,\n"
      "# or choose the range that your broadcasts fall in; a setting holds for the whole job. Under a forced "
      "algorithm, an\n"
      "# odd count or elements of under 4 bytes fall back to algorithm 1.\n";
  for (const RuleSet& set : sets) {
    Bytes threshold;
    for (const Rule& rule : set.rules)
      if (uses_ll(rule)) threshold = rule.to;
    text += fmt::format("\n{} PEs on {} nodes\nthreshold: {} bytes{}\n", set.ranks, set.nodes, threshold.value(),
                        threshold == set.rules.back().to ? " or more; LL wins up to the largest size tuned" : "");
    for (const Rule& rule : set.rules) text += lines_of(rule);
  }
  return text;
}

}  // namespace collsim
