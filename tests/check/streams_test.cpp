#include "schedule/streams.hpp"

#include <fmt/core.h>

#include "check/check.hpp"
#include "support/mutations.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

Schedule streamed(const std::string& collective, const std::string& algorithm, const std::string& buffers, int ranks) {
  const Request request =
      requests_in({.assignments = {"platform=dgx-h100", "ranks_per_node=2", fmt::format("ranks={}", ranks),
                                   "size=600MiB", "collective=" + collective, "algorithm=" + algorithm,
                                   "algorithm.channels=3", "algorithm.protocol=simple", "buffers=" + buffers}})[0];
  return prepare(request).work->schedule;
}

const std::vector<std::pair<std::string, std::string>> streamed_calls{{"allreduce", "nccl-ring"},
                                                                      {"allgather", "nccl-ring"},
                                                                      {"reduce-scatter", "nccl-ring"},
                                                                      {"reduce", "nccl-ring"},
                                                                      {"allreduce", "nccl-tree"}};

std::string fault_in(const Schedule& schedule) {
  return error_of([&] { check(schedule); });
}

}  // namespace

// The oracle is the checker on plain operations, which the mutation tests hold against runs on integers.
TEST_CASE("the checker passes no mutant of a stream whose plain form is wrong") {
  const std::vector<std::function<void(Operation&)>> changes{
      [](Operation& op) { ++op.source_offset; }, [](Operation& op) { ++op.target_offset; },
      [](Operation& op) { --op.count; },
      [](Operation& op) { op.action = op.action == Action::copy ? Action::reduce : Action::copy; },
      [](Operation& op) { op.to = op.from == 0 || op.to == 0 ? 2 : 0; }};
  for (const auto& call : streamed_calls)
    for (const std::string buffers : {"out-of-place", "in-place"}) {
      INFO(call.first, " ", call.second, " ", buffers);
      const Schedule right = streamed(call.first, call.second, buffers, 4);
      REQUIRE(std::ranges::any_of(right.traits, [&](const Traits& one) { return has_many_slices(right, one); }));
      REQUIRE(fault_in(right) == "");
      REQUIRE(fault_in(without_streams(right)) == "");

      int caught = 0;
      const auto judge = [&](const Schedule& mutant, const std::string& what) {
        if (!fault_in(mutant).empty())
          ++caught;
        else
          CHECK_MESSAGE(fault_in(without_streams(mutant)) == "", what);
      };
      int in_streams = 0;
      for (const ScheduledOp& op : right.operations)
        for (size_t change = 0; change < changes.size() && has_many_slices(right, right.traits_of(op)); ++change) {
          Schedule mutant = right;
          edit(mutant, op.id, changes[change]);
          judge(mutant, fmt::format("change {} of operation {}", change, op.id));
          ++in_streams;
        }
      CHECK(caught > 0.8 * in_streams);

      caught = 0;
      for (uint32_t dropped = 0; dropped < right.dependencies().size(); ++dropped) {
        Schedule mutant = right;
        drop_dependencies(mutant, [&](const Numbered<Dependency>& one) { return one.id == dropped; });
        judge(mutant, fmt::format("without dependency {}", dropped));
      }
      CHECK(caught > 0);
    }
}

TEST_CASE("a ring's stream must carry its hops' data in its slices") {
  Schedule schedule = streamed("allreduce", "nccl-ring", "in-place", 4);
  schedule.streams[0].steps[0].steps -= 6;
  CHECK_CONTAINS(fault_in(schedule), "slices carry less than its hops");
  --schedule.streams[0].steps[0].steps;
  CHECK_CONTAINS(fault_in(schedule), "whole trips");
}

TEST_CASE("rings on thousands of ranks are proved in their own form") {
  for (const char* collective : {"allreduce", "allgather", "reduce-scatter"})
    CHECK(fault_in(streamed(collective, "nccl-ring", "out-of-place", 4096)) == "");
}
