#include "tuning/rule_format.hpp"

#include <fmt/core.h>

namespace collsim {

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

std::unique_ptr<RuleFormat> rule_format(Library library, const ExportOptions& options) {
  switch (library) {
    case Library::mpich: return mpich_format(options);
    case Library::openmpi: return openmpi_format(options);
    case Library::nccl: return nccl_format(options);
    default: return nvshmem_format(options);
  }
}

}  // namespace collsim
