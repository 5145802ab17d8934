#include "libraries/rules.hpp"

#include <fmt/core.h>

#include "platform/platform.hpp"

namespace collsim {

std::vector<Bytes> size_grid(Bytes grain, Bytes smallest, Bytes largest) {
  std::vector<Bytes> sizes;
  const auto add = [&](Bytes size) {
    const Bytes whole = grain * std::max<int64_t>(1, size / grain);
    if (sizes.empty() || whole > sizes.back()) sizes.push_back(whole);
  };
  add(smallest + grain - 1_B <= largest ? smallest + grain - 1_B : smallest);
  for (Bytes size = 1_B; size < largest; size = size * 2) add(size);
  add(largest);
  return sizes;
}

Platform Candidate::grow_platform() const { return {*platform, job, seed}; }

void Candidate::fail(std::string_view key, const std::string& cause) const {
  const Value* value = written.find(key);
  (value ? *value : written).fail(cause);
}

bool RuleSet::overrides(const std::string& algorithm) const {
  return std::ranges::any_of(rules, [&](const Rule& rule) {
    return !rule.keeps_default && (algorithm.empty() || rule.algorithm == algorithm);
  });
}

std::string ExportOptions::path_for_shell() const { return path.empty() ? "/path/of/this/file" : shell_word(path); }

std::string RuleFormat::calls_of(const RuleSet& set) const {
  return fmt::format("{} on {} ranks", name_of(set.collective), set.ranks);
}

std::string RuleFormat::with_heading(const std::vector<std::string>& heading, const std::string& rules) const {
  return "# " + join(heading, "\n# ") + "\n" + rules;
}

std::vector<Setting> LibraryModule::trial_values(const Candidate& /*candidate*/, const Parameter& parameter,
                                                 bool tries_all) const {
  std::vector<Setting> values;
  if (!tries_all) return values;
  if (parameter.name == "radix" || parameter.name == "fanout") return {2, 4, 8};
  if (parameter.name == "segment" && parameter.fallback == Setting(0))
    for (const Bytes segment : trial_segments) values.emplace_back(segment.value());
  return values;
}

std::unique_ptr<RuleFormat> LibraryModule::rule_format(const ExportOptions& /*options*/) const {
  throw InputError(fmt::format("collsim writes no rules for {}", name()));
}

}  // namespace collsim
