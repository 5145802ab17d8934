#include "algorithms/patterns.hpp"
#include "algorithms/stage.hpp"
#include "algorithms/textbook.hpp"
#include "algorithms/tree.hpp"

namespace collsim::textbook {
namespace {

void linear(Builder& b) { reduce_up(b, upward(star(b, Serving::in_turn)), {}); }

void pipeline(Builder& b, const Problem& problem) { reduce_up(b, upward(chains(b, 1)), problem.settings); }

void chain(Builder& b, const Problem& problem) {
  reduce_up(b, upward(chains(b, static_cast<int>(problem.settings.number("fanout")))), problem.settings);
}

void binary(Builder& b, const Problem& problem) {
  reduce_up(b, upward(binary_tree(b, Serving::together)), problem.settings);
}

void in_order(Builder& b, const Problem& problem) { reduce_up(b, upward(in_order_tree(b)), problem.settings); }

void knomial(Builder& b, const Problem& problem) {
  const auto radix = static_cast<int>(problem.settings.number("radix"));
  reduce_up(b, mirrored(knomial_tree(b, radix, Serving::together)), problem.settings);
}

void binomial(Builder& b, const Problem& problem) {
  b.work_on_copy_of_input();
  walk_in_segments(b, "reduce", upward(knomial_tree(b, 2, Serving::in_turn)), problem.settings,
                   [&](Edge edge, Range part) { b.reduce(edge.child, edge.parent, part); });
}

double summing_hop(const CostTerms& t) { return t.alpha + t.n * (t.beta + t.gamma); }

// The one rank on the last level delays its branch, which catches up by one transfer on each level above.
double binary_seconds(const CostTerms& t) {
  const double full_levels = log_p(t) - 1;
  return full_levels * (2 * summing_hop(t) - t.alpha) + std::max(0.0, summing_hop(t) - full_levels * t.n * t.beta);
}

}  // namespace

void reduce_up(Builder& b, const Tree& tree, const Settings& settings) {
  const Vector sums = partial_sums(b);
  std::vector<Count> summed(b.size());  // how far a rank's sum has taken the place of its input
  const auto held = [&](Rank r, Range part) { return (part.end <= summed[r] ? sums(r) : b.input(r))[part]; };
  RequestWindow receives(b.size(), 2);
  walk_in_segments(b, "reduce", tree, settings, [&](Edge edge, Range part) {
    const Span target = sums(edge.parent)[part];
    const OpId op = b.add(Operation::reduce(held(edge.child, part), held(edge.parent, part), target), true);
    if (const auto earlier = receives.post(edge.parent, op))
      b.schedule().require(delivered(*earlier), {op, Step::receive});
    summed[edge.parent] = std::max(summed[edge.parent], part.end);
  });
  const Rank top = tree.empty() ? b.root() : tree.back().front().parent;
  if (b.same_memory(held(top, {0, b.count()}), b.output(b.root()))) return;
  b.round("reduce");
  b.copy(held(top, {0, b.count()}), b.output(b.root()));
}

std::vector<Algorithm> reduce_algorithms() {
  const TextbookCost one_by_one{"(p-1) (alpha + n beta + n gamma)",
                                [](const CostTerms& t) { return (t.p - 1) * summing_hop(t); }};
  return for_collective(
      Collective::reduce,
      {{.name = "linear",
        .description = "The root receives and adds one vector after another, from the last rank down",
        .cost = one_by_one,
        .build = plain(linear)},
       segmented({.name = "pipeline",
                  .description = "The sum passes along one line of all ranks",
                  .cost = one_by_one,
                  .build = pipeline}),
       segmented({.name = "chain",
                  .description = "Sums pass along several lines that meet at the root",
                  .parameters = {fanout_parameter()},
                  .cost = {"at most (ceil((p-1)/fanout) + fanout - 1) (alpha + n beta + n gamma)"},
                  .build = chain}),
       segmented({.name = "binary",
                  .description = "Each rank adds the sums of two children",
                  .cost = {"(log2(p) - 1) (alpha + 2 n beta + 2 n gamma) + max(0, alpha + n gamma - (log2(p) - 2) n "
                           "beta)",
                           binary_seconds},
                  .build = binary}),
       segmented({.name = "in-order",
                  .description = "A binary tree that keeps the ranks in order; the last rank hands the sum to the root",
                  .cost = {"at most log2(p) (alpha + 2 n beta + 2 n gamma) + alpha + n beta"},
                  .build = in_order}),
       segmented({.name = "binomial",
                  .description = "Half of the remaining ranks hand in their sums at each step",
                  .cost = {"log2(p) (alpha + n beta + n gamma)",
                           [](const CostTerms& t) { return log_p(t) * summing_hop(t); }},
                  .build = binomial}),
       segmented({.name = "knomial",
                  .description = "One in `radix` of the remaining ranks takes the sums of the others at each step",
                  .parameters = {radix_parameter()},
                  .cost = {"at most (radix-1) ceil(log_radix(p)) (alpha + n beta + n gamma)"},
                  .build = knomial})});
}

}  // namespace collsim::textbook
