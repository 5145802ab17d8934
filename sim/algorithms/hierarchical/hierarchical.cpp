#include "algorithms/hierarchical/hierarchical.hpp"

#include "algorithms/hierarchical/forms.hpp"
#include "algorithms/hierarchical/recipe.hpp"

namespace collsim {
namespace {

using namespace hierarchy;
using enum Collective;
using NestingOf = Nesting (*)(const Problem&);

// While the form is being chosen, the defaults are not yet filled in.
std::string recipe_of(const Problem& problem, const std::string& level) {
  return problem.settings.contains(level) ? problem.settings.word(level) : "";
}

Partition across_pods(const Problem& problem) {
  return {"dcn", recipe_of(problem, "dcn"), [](const Slot& /*slot*/) { return 0; }};
}

Nesting nodes_and_pods(const Problem& problem) {
  Nesting nesting{{"node", recipe_of(problem, "node"), &Slot::node},
                  {"fabric", recipe_of(problem, "fabric"), &Slot::pod},
                  across_pods(problem)};
  if (nesting.front().recipe == merged) nesting.erase(nesting.begin());
  return nesting;
}

// The units are the lines along the last axis, then the planes of the last two, and so on.
Nesting axes_and_pods(const Problem& problem) {
  Nesting nesting;
  int64_t chips = 1;
  for (size_t axis = problem.machine.torus.size(); axis-- > 0;) {
    chips *= problem.machine.torus[axis];
    nesting.push_back({"axis " + std::to_string(axis), recipe_of(problem, "axis"),
                       [chips](const Slot& slot) { return int64_t{slot.pod} * max_ranks + slot.position / chips; }});
  }
  nesting.push_back(across_pods(problem));
  return nesting;
}

bool uses_leaders(const Problem& problem) {
  const Collective collective = problem.call.collective;
  return collective == reduce || collective == broadcast ||
         (collective == allreduce && problem.settings.word("form") == "leaders");
}

std::string stages_of(Collective collective) {
  switch (collective) {
    case allreduce: return "Reduce-scatter outwards, allreduce at the last level, and allgather back";
    case allgather: return "Allgather from the outermost level inwards, while the blocks are still few";
    case reduce_scatter: return "Reduce-scatter from the innermost level outwards";
    case reduce: return "Reduce to one leader a group, from the innermost level outwards";
    default: return "Broadcast from one leader a group, from the outermost level inwards";
  }
}

// Completes an entry that has its name, its levels' parameters and, as its description, their names.
Algorithm layered(Algorithm algorithm, Collective collective, NestingOf nesting_of) {
  const auto grid = [nesting_of](const Problem& problem) { return grid_of(problem.machine, nesting_of(problem)); };
  algorithm.collective = collective;
  algorithm.description = stages_of(collective) + "; the levels are " + algorithm.description;
  algorithm.parameters.push_back(recipe_parameter("dcn", "default", "between pods"));
  algorithm.cost = {"the sum of its stages"};
  algorithm.build = [nesting_of, grid](Builder& b, const Problem& problem) {
    if (!uses_leaders(problem)) return by_shards(b, problem, *grid(problem));
    by_leaders(b, problem, leaders_of(problem.machine, nesting_of(problem), b.root()));
  };
  if (collective == reduce || collective == broadcast) return algorithm;

  algorithm.conditions.push_back(
      {std::string("groups of one size at each level") + (collective == allreduce ? ", or form: leaders" : ""),
       [grid](const Problem& problem) { return uses_leaders(problem) || grid(problem); }});
  if (collective != allreduce) return algorithm;

  algorithm.parameters.push_back(
      Parameter::one_of("form", {"shards", "leaders"}, "shards",
                        "leaders reduce and broadcast whole vectors instead, and are the default for unequal groups"));
  algorithm.complete = [grid](Problem& problem) {
    if (!grid(problem)) problem.settings.try_emplace("form", "leaders");
  };
  return algorithm;
}

}  // namespace

std::vector<Algorithm> hierarchical_algorithms() {
  const Algorithm hierarchical{
      .name = "hierarchical",
      .description = "node, fabric and DCN",
      .parameters = {recipe_parameter("node", "default", "within a node; none leaves that to the fabric level", true),
                     recipe_parameter("fabric", "default", "between the nodes of a pod")},
      .is_listed_alone = true};
  const Algorithm torus{.name = "torus",
                        .description = "the axes of the torus and then DCN",
                        .parameters = {recipe_parameter("axis", "ring+pipeline", "along each axis")},
                        .conditions = {{"a platform that is a mesh or a torus",
                                        [](const Problem& problem) { return !problem.machine.torus.empty(); }}}};
  std::vector<Algorithm> all;
  for (const Collective collective : {allreduce, allgather, reduce_scatter, reduce, broadcast}) {
    all.push_back(layered(hierarchical, collective, nodes_and_pods));
    all.push_back(layered(torus, collective, axes_and_pods));
  }
  return all;
}

}  // namespace collsim
