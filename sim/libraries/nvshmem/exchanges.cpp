#include "libraries/nvshmem/exchanges.hpp"

#include <fmt/core.h>

#include "algorithms/patterns.hpp"
#include "algorithms/textbook.hpp"
#include "libraries/nvshmem/parameters.hpp"
#include "libraries/nvshmem/puts.hpp"

namespace collsim::nvshmem {
namespace {

using textbook::source_of;
using textbook::target_of;

constexpr Bytes fcollect_ll_threshold = 2_KiB;

void copy_own(Builder& b, Puts& puts) {
  b.round("copy");
  for (const Rank pe : b.ranks()) puts.copy(source_of(b, pe, pe), target_of(b, pe, pe));
}

void one_shot(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  copy_own(b, puts);
  puts.in_turn("put", 1, b.size(), [&](Rank pe, Rank peer) {
    puts.post(pe, peer, source_of(b, pe, peer), target_of(b, pe, peer), Puts::Format::plain);
  });
  puts.barrier();
}

// Each PE packs its block, `share` delivers it, and each then unpacks the others' as they have come.
void with_ll(Builder& b, Puts& puts, const std::function<void(const Vector& packed)>& share) {
  const Vector packed = b.scratch(b.count() * b.size());
  const auto block_at = [&](Rank pe, Rank owner) { return packed(pe)[b.call().received_block(owner, pe)]; };
  b.round("pack");
  for (const Rank pe : b.ranks()) puts.copy(b.input(pe), block_at(pe, pe), Puts::Format::ll);
  share(packed);
  puts.await_signals("unpack");
  b.round("unpack");
  for (const Rank pe : b.ranks()) puts.copy(packed(pe), b.output(pe), Puts::Format::ll);
}

void fcollect_ll(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  with_ll(b, puts, [&](const Vector& packed) {
    puts.in_turn("put", 1, b.size(), [&](Rank pe, Rank peer) {
      const Range block = b.call().received_block(pe, peer);
      puts.post(pe, peer, packed(pe)[block], packed(peer)[block], Puts::Format::ll);
    });
  });
}

void fcollect_nvls_ll(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  with_ll(b, puts, [&](const Vector& packed) {
    b.round("multicast");
    for (const Rank pe : b.ranks()) {
      const Span block = packed(pe)[b.call().received_block(pe, pe)];
      puts.multicast(pe, block, block, Puts::Format::ll);
    }
  });
}

void fcollect_nvls(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  b.round("multicast");
  for (const Rank pe : b.ranks()) puts.multicast(pe, b.input(pe), target_of(b, pe, pe), Puts::Format::plain);
  puts.barrier();
}

// Each PE's peers upward from itself: those that it has mapped, or the others.
std::vector<std::vector<Rank>> peers_of_each(const Builder& b, const Puts& puts, bool mapped) {
  std::vector<std::vector<Rank>> peers(b.size());
  for (const Rank pe : b.ranks())
    for (int distance = 1; distance < b.size(); ++distance)
      if (puts.is_mapped(pe, b.next(pe, distance)) == mapped) peers[pe].push_back(b.next(pe, distance));
  return peers;
}

// Calls `serve` with the puts that every PE makes at once, `width` at a time.
void in_batches(const Builder& b, const std::vector<std::vector<Rank>>& peers, size_t width,
                const std::function<void(const std::vector<Put>&)>& serve) {
  for (size_t first = 0;; first += width) {
    std::vector<Put> batch;
    for (const Rank pe : b.ranks())
      for (size_t nth = first; nth < std::min(first + width, peers[pe].size()); ++nth)
        batch.push_back({pe, peers[pe][nth], source_of(b, pe, peers[pe][nth]), target_of(b, pe, peers[pe][nth])});
    if (batch.empty()) return;
    serve(batch);
  }
}

void alltoall_with_signals(Builder& b, const Problem& problem) {
  Puts puts(b, problem);
  in_batches(b, peers_of_each(b, puts, false), puts.threads(),
             [&](const std::vector<Put>& batch) { puts.post_with_signals("put", batch); });

  const Bytes block = b.call().element * b.count();
  const int for_each_peer = block <= 16_B ? 1 : block <= 16_KiB ? std::min(Puts::warp, puts.threads()) : puts.threads();
  const std::vector<std::vector<Rank>> near = peers_of_each(b, puts, true);
  copy_own(b, puts);
  std::vector<Put> direct;
  in_batches(b, near, puts.threads() / for_each_peer, [&](const std::vector<Put>& batch) {
    b.round("put");
    for (const Put& put : batch)
      puts.post(put.from, put.to, put.source, put.target, Puts::Format::plain, for_each_peer);
    direct.insert(direct.end(), batch.begin(), batch.end());
  });
  puts.fence();
  b.round("signal");
  for (const Put& put : direct) puts.post_signal(put.from, put.to);
  puts.await_signals("signal");
  puts.quiet_all();
}

void full_barrier(Builder& b, const Problem& problem) { Puts(b, problem).barrier(); }

void sync_only(Builder& b, const Problem& problem) { Puts(b, problem).sync(); }

bool suits_fcollect_ll(const Problem& problem) {
  const Call& call = problem.call;
  const bool pairs_up =
      call.element >= 4_B ? call.count % 2 == 0 : call.element == 2_B && call.count % 4 == 0 && call.ranks % 2 == 0;
  return pairs_up && problem.settings.word("scope") != "thread";
}

bool has_whole_words(const Problem& problem) { return (problem.call.element * problem.call.count).value() % 4 == 0; }

Choice choose_fcollect(const Problem& problem) {
  const int64_t forced = problem.settings.number("force");
  const Bytes threshold(problem.settings.number("threshold"));
  const bool by_ll = suits_fcollect_ll(problem) && problem.call.element * problem.call.count <= threshold;
  const bool by_switch = may_multicast(problem) && has_whole_words(problem);
  const std::string rule = fmt::format("{} is forced", forced);
  if (by_ll && forced <= 1)
    return choice_of("nvshmem-ll", problem, forced ? rule : fmt::format("at most {} B a PE", threshold.value()));
  if (by_ll && by_switch && forced == 4) return choice_of("nvshmem-nvls-ll", problem, rule);
  if (by_switch && (forced == 0 || forced >= 3))
    return choice_of("nvshmem-nvls", problem, forced ? rule : "no LL, and the switch multicasts");
  return choice_of("nvshmem-one-shot", problem,
                   forced == 0   ? "no LL, and no multicast"
                   : forced == 2 ? rule
                                 : rule + ", but does not apply");
}

Choice choose_alltoall(const Problem& problem) {
  return is_direct(problem.machine) ? choice_of("nvshmem-one-shot", problem, "every PE has mapped every other")
                                    : choice_of("nvshmem-signal", problem, "some PEs are reached over the network");
}

Algorithm one_shot_entry(Collective collective, std::vector<Condition> conditions) {
  return {.name = "nvshmem-one-shot",
          .collective = collective,
          .description = "Each PE puts to every other in turn, then all run a barrier",
          .parameters = {scope_parameter(), barrier_radix_parameter()},
          .conditions = std::move(conditions),
          .cost = {"alpha + (p-1)/p n beta, and a barrier"},
          .build = one_shot,
          .expected_operations = one_for_each_pair};
}

std::vector<Algorithm> fcollect_algorithms() {
  const Condition ll{
      "warp or block scope, and an even count of elements of 4 bytes or more, or a multiple of 4 of "
      "2 bytes on an even team",
      suits_fcollect_ll};
  const Condition words{"a multiple of 4 bytes a PE", has_whole_words};
  return textbook::for_collective(
      Collective::allgather,
      {{.name = "nvshmem-ll",
        .description = "Each PE puts its block to every other as LL, with twice the bytes and no barrier",
        .parameters = {scope_parameter()},
        .conditions = {ll},
        .cost = {"alpha + 2 (p-1)/p n beta",
                 [](const CostTerms& t) { return t.alpha + 2 * textbook::others(t) * t.beta; }},
        .build = fcollect_ll,
        .expected_operations = one_for_each_pair},
       one_shot_entry(Collective::allgather, {}),
       {.name = "nvshmem-nvls",
        .description = "Each PE multicasts its block through the switch, then all run a barrier",
        .parameters = {scope_parameter(), barrier_radix_parameter()},
        .conditions = {multicast_condition(), words},
        .cost = {"alpha + n beta, and a barrier"},
        .build = fcollect_nvls},
       {.name = "nvshmem-nvls-ll",
        .description = "Each PE multicasts its block as LL, with no barrier",
        .parameters = {scope_parameter()},
        .conditions = {multicast_condition(), ll},
        .cost = {"alpha + 2 n beta"},
        .build = fcollect_nvls_ll},
       selector({Parameter::size("threshold", fcollect_ll_threshold, "NVSHMEM_FCOLLECT_LL_THRESHOLD, in bytes a PE"),
                 Parameter::integer("force", 0, 4, 0, "NVSHMEM_FCOLLECT_ALGO, with its fallbacks"), nvls_parameter()},
                choose_fcollect)});
}

std::vector<Algorithm> alltoall_algorithms() {
  return textbook::for_collective(
      Collective::alltoall,
      {one_shot_entry(Collective::alltoall, {separate_buffers(), even_blocks()}),
       {.name = "nvshmem-signal",
        .description = "Each PE puts and signals to every other, those on the network first; no barrier",
        .parameters = {scope_parameter()},
        .conditions = {separate_buffers(), even_blocks()},
        .cost = {"alpha + (p-1) (n/p + 8) beta",
                 [](const CostTerms& t) { return t.alpha + (t.p - 1) * (t.n / t.p + 8) * t.beta; }},
        .build = alltoall_with_signals,
        .expected_operations = one_for_each_pair},
       selector({}, choose_alltoall)});
}

std::vector<Algorithm> barrier_algorithms() {
  const TextbookCost cost{"log2(p) (alpha + 8 beta)",
                          [](const CostTerms& t) { return textbook::log_p(t) * (t.alpha + 8 * t.beta); }};
  return textbook::for_collective(
      Collective::barrier,
      {{.name = "nvshmem-barrier",
        .description = "Each PE waits for its puts, and then signals 1, 2, 4, ... PEs ahead",
        .parameters = {scope_parameter(), barrier_radix_parameter()},
        .cost = cost,
        .build = full_barrier},
       {.name = "nvshmem-sync",
        .description = "The same signals without that wait, as in nvshmem_sync",
        .parameters = {scope_parameter(), barrier_radix_parameter()},
        .cost = cost,
        .build = sync_only},
       selector({}, [](const Problem& problem) { return choice_of("nvshmem-barrier", problem, "always"); })});
}

}  // namespace

std::vector<Algorithm> exchange_algorithms() {
  std::vector<Algorithm> all;
  for (const auto family : {fcollect_algorithms, alltoall_algorithms, barrier_algorithms})
    std::ranges::move(family(), std::back_inserter(all));
  return all;
}

}  // namespace collsim::nvshmem
