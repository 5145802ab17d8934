#include "algorithms/registry.hpp"
#include "check/check.hpp"
#include "check/data_flow.hpp"
#include "check/rounds.hpp"
#include "core/random.hpp"
#include "support/integer_run.hpp"
#include "support/mutations.hpp"
#include "support/problems.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

void drop(Schedule& schedule, OpId id) {
  edit(schedule, id, [](Operation& op) { op.count = 0; });
}

void shift_source(Schedule& schedule, OpId id) {
  edit(schedule, id, [](Operation& op) { ++op.source_offset; });
}

void shift_target(Schedule& schedule, OpId id) {
  edit(schedule, id, [](Operation& op) {
    --op.target_offset;
    --op.addend_offset;
  });
}

// The copy follows the original, and whatever waited for that waits for the copy as well.
void repeat(Schedule& schedule, OpId op) {
  const OpId again = schedule.add(Operation(schedule.operations[op]));
  Dependencies(schedule.dependencies()).for_each([&](const Dependency& dependency) {
    if (dependency.event.op() == op) schedule.require({again, dependency.event.stage()}, dependency.gate);
  });
  schedule.require(delivered(op), {again, Step::send});
}

template <Step step>
void unhook(Schedule& schedule, OpId op) {
  drop_dependencies(schedule, [&](const Dependency& one) { return one.gate == Gate(op, step); });
}

}  // namespace

TEST_CASE("the checker's verdict on every mutant is that of a run on integers") {
  using enum Collective;
  int caught = 0;
  int harmless = 0;
  for (const auto& subject : std::vector<std::pair<Collective, std::string>>{{reduce, "rabenseifner"},
                                                                             {reduce, "binomial"},
                                                                             {allreduce, "rabenseifner"},
                                                                             {allreduce, "ring"},
                                                                             {allreduce, "recursive-doubling"},
                                                                             {broadcast, "binomial"},
                                                                             {alltoall, "linear"}})
    for (const auto mode : {Layout::Mode::out_of_place, Layout::Mode::in_place}) {
      const Algorithm& algorithm = *find_algorithm(subject.first, subject.second);
      const int ranks = subject.second == "ring" || subject.first == alltoall ? 3 : 5;
      const auto original =
          schedule_if_applicable(algorithm, problem_for(algorithm, {subject.first, ranks, 5, 4_B, 1, {mode}}));
      if (!original) continue;
      REQUIRE(computes_its_collective(*original));
      int kind = 0;
      for (const auto mutate :
           {drop, shift_source, shift_target, repeat, unhook<Step::send>, unhook<Step::receive>, unhook<Step::apply>}) {
        ++kind;
        for (OpId op = 0; op < original->operations.size(); ++op) {
          Schedule mutant = *original;
          mutate(mutant, op);
          const std::string fault = error_of([&] { check(mutant); });
          INFO(subject.second, " ", name_of(subject.first), ", mutation ", kind, " of operation ", op, ": ", fault);
          // Two sums into one place commute in the oracle, where each is one indivisible step. On a machine they race.
          const bool sums_race = fault.find("in either order") != fault.npos && kind >= 5 &&
                                 mutant.operations[op].action == Action::reduce;
          if (!sums_race) CHECK(fault.empty() == computes_its_collective(mutant));
          ++(fault.empty() ? harmless : caught);
        }
      }
    }
  CHECK(caught > 500);
  CHECK(harmless > 100);
}

TEST_CASE("a mutant that is proved round by round also passes the full check, and a run on integers") {
  using Mutation = std::function<void(Schedule&, OpId)>;
  const auto restage = [](Schedule& schedule, OpId op) {
    std::vector<RoundPart> parts;
    for (OpId id = 0; id < schedule.operations.size(); ++id) {
      const RoundPart part = *std::ranges::upper_bound(schedule.precedence.rounds, id, {}, &RoundPart::end);
      parts.push_back({id + 1, part.round, part.is_staged != (id == op)});
    }
    schedule.precedence = {parts};
  };
  const auto join_rounds = [](Schedule& schedule, OpId op) {
    std::vector<RoundPart> parts = schedule.precedence.rounds;
    const int round = std::ranges::upper_bound(parts, op, {}, &RoundPart::end)->round;
    for (RoundPart& part : parts) part.round -= part.round > round ? 1 : 0;
    schedule.precedence = {parts};
  };
  const auto redirect = [](Schedule& schedule, OpId id) {
    edit(schedule, id, [&](Operation& op) { op.to = (op.to + 1) % schedule.call.ranks; });
  };
  const auto swap_action = [](Schedule& schedule, OpId id) {
    edit(schedule, id, [](Operation& op) { op.action = op.action == Action::copy ? Action::reduce : Action::copy; });
  };
  const std::vector<Mutation> mutations{drop, shift_source, shift_target, restage, join_rounds, redirect, swap_action};

  int proved = 0;
  int refused = 0;
  for (const Algorithm& algorithm : registry()) {
    const Collective collective = algorithm.collective;
    if (algorithm.select || collective == Collective::summa || collective == Collective::barrier) continue;
    for (const auto mode : {Layout::Mode::out_of_place, Layout::Mode::in_place}) {
      const auto original =
          schedule_if_applicable(algorithm, problem_for(algorithm, {collective, 6, 7, 4_B, 1, {mode}}));
      if (!original || !prove_by_rounds(*original)) continue;
      for (uint64_t draw = 0; draw < 21; ++draw) {
        Schedule mutant = *original;
        const auto op = static_cast<OpId>(mix(refused, draw) % mutant.operations.size());
        mutations[draw % mutations.size()](mutant, op);
        if (!prove_by_rounds(mutant)) {
          ++refused;
          continue;
        }
        ++proved;
        INFO(algorithm.name, " ", name_of(collective), ", mutation ", draw % mutations.size(), " of operation ", op);
        CHECK(error_of([&] { check_data_flow(mutant, Order(mutant)); }).empty());
        CHECK(computes_its_collective(mutant));
      }
    }
  }
  CHECK(proved > 200);
  CHECK(refused > 1000);
}
