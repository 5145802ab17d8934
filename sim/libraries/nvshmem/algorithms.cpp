#include "libraries/nvshmem/algorithms.hpp"

#include <fmt/core.h>

#include <cmath>

#include "libraries/library.hpp"
#include "libraries/nvshmem/broadcasts.hpp"
#include "libraries/nvshmem/exchanges.hpp"
#include "libraries/nvshmem/parameters.hpp"
#include "libraries/nvshmem/puts.hpp"
#include "libraries/nvshmem/reductions.hpp"

namespace collsim {
namespace {

using namespace nvshmem;

bool suits_ll(const Problem& problem) {
  const Call& call = problem.call;
  return call.size() <= largest_ll_payload && call.element >= 4_B && call.count % 2 == 0;
}

std::pair<int, std::string> number_and_rule(const Problem& problem) {
  const auto forced = static_cast<int>(problem.settings.number("force"));
  const Bytes threshold(problem.settings.number("threshold"));
  if (forced > 1 && !suits_ll(problem)) return {1, fmt::format("{} is forced, but the call does not suit LL", forced)};
  if (forced == 2 && !is_block_placed(problem.machine)) return {1, "2 is forced, but the PEs are not placed in blocks"};
  if (forced > 0) return {forced, fmt::format("{} is forced", forced)};
  if (!suits_ll(problem)) return {4, "the call does not suit LL"};
  if (problem.call.size() > threshold) return {4, fmt::format("size > {} B", threshold.value())};
  if (automatic_tree(problem.call.ranks, is_block_placed(problem.machine)) == 2)
    return {2, fmt::format("size <= {} B, on more than 32 PEs placed in blocks", threshold.value())};
  return {3, fmt::format("size <= {} B", threshold.value())};
}

Choice choose(const Problem& problem) {
  const auto [number, rule] = number_and_rule(problem);
  return choice_of(broadcasts_by_number[number - 1], problem, rule);
}

void put_to_next(Builder& b, const Problem& problem) {
  nvshmem::Puts puts(b, problem, nvshmem::Puts::full_block);
  b.round("put");
  if (b.size() == 1) return puts.copy(b.input(0), b.output(0));
  std::vector<OpId> sent(b.size());
  for (const Rank pe : b.ranks())
    sent[pe] = puts.put(pe, b.next(pe), b.input(pe), b.output(b.next(pe)), nvshmem::Puts::Format::plain);
  for (const Rank pe : b.ranks()) puts.quiet(pe, {sent[pe]});
}

}  // namespace

bool nvshmem::is_block_placed(const Machine& machine) {
  return machine.has_consecutive_nodes() && machine.has_equal_nodes();
}

std::vector<Algorithm> nvshmem_algorithms() {
  const Parameter scope = scope_parameter();
  const Parameter radix = Parameter::integer("radix", 2, 1024, 2, "children of a PE in an LL tree");
  const Condition ll{"an even count of elements of 4 bytes or more, and at most 1,105,920 bytes", suits_ll};
  const TextbookCost tree_cost{"log2(p) alpha + (2 log2(p) - 1) 2 n beta", [](const CostTerms& t) {
                                 return std::log2(t.p) * t.alpha + (2 * std::log2(t.p) - 1) * 2 * t.n * t.beta;
                               }};
  std::vector<Algorithm> all{
      {.name = broadcasts_by_number[0],
       .description = "The root puts to every PE in turn, then all run a barrier",
       .parameters = {scope, barrier_radix_parameter()},
       .cost = {"alpha + (p-1) n beta + log2(p) (alpha + 8 beta)",
                [](const CostTerms& t) {
                  return t.alpha + (t.p - 1) * t.n * t.beta + std::log2(t.p) * (t.alpha + 8 * t.beta);
                }},
       .build = nvshmem::put_and_barrier},
      {.name = broadcasts_by_number[1],
       .description = "An LL tree over the nodes, then one within each",
       .parameters = {scope, radix},
       .conditions = {ll,
                      {"equally many PEs on each node, numbered in blocks",
                       [](const Problem& p) { return is_block_placed(p.machine); }}},
       .cost = tree_cost,
       .build = nvshmem::hierarchical},
      {.name = broadcasts_by_number[2],
       .description = "An LL tree that ignores the topology, with twice the bytes on the wire",
       .parameters = {scope, radix},
       .conditions = {ll},
       .cost = tree_cost,
       .build = nvshmem::tree},
      {.name = broadcasts_by_number[3],
       .description = "The root puts the data and a signal to every PE",
       .parameters = {scope},
       .cost = {"alpha + (p-1) (n + 8) beta",
                [](const CostTerms& t) { return t.alpha + (t.p - 1) * (t.n + 8) * t.beta; }},
       .build = nvshmem::flat},
      selector({Parameter::size("threshold", built_in_threshold, "the largest size that goes by LL"),
                Parameter::integer("force", 0, 4, 0, "NVSHMEM_BCAST_ALGO, with its fallbacks"), radix},
               choose),
  };
  for (Algorithm& algorithm : all) algorithm.collective = Collective::broadcast;
  all.push_back(
      {.name = "nvshmem-put",
       .collective = Collective::sendrecv,
       .description = "Each PE puts its buffer to the next and waits for the put, as perftest's put latency does",
       .parameters = {scope},
       .conditions = {separate_buffers()},
       .cost = {"alpha + n beta", [](const CostTerms& t) { return t.alpha + t.n * t.beta; }},
       .build = put_to_next});
  for (const auto family : {exchange_algorithms, reduction_algorithms})
    std::ranges::move(family(), std::back_inserter(all));
  for (Algorithm& algorithm : all) algorithm.libraries = {Library::nvshmem};
  return all;
}

}  // namespace collsim
