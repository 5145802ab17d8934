#include "algorithms/patterns.hpp"
#include "algorithms/textbook.hpp"
#include "core/powers.hpp"

namespace collsim::textbook {
namespace {

void in_batches(Builder& b, const Problem& problem) {
  alltoall_in_batches(b, problem.settings, !b.call().takes_counts());
}

// Each send or receive that completes makes room for the next.
void linear_sync(Builder& b, const Problem& problem) {
  const auto window = static_cast<int>(problem.settings.number("window"));
  RequestWindow sends(b.size(), window < b.size() ? window : 0);
  RequestWindow receives = sends;
  b.round("exchange");
  for (const Rank r : b.ranks()) send_block(b, r, r);
  for (int distance = 1; distance < b.size(); ++distance)
    for (const Rank from : b.ranks()) {
      const Rank to = b.next(from, -distance);
      const OpId op = b.add(Operation::copy(source_of(b, from, to), target_of(b, from, to)));
      if (const auto earlier = sends.post(from, op)) b.schedule().require(released(*earlier), {op, Step::send});
      if (const auto earlier = receives.post(to, op)) b.schedule().require(delivered(*earlier), {op, Step::receive});
    }
}

// Each rank swaps blocks with rank 0, then 1, then 2, ..., so ranks i and j meet in step i + j.
void pairwise_replace(Builder& b) {
  copy_own_blocks(b);
  for (int step = 1; step <= 2 * b.size() - 3; ++step) {
    b.round("exchange");
    for (Rank r = std::max(0, step - b.size() + 1); r <= std::min(step, b.size() - 1); ++r)
      if (2 * r != step) b.replace(source_of(b, r, step - r), target_of(b, r, step - r));
  }
}

Parameter window(int fallback, const std::string& help) {
  return Parameter::integer("window", 0, max_ranks, fallback, help + "; 0 for no limit");
}

}  // namespace

void alltoall_in_batches(Builder& b, const Settings& settings, bool sends_empty) {
  const auto window = settings.contains("window") ? static_cast<int>(settings.number("window")) : 0;
  const int batch = window == 0 ? b.size() : window;
  for (int first = 0; first < b.size(); first += batch) {
    b.round("exchange");
    for (const Rank r : b.ranks())
      for (int distance = first; distance < std::min(first + batch, b.size()); ++distance)
        if (const Rank to = b.next(r, -distance); sends_empty || !b.call().sent_block(r, to).empty())
          send_block(b, r, to);
  }
}

void pairwise_alltoall(Builder& b, bool by_xor) {
  copy_own_blocks(b);
  for (int step = 1; step < b.size(); ++step) {
    b.round("exchange");
    for (const Rank r : b.ranks()) send_block(b, r, by_xor ? r ^ step : b.next(r, step));
  }
}

// Block j of a rank has j ranks to go, and moves once for each bit of j.
void bruck_alltoall(Builder& b, bool copies_back) {
  const Count n = b.count();
  const Vector held = b.scratch(n * b.size());
  const Vector reversed = b.scratch(n * b.size());
  const Vector& landing = copies_back ? reversed : held;
  b.round("rotate");
  for (const Rank r : b.ranks()) copy_rotated(b, b.input(r), held(r), r * n);
  for (int distance = 1; distance < b.size(); distance *= 2) {
    std::vector<Piece> pieces;
    for (int j = distance; j < b.size(); j += 2 * distance)
      pieces.push_back({j * n, j * n, std::min(distance, b.size() - j) * n});
    b.round("exchange");
    const Packing moving = b.pack(pieces);
    for (const Rank r : b.ranks()) b.copy(held(r), landing(b.next(r, distance)), moving);
    if (!copies_back) continue;
    b.round("exchange");
    const Packing returning = b.pack(pieces);
    for (const Rank r : b.ranks()) b.copy(landing(r), held(r), returning);
  }
  b.round("reorder");
  for (const Rank r : b.ranks()) copy_rotated(b, held(r), reversed(r), b.next(r) * n);
  std::vector<Piece> pieces;
  for (const int j : b.ranks()) pieces.push_back({(b.size() - 1 - j) * n, j * n, n});
  b.round("reorder");
  const Packing reversal = b.pack(pieces);
  for (const Rank r : b.ranks()) b.copy(reversed(r), b.output(r), reversal);
}

std::vector<Algorithm> alltoall_algorithms() {
  return for_collective(
      Collective::alltoall,
      {{.name = "linear",
        .description = "Every rank starts all of its sends and receives at once",
        .conditions = {separate_buffers()},
        .cost = blocks_at_once(),
        .build = in_batches},
       {.name = "scattered",
        .description = "Every rank starts a batch of sends and receives, and waits for them all",
        .parameters = {window(32, "the blocks of one batch")},
        .conditions = {separate_buffers()},
        .cost = {"ceil(p/window) alpha + (p-1)/p n beta",
                 [](const CostTerms& t) { return std::ceil(t.p / 32) * t.alpha + others(t) * t.beta; }},
        .build = in_batches},
       {.name = "linear-sync",
        .description = "Every rank keeps a sliding window of sends and of receives outstanding",
        .parameters = {window(8, "the most sends, and the most receives, at a time")},
        .conditions = {separate_buffers()},
        .cost = {"ceil((p-1)/window) alpha + (p-1)/p n beta",
                 [](const CostTerms& t) { return std::ceil((t.p - 1) / 8) * t.alpha + others(t) * t.beta; }},
        .build = linear_sync},
       {.name = "pairwise",
        .description = "One send and one receive at a time, in p-1 steps",
        .conditions = {separate_buffers()},
        .cost = blocks_in_turn(),
        .build = plain([](Builder& b) { pairwise_alltoall(b, is_power_of_two(b.size())); })},
       {.name = "bruck",
        .description = "Half of all blocks move 1, 2, 4, ... ranks ahead at each step, packed into one message",
        .conditions = {even_blocks()},
        .cost = {"log2(p) (alpha + n/2 beta)",
                 [](const CostTerms& t) { return log_p(t) * (t.alpha + t.n / 2 * t.beta); }},
        .build = plain([](Builder& b) { bruck_alltoall(b, false); })},
       {.name = "pairwise-replace",
        .description = "Pairs of ranks swap their blocks, which also works in place",
        .conditions = {even_blocks()},
        .cost = {"(2p-3) (alpha + n/p beta)",
                 [](const CostTerms& t) { return (2 * t.p - 3) * (t.alpha + t.n / t.p * t.beta); }},
        .build = plain(pairwise_replace)}});
}

std::vector<Algorithm> alltoallv_algorithms() {
  std::vector<Algorithm> all = for_collective(Collective::alltoallv, alltoall_algorithms());
  std::erase_if(all, [](const Algorithm& one) { return one.name == "bruck" || one.name == "linear-sync"; });
  return all;
}

}  // namespace collsim::textbook
