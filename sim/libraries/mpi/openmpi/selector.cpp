#include <fmt/core.h>

#include <span>

#include "algorithms/plan.hpp"
#include "algorithms/registry.hpp"
#include "algorithms/textbook.hpp"
#include "libraries/library.hpp"
#include "libraries/mpi/algorithms.hpp"
#include "libraries/mpi/openmpi/han.hpp"
#include "libraries/mpi/software.hpp"

// The fixed rules of Open MPI's `tuned` component, the same in 4.1 and 5.0, for blocking calls with commutative
// operations.
namespace collsim::mpi {
namespace {

struct Rule {
  Bytes from;  ///< count times the element's size, so one block where a buffer has one for each rank
  std::string_view algorithm;
};

struct Row {
  int from_ranks = 0;
  std::array<Rule, 10> rules;  ///< ascending; those left over are empty
};

constexpr std::string_view binary = "binary";
constexpr std::string_view binomial = "binomial";
constexpr std::string_view bruck = "bruck";
constexpr std::string_view butterfly = "butterfly";
constexpr std::string_view chain = "chain";
constexpr std::string_view dissemination = "dissemination";
constexpr std::string_view doubling = "recursive-doubling";
constexpr std::string_view halving = "recursive-halving";
constexpr std::string_view in_order = "in-order";
constexpr std::string_view knomial = "knomial";
constexpr std::string_view linear = "linear";
constexpr std::string_view linear_nb = "linear-nb";
constexpr std::string_view linear_sync = "linear-sync";
constexpr std::string_view neighbor = "neighbor";
constexpr std::string_view nonoverlapping = "nonoverlapping";
constexpr std::string_view pairwise = "pairwise";
constexpr std::string_view pipeline = "pipeline";
constexpr std::string_view rabenseifner = "rabenseifner";
constexpr std::string_view ring = "ring";
constexpr std::string_view scatter_doubling = "scatter-doubling";
constexpr std::string_view segmented_ring = "segmented-ring";
constexpr std::string_view split_binary = "split-binary";
constexpr std::string_view tree = "tree";
constexpr std::string_view two_proc = "two-proc";

// clang-format off
constexpr std::array allreduce_rows{
    Row{2, {{{0_B, ring}, {8_B, doubling}, {4_KiB, ring}, {8_KiB, doubling}, {16_KiB, ring}, {64_KiB, segmented_ring},
             {256_KiB, rabenseifner}}}},
    Row{4, {{{0_B, ring}, {16_B, doubling}, {8_KiB, rabenseifner}}}},
    Row{8, {{{0_B, doubling}, {8_KiB, rabenseifner}}}},
    Row{16, {{{0_B, segmented_ring}, {64_B, doubling}, {4_KiB, rabenseifner}}}},
    Row{32, {{{0_B, segmented_ring}, {128_B, rabenseifner}}}},
    Row{64, {{{0_B, doubling}, {256_KiB, rabenseifner}}}},
    Row{128, {{{0_B, nonoverlapping}, {128_KiB, doubling}, {256_KiB, rabenseifner}}}},
    Row{256, {{{0_B, nonoverlapping}, {4_KiB, rabenseifner}}}},
    Row{512, {{{0_B, nonoverlapping}, {2_KiB, doubling}, {16_KiB, rabenseifner}}}},
    Row{2048, {{{0_B, nonoverlapping}, {2_KiB, segmented_ring}, {4_KiB, doubling}, {16_KiB, rabenseifner}}}},
    Row{4096, {{{0_B, nonoverlapping}, {2_KiB, segmented_ring}, {16_KiB, doubling}, {32_KiB, rabenseifner}}}},
};
constexpr std::array reduce_rows{
    Row{2, {{{0_B, rabenseifner}, {8_B, binary}, {16_B, pipeline}, {32_B, linear}, {256_KiB, pipeline},
             {512_KiB, chain}, {1_MiB, pipeline}}}},
    Row{4, {{{0_B, binary}, {4_KiB, chain}, {64_KiB, binomial}, {256_KiB, linear}, {512_KiB, binomial},
             {1_MiB, linear}}}},
    Row{8, {{{0_B, binary}, {8_KiB, binomial}}}},
    Row{16, {{{0_B, binary}, {4_KiB, binomial}}}},
    Row{32, {{{0_B, binomial}}}},
    Row{256, {{{0_B, binomial}, {8_KiB, in_order}, {16_KiB, binomial}}}},
    Row{512, {{{0_B, binomial}}}},
    Row{2048, {{{0_B, binomial}, {512_B, in_order}, {1_KiB, binomial}, {8_KiB, in_order}, {16_KiB, binomial}}}},
    Row{4096, {{{0_B, binomial}, {16_B, in_order}, {32_B, binomial}, {1_KiB, in_order}, {2_KiB, binomial},
                {8_KiB, in_order}, {16_KiB, binomial}}}},
};
constexpr std::array broadcast_rows{
    Row{2, {{{0_B, pipeline}, {32_B, binary}, {256_B, pipeline}, {512_B, knomial}, {1_KiB, linear}, {32_KiB, binary},
             {128_KiB, chain}, {256_KiB, linear}, {512_KiB, binomial}, {1_MiB, binary}}}},
    Row{4, {{{0_B, binary}, {64_B, binomial}, {128_B, binary}, {2_KiB, binomial}, {8_KiB, linear}, {1_MiB, chain}}}},
    Row{8, {{{0_B, knomial}, {8_B, binary}, {64_B, knomial}, {4_KiB, binary}, {16_KiB, binomial}, {32_KiB, linear}}}},
    Row{16, {{{0_B, knomial}, {4_KiB, binomial}, {1_MiB, scatter_doubling}}}},
    Row{32, {{{0_B, binomial}, {2_KiB, knomial}}}},
    Row{64, {{{0_B, knomial}}}},
    Row{128, {{{0_B, binomial}, {2_B, binary}, {16_KiB, linear}, {32_KiB, binary}, {64_KiB, knomial}}}},
    Row{256, {{{0_B, knomial}, {16_KiB, split_binary}, {32_KiB, knomial}}}},
    Row{1024, {{{0_B, knomial}, {512_KiB, scatter_doubling}}}},
    Row{2048, {{{0_B, knomial}, {256_KiB, scatter_doubling}}}},
    Row{4096, {{{0_B, knomial}, {8_KiB, binary}, {16_KiB, knomial}, {256_KiB, scatter_doubling}}}},
};
constexpr std::array allgather_rows{
    Row{2, {{{0_B, two_proc}}}},
    Row{3, {{{0_B, doubling}}}},
    Row{32, {{{0_B, doubling}, {1_KiB, neighbor}, {64_KiB, ring}}}},
    Row{64, {{{0_B, doubling}, {512_B, neighbor}, {64_KiB, ring}}}},
    Row{128, {{{0_B, doubling}, {512_B, neighbor}, {128_KiB, ring}, {512_KiB, neighbor}, {1_MiB, ring}}}},
    Row{256, {{{0_B, doubling}, {32_B, bruck}, {128_B, doubling}, {1_KiB, neighbor}, {128_KiB, ring},
               {512_KiB, neighbor}, {1_MiB, ring}}}},
    Row{512, {{{0_B, doubling}, {64_B, bruck}, {256_B, doubling}, {2_KiB, neighbor}}}},
    Row{1024, {{{0_B, doubling}, {4_B, bruck}, {8_B, doubling}, {16_B, bruck}, {32_B, doubling}, {256_B, bruck},
                {512_B, doubling}, {4_KiB, neighbor}}}},
    Row{2048, {{{0_B, bruck}, {32_B, doubling}, {128_B, bruck}, {512_B, doubling}, {4_KiB, neighbor}}}},
    Row{4096, {{{0_B, doubling}, {2_B, bruck}, {8_B, doubling}, {16_B, bruck}, {512_B, doubling}, {4_KiB, neighbor}}}},
};
constexpr std::array alltoall_rows{
    Row{2, {{{0_B, pairwise}, {2_B, two_proc}, {4_B, pairwise}, {16_B, two_proc}, {64_B, pairwise}, {256_B, two_proc},
             {4_KiB, pairwise}, {32_KiB, linear_sync}, {256_KiB, two_proc}, {1_MiB, pairwise}}}},
    Row{3, {{{0_B, linear_sync}, {8_KiB, linear}, {16_KiB, linear_sync}, {64_KiB, linear}, {512_KiB, pairwise},
             {1_MiB, linear}}}},
    Row{8, {{{0_B, linear_sync}, {256_KiB, linear}}}},
    Row{16, {{{0_B, linear_sync}, {4_B, bruck}, {512_B, linear_sync}, {8_KiB, linear}, {32_KiB, linear_sync},
              {256_KiB, linear}, {512_KiB, linear_sync}}}},
    Row{32, {{{0_B, bruck}, {512_B, linear}, {512_KiB, linear_sync}}}},
    Row{64, {{{0_B, bruck}, {1_KiB, linear}, {2_KiB, linear_sync}, {4_KiB, linear}, {256_KiB, pairwise}}}},
    Row{128, {{{0_B, bruck}, {1_KiB, linear_sync}, {2_KiB, linear}, {256_KiB, pairwise}}}},
    Row{256, {{{0_B, bruck}, {1_KiB, linear_sync}, {8_KiB, linear}, {32_KiB, pairwise}}}},
    Row{512, {{{0_B, bruck}, {512_B, linear_sync}, {8_KiB, linear}, {16_KiB, linear_sync}, {128_KiB, linear},
               {256_KiB, pairwise}}}},
    Row{1024, {{{0_B, bruck}, {512_B, linear_sync}, {1_KiB, linear}, {2_KiB, linear_sync}, {16_KiB, linear},
                {256_KiB, linear_sync}}}},
    Row{2048, {{{0_B, bruck}, {1_KiB, linear_sync}, {4_KiB, linear}, {8_KiB, linear_sync}, {128_KiB, linear}}}},
    Row{4096, {{{0_B, bruck}, {2_KiB, linear_sync}, {8_KiB, linear}, {16_KiB, linear_sync}, {32_KiB, linear},
                {64_KiB, linear_sync}}}},
};
constexpr std::array reduce_scatter_rows{
    Row{2, {{{0_B, doubling}, {4_B, butterfly}, {8_B, halving}, {16_B, butterfly}, {128_B, halving}, {256_B, butterfly},
             {4_KiB, halving}, {8_KiB, butterfly}, {128_KiB, linear}}}},
    Row{4, {{{0_B, halving}, {8_B, doubling}, {32_B, butterfly}, {256_B, halving}, {8_KiB, butterfly},
             {16_KiB, halving}, {1_MiB, linear}}}},
    Row{8, {{{0_B, linear}, {4_B, halving}, {32_B, butterfly}, {128_B, halving}, {512_KiB, linear},
             {4_MiB, butterfly}}}},
    Row{16, {{{0_B, linear}, {32_B, halving}, {512_KiB, linear}, {2_MiB, halving}, {4_MiB, butterfly}}}},
    Row{32, {{{0_B, halving}, {4_B, linear}, {16_B, butterfly}, {64_KiB, linear}, {256_KiB, butterfly}}}},
};
constexpr std::array gather_rows{
    Row{2, {{{0_B, linear_sync}, {2_B, linear}, {4_B, binomial}, {32_KiB, linear}, {64_KiB, binomial},
             {128_KiB, linear_sync}}}},
    Row{4, {{{0_B, binomial}, {1_KiB, linear}, {8_KiB, binomial}, {32_KiB, linear}, {256_KiB, linear_sync}}}},
    Row{8, {{{0_B, binomial}}}},
    Row{256, {{{0_B, binomial}, {2_KiB, linear}, {8_KiB, binomial}}}},
    Row{512, {{{0_B, binomial}}}},
};
constexpr std::array scatter_rows{
    Row{2, {{{0_B, linear_nb}, {2_B, linear}, {128_KiB, linear_nb}, {256_KiB, linear}}}},
    Row{4, {{{0_B, binomial}, {2_KiB, linear}, {4_KiB, binomial}, {8_KiB, linear}, {32_KiB, linear_nb},
             {1_MiB, linear}}}},
    Row{8, {{{0_B, binomial}, {16_KiB, linear_nb}, {1_MiB, linear}}}},
    Row{16, {{{0_B, binomial}, {16_KiB, linear}, {32_KiB, linear_nb}}}},
    Row{32, {{{0_B, binomial}, {512_B, linear_nb}, {8_KiB, binomial}, {16_KiB, linear_nb}}}},
    Row{64, {{{0_B, binomial}, {512_B, linear_nb}}}},
};
constexpr std::array barrier_rows{
    Row{2, {{{0_B, doubling}}}},
    Row{4, {{{0_B, linear}}}},
    Row{8, {{{0_B, doubling}}}},
    Row{64, {{{0_B, dissemination}}}},
    Row{256, {{{0_B, tree}}}},
    Row{512, {{{0_B, dissemination}}}},
    Row{1024, {{{0_B, tree}}}},
    Row{4096, {{{0_B, dissemination}}}},
};
constexpr std::array allgatherv_rows{
    Row{2, {{{0_B, ring}, {2_KiB, two_proc}, {4_KiB, ring}, {8_KiB, two_proc}}}},
    Row{3, {{{0_B, linear}, {256_B, neighbor}, {4_KiB, ring}, {8_KiB, neighbor}, {16_KiB, bruck}, {256_KiB, neighbor}}}},
    Row{8, {{{0_B, linear}, {1_KiB, bruck}}}},
    Row{16, {{{0_B, linear}, {128_B, bruck}, {256_KiB, ring}}}},
    Row{32, {{{0_B, linear}, {256_B, bruck}, {8_KiB, ring}}}},
    Row{64, {{{0_B, linear}, {256_B, bruck}, {4_KiB, ring}}}},
    Row{128, {{{0_B, bruck}, {1_KiB, neighbor}, {64_KiB, ring}}}},
    Row{256, {{{0_B, bruck}, {1_KiB, ring}}}},
    Row{512, {{{0_B, bruck}, {512_B, linear}, {1_KiB, bruck}, {4_KiB, neighbor}, {1_MiB, ring}}}},
    Row{1024, {{{0_B, bruck}, {4_KiB, neighbor}}}},
};
constexpr std::array alltoallv_rows{
    Row{2, {{{0_B, pairwise}}}},
    Row{4, {{{0_B, linear}}}},
    Row{64, {{{0_B, pairwise}}}},
    Row{128, {{{0_B, linear}}}},
    Row{256, {{{0_B, pairwise}}}},
    Row{1024, {{{0_B, linear}}}},
};
// clang-format on

/// What runs when the rules name an algorithm that cannot.
struct Fallback {
  Collective collective;
  std::string_view chosen;
  std::string_view instead;
};

constexpr std::array fallbacks{
    Fallback{Collective::allreduce, ring, doubling},         Fallback{Collective::allreduce, rabenseifner, linear},
    Fallback{Collective::reduce, rabenseifner, linear},      Fallback{Collective::broadcast, scatter_doubling, linear},
    Fallback{Collective::broadcast, split_binary, pipeline}, Fallback{Collective::allgather, doubling, bruck},
    Fallback{Collective::allgather, neighbor, ring},         Fallback{Collective::allgatherv, neighbor, ring},
};

std::span<const Row> rows_for(const Call& call) {
  if (call.takes_counts() && call.definition().has_block_per_pair()) return alltoallv_rows;
  switch (call.collective) {
    case Collective::allreduce: return allreduce_rows;
    case Collective::reduce: return reduce_rows;
    case Collective::broadcast: return broadcast_rows;
    case Collective::allgather: return allgather_rows;
    case Collective::allgatherv: return allgatherv_rows;
    case Collective::alltoall: return alltoall_rows;
    case Collective::reduce_scatter: return reduce_scatter_rows;
    case Collective::gather: return gather_rows;
    case Collective::scatter: return scatter_rows;
    default: return barrier_rows;
  }
}

Choice look_up(const Call& call) {
  const std::span<const Row> rows = rows_for(call);
  size_t row = 0;
  while (row + 1 < rows.size() && rows[row + 1].from_ranks <= call.ranks) ++row;
  Rule fired;
  for (const Rule& rule : rows[row].rules)
    if (!rule.algorithm.empty() && rule.from <= call.element * call.count) fired = rule;

  const std::string ranks = row + 1 == rows.size() ? fmt::format("{} or more", rows[row].from_ranks)
                                                   : fmt::format("{} to {}", row == 0 ? 1 : rows[row].from_ranks,
                                                                 rows[row + 1].from_ranks - 1);
  const char* of_what = blocks_in_size(call.collective, 2) > 1 ? " a block" : "";
  return {std::string(fired.algorithm), {}, fmt::format("{} ranks, from {}{}", ranks, to_string(fired.from), of_what)};
}

// Up to 4.0 the rules were few, and a broadcast's named a segment size. Nothing for the other collectives.
std::optional<Choice> rule_before_4_1(const Call& call) {
  const Bytes block = call.element * call.count;
  const auto choose = [](std::string_view algorithm, const char* when, Settings settings = {}) {
    return Choice{std::string(algorithm), std::move(settings), fmt::format("release 4.0, {}", when)};
  };
  const auto in_segments = [&](std::string_view algorithm, const char* when, Bytes segment) {
    return choose(algorithm, when, {{"segment", segment.value()}});
  };
  const auto is_long = [&](double ranks_per_byte, double ranks) {
    return call.ranks < ranks_per_byte * static_cast<double>(block.value()) + ranks;
  };
  switch (call.collective) {
    case Collective::broadcast:
      if (block < 2_KiB || call.count <= 1) return choose(binomial, "under 2 KiB");
      if (block < 370'728_B) return in_segments(split_binary, "under 362 KiB", 1_KiB);
      if (is_long(1.6134e-6, 2.1102)) return in_segments(pipeline, "long for so many ranks", 128_KiB);
      if (call.ranks < 13) return in_segments(split_binary, "fewer than 13 ranks", 8_KiB);
      return in_segments(pipeline, "13 or more ranks",
                         is_long(2.3679e-6, 1.1787)   ? 64_KiB
                         : is_long(3.2118e-6, 8.7936) ? 16_KiB
                                                      : 8_KiB);
    case Collective::allreduce:
      if (block < 10'000_B) return choose(doubling, "under 10,000 B");
      if (block <= 1_MiB * call.ranks) return choose(ring, "at most 1 MiB a rank");
      return in_segments(segmented_ring, "over 1 MiB a rank", 1_MiB);
    case Collective::allgather:
      if (call.ranks == 2) return choose(two_proc, "two ranks");
      return call.size() < 50'000_B ? choose(doubling, "under 50,000 B in all")
                                    : choose(neighbor, "from 50,000 B in all");
    case Collective::alltoall:
      if (call.takes_counts()) return std::nullopt;
      if (call.ranks == 2) return choose(two_proc, "two ranks");
      if (block < 200_B && call.ranks > 12) return choose(bruck, "under 200 B a block, on more than 12 ranks");
      return block < 3000_B ? choose(linear, "under 3,000 B a block") : choose(pairwise, "from 3,000 B a block");
    default: return std::nullopt;
  }
}

void fall_back(Choice& choice, std::string_view instead, std::string_view reason) {
  choice.algorithm = instead;
  choice.rule += fmt::format("; {}, so {} runs", reason, instead);
}

}  // namespace

Choice openmpi_choice(const Problem& problem) {
  const Collective collective = problem.call.collective;
  if (collective == Collective::sendrecv || collective == Collective::send) return {"direct", {}, "always"};
  for (const Collective untuned : {Collective::scan, Collective::exscan, Collective::gatherv, Collective::scatterv})
    if (collective == untuned) return {"linear", {}, "always"};
  if (problem.call.definition().has_block_per_pair() && problem.call.in_place())
    return {"pairwise-replace", {}, "in place"};
  if (std::optional<Choice> by_han = han_choice(problem)) return *by_han;

  const bool is_old = problem.software && problem.software->get<MpiSoftware>().openmpi_release < Release{4, 1};
  // Since 4.1 the rules pass no segment size, fan-out or request limit to the algorithm that they name.
  Choice choice = (is_old ? rule_before_4_1(problem.call) : std::nullopt).value_or(look_up(problem.call));
  if (choice.algorithm == segmented_ring && choice.settings.empty())
    fall_back(choice, ring, "segmented-ring is given no segment size");
  if (choice.algorithm == chain) fall_back(choice, pipeline, "chain is given a fan-out of 1");
  if (collective == Collective::alltoall && choice.algorithm == linear_sync) choice.settings["window"] = 0;

  for (const Fallback& fallback : fallbacks) {
    if (fallback.collective != collective || fallback.chosen != choice.algorithm) continue;
    try {
      make_plan(*find_algorithm(collective, choice.algorithm), {problem.call, Library::openmpi});
    } catch (const NotApplicable& refusal) {
      fall_back(choice, fallback.instead, refusal.what());
    }
  }
  return choice;
}

}  // namespace collsim::mpi
