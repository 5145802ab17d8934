#include "algorithms/patterns.hpp"
#include "algorithms/textbook.hpp"
#include "algorithms/tree.hpp"

namespace collsim::textbook {
namespace {

void linear(Builder& b) { send_down(b, star(b, Serving::together), {}); }

void pipeline(Builder& b, const Problem& problem) { send_down(b, chains(b, 1), problem.settings); }

void chain(Builder& b, const Problem& problem) {
  send_down(b, chains(b, static_cast<int>(problem.settings.number("fanout"))), problem.settings);
}

void binary(Builder& b, const Problem& problem) { send_down(b, binary_tree(b, Serving::together), problem.settings); }

void binomial(Builder& b, const Problem& problem) {
  send_down(b, knomial_tree(b, 2, Serving::in_turn), problem.settings);
}

void knomial(Builder& b, const Problem& problem) {
  const auto radix = static_cast<int>(problem.settings.number("radix"));
  send_down(b, knomial_tree(b, radix, Serving::together), problem.settings);
}

// The odd positions make up one subtree of the root, and the even ones the other.
void split_binary(Builder& b) {
  const Blocks halves = split_evenly(b.count(), 2);
  copy_root_block(b);
  walk(b, "broadcast", binary_tree(b, Serving::in_turn),
       [&](Edge edge) { b.copy(edge.parent, edge.child, halves.wrapped(b.position_of(edge.child) - 1)); });
  b.round("swap");
  for (int v = 1; v < b.size(); v += 2) {
    if (v + 1 < b.size()) b.copy(b.from_root(v), b.from_root(v + 1), halves[0]);
    b.copy(b.from_root(v + 1), b.from_root(v), halves[1]);
  }
}

// Returns the blocks by position. Their size is rounded up, so the last ones are short or empty.
Blocks scatter(Builder& b) {
  const Count length = ceil_div(b.count(), b.size());
  std::vector<Count> sizes(b.size());
  for (const int v : b.ranks()) sizes[v] = std::clamp<Count>(b.count() - v * length, 0, length);
  Blocks blocks(sizes);
  copy_root_block(b);
  walk(b, "scatter", knomial_tree(b, 2, Serving::in_turn), [&](Edge edge) {
    const Range part = blocks.run(b.position_of(edge.child), static_cast<int>(binomial_subtree(b, edge.child).end));
    if (!part.empty()) b.copy(edge.parent, edge.child, part);
  });
  b.cut_into(blocks);
  return blocks;
}

void scatter_doubling(Builder& b) {
  const Blocks blocks = scatter(b);
  for (int distance = 1; distance < b.size(); distance *= 2)
    exchange_groups(b, "allgather", distance, [&](int from, int to, Range group) {
      b.copy(b.from_root(from), b.from_root(to),
             blocks.run(static_cast<int>(group.begin), static_cast<int>(group.end)));
    });
  b.cut_into(blocks);
}

void scatter_ring(Builder& b) { share_round_ring(b, scatter(b), -b.root()); }

double chain_seconds(const CostTerms& t) {
  return std::ceil((t.p - 1) / 4) * hop(t) + (std::min(4.0, t.p - 1) - 1) * t.n * t.beta;
}

double knomial_seconds(const CostTerms& t) {
  const double digits = std::ceil(log_p(t) / 2);
  return digits * t.alpha + (1.5 * digits * (digits + 1) - 2 * std::fmod(log_p(t), 2)) * t.n * t.beta;
}

std::vector<Algorithm> whole_vector_algorithms() {
  return {{.name = "linear",
           .description = "The root starts a send to every rank at once",
           .cost = {"alpha + (p-1) n beta", [](const CostTerms& t) { return t.alpha + (t.p - 1) * t.n * t.beta; }},
           .build = plain(linear)},
          segmented({.name = "pipeline",
                     .description = "The data passes along one line of all ranks",
                     .cost = {"(p-1) (alpha + n beta); in s segments, (p-2+s) (alpha + n/s beta)",
                              [](const CostTerms& t) { return (t.p - 1) * hop(t); }},
                     .build = pipeline}),
          segmented({.name = "chain",
                     .description = "The data passes along several lines that start at the root",
                     .parameters = {fanout_parameter()},
                     .cost = {"ceil((p-1)/fanout) (alpha + n beta) + (min(fanout, p-1) - 1) n beta", chain_seconds},
                     .build = chain}),
          segmented({.name = "binary",
                     .description = "Each rank sends to two children at once",
                     .cost = {"log2(p) alpha + (2 log2(p) - 1) n beta",
                              [](const CostTerms& t) { return log_p(t) * hop(t) + (log_p(t) - 1) * t.n * t.beta; }},
                     .build = binary}),
          segmented({.name = "binomial",
                     .description = "The number of ranks that have the data doubles at each step",
                     .cost = {"log2(p) (alpha + n beta)", [](const CostTerms& t) { return log_p(t) * hop(t); }},
                     .build = binomial}),
          segmented(
              {.name = "knomial",
               .description = "A binomial tree in a higher radix; each rank sends to all of its children at once",
               .parameters = {radix_parameter()},
               .cost = {"d alpha + (3 d (d+1)/2 - 2 (log2(p) mod 2)) n beta, with d = ceil(log4(p))", knomial_seconds},
               .build = knomial})};
}

}  // namespace

void send_down(Builder& b, const Tree& tree, const Settings& settings) {
  copy_root_block(b);
  walk_in_segments(b, "broadcast", tree, settings,
                   [&](Edge edge, Range part) { b.copy(edge.parent, edge.child, part); });
}

std::vector<Algorithm> broadcast_algorithms() {
  std::vector<Algorithm> all = whole_vector_algorithms();
  all.insert(
      all.end(),
      {{.name = "split-binary",
        .description = "Each half of a binary tree gets half of the data, and then pairs swap",
        .conditions = {{"at least 2 elements", [](const Problem& problem) { return problem.call.count >= 2; }}},
        .cost = {"max(2, 2 log2(p) - 1) (alpha + n/2 beta)",
                 [](const CostTerms& t) { return std::max(2.0, 2 * log_p(t) - 1) * (t.alpha + t.n / 2 * t.beta); }},
        .build = plain(split_binary)},
       {.name = "scatter-doubling",
        .description = "A binomial scatter, then allgather by recursive doubling",
        .cost = {"2 log2(p) alpha + 2 (p-1)/p n beta",
                 [](const CostTerms& t) { return 2 * (log_p(t) * t.alpha + others(t) * t.beta); }},
        .build = plain(scatter_doubling)},
       {.name = "scatter-ring",
        .description = "A binomial scatter, then allgather round the ring",
        .cost = {"(log2(p) + p-1) alpha + 2 (p-1)/p n beta",
                 [](const CostTerms& t) { return (log_p(t) + t.p - 1) * t.alpha + 2 * others(t) * t.beta; }},
        .build = plain(scatter_ring)}});
  return for_collective(Collective::broadcast, std::move(all));
}

}  // namespace collsim::textbook
