#include "algorithms/registry.hpp"

#include "algorithms/hierarchical/hierarchical.hpp"
#include "algorithms/packed_trees/packed_trees.hpp"
#include "algorithms/standalone/standalone.hpp"
#include "algorithms/summa/summa.hpp"
#include "algorithms/textbook.hpp"

namespace collsim {

Registry& registry() {
  static Registry algorithms = [] {
    Registry all;
    for (const auto& family : {textbook::all_algorithms(), hierarchical_algorithms(), standalone::algorithms(),
                               packed_trees::algorithms(), summa_algorithms()})
      all.insert(all.end(), family.begin(), family.end());
    add_library_algorithms(all);
    std::ranges::stable_sort(all, {}, &Algorithm::collective);
    return all;
  }();
  return algorithms;
}

const Algorithm* find_algorithm(Collective collective, std::string_view name) {
  for (const Algorithm& algorithm : registry())
    if (algorithm.collective == collective && same_name(algorithm.name, name)) return &algorithm;
  return nullptr;
}

std::vector<std::string> algorithm_names(Collective collective) {
  std::vector<std::string> names;
  for (const Algorithm& algorithm : registry())
    if (algorithm.collective == collective) names.push_back(algorithm.name);
  return names;
}

}  // namespace collsim
