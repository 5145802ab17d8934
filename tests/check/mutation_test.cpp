#include "algorithms/registry.hpp"
#include "check/check.hpp"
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
