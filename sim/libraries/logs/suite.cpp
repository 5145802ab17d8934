#include "libraries/logs/suite.hpp"

#include "libraries/library.hpp"

namespace collsim::logs {

const std::vector<const Dialect*>& dialects() {
  static const std::vector<const Dialect*> all = [] {
    std::vector<const Dialect*> found;
    for (const LibraryModule* library : modules())
      if (const Dialect* dialect = library->log_dialect()) found.push_back(dialect);
    return found;
  }();
  return all;
}

const std::vector<const Suite*>& suites() {
  static const std::vector<const Suite*> all = [] {
    std::vector<const Suite*> found;
    for (const Dialect* dialect : dialects()) std::ranges::copy(dialect->suites, std::back_inserter(found));
    return found;
  }();
  return all;
}

const Suite* suite_of_json(std::string_view text) {
  for (const Suite* suite : suites())
    if (suite->is_json && suite->is_json(text)) return suite;
  return nullptr;
}

std::string unmodelled(std::string_view test) { return "the test '" + std::string(test) + "' is not modelled"; }

Row row_of_run(const Line& title, const Launch& launch, const std::string& benchmark) {
  return {
      .facts = launch.job, .defaults = {{"benchmark", benchmark}}, .run = title.number, .is_cyclic = launch.is_cyclic};
}

}  // namespace collsim::logs
