#include "core/powers.hpp"
#include "libraries/library.hpp"
#include "libraries/mpi/algorithms.hpp"

// The vendors publish no selectors. This one splits the calls that MPICH's ch4 device does, on which theirs are built,
// and also the allgathers that MPICH counts as short.
namespace collsim::mpi {
namespace {

// Why the call is split; empty if it is not.
std::string reason_to_split(const Problem& problem) {
  const Call& call = problem.call;
  const Bytes size = call.size();
  switch (call.collective) {
    case Collective::reduce:
    case Collective::allreduce: return "at every size";
    case Collective::broadcast:
      if (call.ranks < 8) return "fewer than 8 ranks";
      if (size < 12_KiB) return "under 12 KiB";
      return is_power_of_two(call.ranks) && size < 512_KiB ? "under 512 KiB, on a power of two of ranks" : "";
    case Collective::allgather:
      return size < 512_KiB && problem.machine.has_equal_nodes() ? "under 512 KiB in all" : "";
    default: return "";
  }
}

}  // namespace

Choice node_aware_choice(const Problem& problem) {
  const std::string reason = has_two_levels(problem.machine) ? reason_to_split(problem) : "";
  if (reason.empty()) return mpich_choice(problem);
  Choice choice{"hierarchical", {}, "ranks share several nodes; " + reason};
  if (problem.call.collective == Collective::allreduce) choice.settings["form"] = "leaders";
  return choice;
}

void add_node_aware_algorithms(Registry& all, Library library) {
  Registry selectors;
  for (Algorithm& algorithm : all) {
    if (!algorithm.belongs_to(Library::mpich)) continue;
    if (!algorithm.select)
      algorithm.libraries.push_back(library);
    else
      selectors.push_back({.name = name_of(library),
                           .collective = algorithm.collective,
                           .libraries = {library},
                           .description = "Chooses as MPICH does, but in stages where ranks share several nodes",
                           .select = with_site_choices(node_aware_choice)});
  }
  std::ranges::move(selectors, std::back_inserter(all));
}

}  // namespace collsim::mpi
