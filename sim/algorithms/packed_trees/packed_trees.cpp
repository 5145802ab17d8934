#include "algorithms/packed_trees/packed_trees.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/carrier.hpp"
#include "algorithms/packed_trees/lanes.hpp"
#include "algorithms/patterns.hpp"
#include "algorithms/plan.hpp"

namespace collsim::packed_trees {
namespace {

constexpr int most_ranks = 1024;

void search_and_write(Builder& b, const Problem& problem) {
  if (b.size() == 1 || b.count() == 0) return textbook::copy_own_blocks(b);
  const ArcGraph graph = arcs_of(problem.machine, b.call().collective, carrier_for(problem).stripes);
  const auto trees = static_cast<int>(problem.settings.number("trees"));
  std::vector<TreePacking> packings{pack_trees(graph, trees)};
  if (b.call().collective == Collective::allreduce) {
    // An allgather's trees may load the links more in all, but they keep them busy while the sums go up too.
    ArcGraph one_way = graph;
    for (TreeArc& arc : one_way.arcs) arc.links = arc.connections.front().links;
    packings.push_back(pack_trees(one_way, trees));
  }
  write_on_lanes(b, problem, graph, packings);
}

// If each rank's share of the vector were one slice.
double transfers_per_slice(const Call& call) {
  return call.ranks * (call.ranks - 1.0) * (call.collective == Collective::allreduce ? 2 : 1);
}

// Long slices leave links idle while the pipeline fills and drains, and short ones pay a message's overhead too often.
// The two balance where a slice grows as the root of the size. Of 1 GiB it is 2 MiB, or 4 MiB where one CPU pays all
// the overheads of a rank.
void choose_trees_and_slices(Problem& problem) {
  constexpr double most_transfers = 250'000;
  constexpr int most_trees = 384;  // more would slow the search, and hardly load the links more evenly
  const Call& call = problem.call;
  const Bytes scale = carrier_for(problem).has_thread_blocks ? 4_KiB : 16_KiB;
  const double in_all = std::sqrt(static_cast<double>(call.size().value()) / static_cast<double>(scale.value()));
  const double per_rank = std::min(in_all / call.ranks, most_transfers / std::max(1.0, transfers_per_slice(call)));
  Setting& trees = problem.settings["trees"];
  Setting& slices = problem.settings["slices"];
  if (trees == Setting(0))
    trees = std::clamp<int64_t>(std::lround(per_rank), 1, std::max(1, most_trees / std::max(8, call.ranks)));
  if (slices == Setting(0))
    slices = std::clamp<int64_t>(std::lround(per_rank / static_cast<double>(std::get<int64_t>(trees))), 1, 1024);
}

double count_transfers(const Plan& plan) {
  const Settings& settings = plan.problem.settings;
  return transfers_per_slice(plan.problem.call) *
         static_cast<double>(settings.number("trees") * settings.number("slices"));
}

}  // namespace

std::vector<Algorithm> algorithms() {
  std::vector<Algorithm> all;
  for (const Collective collective : {Collective::allgather, Collective::reduce_scatter, Collective::allreduce})
    all.push_back(
        {.name = "packed-trees",
         .collective = collective,
         .description = "Pipelined spanning trees, which a search fits to the machine's links and faults",
         .parameters = {Parameter::integer("trees", 0, 256, 0, "that start at each rank; 0 chooses by the size"),
                        Parameter::integer("slices", 0, 1024, 0, "of each tree's share; 0 chooses by the size")},
         .conditions = {{"at most 1,024 ranks",
                         [](const Problem& problem) { return problem.call.ranks <= most_ranks; }},
                        {"a platform's routes", [](const Problem& problem) { return bool(problem.machine.network); }},
                        even_blocks()},
         .cost = {"the time of the busiest link, and that of filling the pipeline"},
         .build = search_and_write,
         .complete = choose_trees_and_slices,
         .expected_operations = count_transfers,
         .how_to_shrink = [](const Plan& /*plan*/) { return "use fewer ranks, trees or slices"; },
         .searches = true});
  return all;
}

}  // namespace collsim::packed_trees
