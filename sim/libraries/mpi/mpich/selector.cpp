#include <bit>

#include "core/powers.hpp"
#include "libraries/library.hpp"
#include "libraries/mpi/algorithms.hpp"

// MPICH's table for blocking calls with built-in, commutative operations. The first rule that holds wins.
namespace collsim::mpi {
namespace {

Choice choose(const char* algorithm, const char* rule) { return {algorithm, {}, rule}; }

Bytes bytes_of(const Call& call) { return call.element * call.count; }

Choice reduction(const Call& call, Bytes small, const char* for_small) {
  if (bytes_of(call) <= small) return {for_small, {}, "at most " + to_string(small)};
  if (call.count < std::bit_floor(static_cast<unsigned>(call.ranks)))
    return choose(for_small, "fewer elements than the largest power of two within the rank count");
  return {"rabenseifner", {}, "more than " + to_string(small)};
}

Choice broadcast(const Call& call) {
  if (call.ranks < 8) return choose("binomial", "fewer than 8 ranks");
  if (bytes_of(call) <= 12_KiB) return choose("binomial", "at most 12 KiB");
  if (!is_power_of_two(call.ranks)) return choose("scatter-ring", "more than 12 KiB, and no power of two of ranks");
  if (bytes_of(call) <= 512_KiB) return choose("scatter-doubling", "at most 512 KiB, on a power of two of ranks");
  return choose("scatter-ring", "more than 512 KiB");
}

Choice allgather(const Call& call) {
  if (is_power_of_two(call.ranks))
    return call.size() < 512_KiB ? choose("recursive-doubling", "under 512 KiB in all, on a power of two of ranks")
                                 : choose("ring", "from 512 KiB in all");
  return call.size() < 80_KiB ? choose("bruck", "under 80 KiB in all, and no power of two of ranks")
                              : choose("ring", "from 80 KiB in all, and no power of two of ranks");
}

Choice reduce_scatter(const Call& call) {
  return call.size() < 512_KiB ? choose("recursive-halving", "under 512 KiB in all")
                               : choose("pairwise", "from 512 KiB in all");
}

Choice alltoall(const Call& call) {
  if (call.in_place()) return choose("pairwise-replace", "in place");
  if (call.takes_counts()) return choose("scattered", "uneven blocks");
  // The table reads "fewer than 8 ranks", but the library, when run, takes that branch on 8 as well.
  if (call.ranks > 8 && bytes_of(call) <= 256_B) return choose("bruck", "more than 8 ranks, at most 256 B a block");
  if (bytes_of(call) <= 32_KiB) return choose("scattered", "at most 32 KiB a block");
  return choose("pairwise", "more than 32 KiB a block");
}

Choice barrier(const Machine& machine) {
  return machine.groups_by(&Slot::node).size() < machine.slots.size() ? choose("smp", "several ranks share a node")
                                                                      : choose("dissemination", "one rank a node");
}

Choice scan(const Machine& machine) {
  return machine.groups_by(&Slot::node).size() < machine.slots.size() && machine.has_consecutive_nodes()
             ? choose("smp", "consecutive ranks share a node")
             : choose("recursive-doubling", "one rank a node, or ranks that are not consecutive");
}

}  // namespace

Choice mpich_choice(const Problem& problem) {
  const Call& call = problem.call;
  switch (call.collective) {
    case Collective::reduce: return reduction(call, 2_KiB, "binomial");
    case Collective::allreduce: return reduction(call, 8_B, "recursive-doubling");
    case Collective::broadcast: return broadcast(call);
    case Collective::allgather:
    case Collective::allgatherv: return allgather(call);
    case Collective::reduce_scatter: return reduce_scatter(call);
    case Collective::alltoall:
    case Collective::alltoallv: return alltoall(call);
    case Collective::barrier: return barrier(problem.machine);
    case Collective::scan: return scan(problem.machine);
    case Collective::exscan: return choose("recursive-doubling", "always");
    case Collective::send:
    case Collective::sendrecv: return choose("direct", "always");
    case Collective::gatherv:
    case Collective::scatterv: return choose("linear", "always");
    default: return choose("binomial", "always");
  }
}

}  // namespace collsim::mpi
