#include "algorithms/stage.hpp"

#include "algorithms/plan.hpp"
#include "algorithms/registry.hpp"

namespace collsim::textbook {

void run_stage(Builder& b, const Problem& problem, const Stage& stage, const Algorithm& algorithm,
               const Settings& settings) {
  Call call{stage.collective, static_cast<int>(stage.members.size()), stage.count, b.call().element, stage.root};
  call.has_integers = b.call().has_integers;
  const Vector input = [&](Rank r) { return stage.input(stage.members[r])[{0, call.input_count(r)}]; };
  const Vector output = [&](Rank r) { return stage.output(stage.members[r])[{0, call.output_count(r)}]; };
  for (Rank r = 0; r < call.ranks; ++r)
    if (input(r).count > 0 && output(r).count > 0 &&
        b.same_memory(input(r)[call.sent_block(r, r)], output(r)[call.received_block(r, r)]))
      call.layout.mode = Layout::Mode::in_place;

  Problem part = problem.among(stage.members, call);
  part.settings = settings;
  Builder group = b.subgroup(stage.members, call, input, output);
  make_plan(algorithm, std::move(part)).build(group);
}

void run_stage(Builder& b, const Problem& problem, const Stage& stage, std::string_view algorithm) {
  run_stage(b, problem, stage, *find_algorithm(stage.collective, algorithm));
}

Vector partial_sums(Builder& b) {
  return [&b, spare = b.scratch(b.count())](Rank rank) { return rank == b.root() ? b.output(rank) : spare(rank); };
}

}  // namespace collsim::textbook
