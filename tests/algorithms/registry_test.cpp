#include "algorithms/registry.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "check/check.hpp"
#include "schedule/streams.hpp"
#include "support/environment.hpp"
#include "support/integer_run.hpp"
#include "support/problems.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// The others need more than a count to say what they compute, and have tests of their own.
std::vector<Algorithm> buffer_algorithms() {
  std::vector<Algorithm> algorithms;
  for (const Algorithm& algorithm : registry())
    if (algorithm.collective < Collective::summa) algorithms.push_back(algorithm);
  return algorithms;
}

std::string platform_for(const std::string& name) {
  if (name.starts_with("rccl")) return "mi300x";
  if (name == "nccl-symmetric") return "{base: dgx-h100, software.nccl.symmetric.enabled: true}";
  return name.starts_with("nccl-collnet") || name == "nccl-nvls" ? "{base: dgx-h100, fabric.sharp: true}" : "dgx-h100";
}

// On GPU nodes that have what it needs, or on the squarest torus of that many chips.
Problem problem_of(const Algorithm& algorithm, const Call& call) {
  Problem problem = problem_for(algorithm, call, platform_for(algorithm.name));
  if (algorithm.name != "torus" && algorithm.name != "bucket") return problem;
  int rows = static_cast<int>(std::sqrt(call.ranks));
  while (call.ranks % rows != 0) --rows;
  problem.machine = torus_machine({rows, call.ranks / rows});
  return problem;
}

std::string fault_of(const Schedule& schedule) {
  const auto writes_input = [](const Operation& op) { return op.count > 0 && op.target_buffer == Buffer::input; };
  if (!schedule.call.in_place() && std::ranges::any_of(schedule.operations, writes_input))
    return "it writes to its input";
  return error_of([&] { check(schedule); });
}

bool same_operations(const Schedule& a, const Schedule& b) {
  const auto same = [](const Operation& x, const Operation& y) { return std::memcmp(&x, &y, sizeof x) == 0; };
  return a.dependencies().size() == b.dependencies().size() && std::ranges::equal(a.operations, b.operations, same);
}

// MPI's algorithms can be asked for under either library, whichever has them.
std::vector<Library> libraries_to_try(const Algorithm& algorithm) {
  const bool is_mpi = algorithm.belongs_to(Library::mpich) || algorithm.belongs_to(Library::openmpi);
  if (algorithm.libraries.empty()) return {Library::mpich};
  return is_mpi && !algorithm.select ? std::vector{Library::mpich, Library::openmpi} : algorithm.libraries;
}

// Whether the algorithm applies to the call. A second library's schedule is checked only if it differs.
bool verify(const Algorithm& algorithm, const Call& call) {
  Problem problem = problem_of(algorithm, call);
  std::optional<Schedule> checked;
  for (const Library library : libraries_to_try(algorithm)) {
    problem.library = library;
    std::optional<Schedule> schedule = schedule_if_applicable(algorithm, problem);
    if (!schedule || (checked && same_operations(*checked, *schedule))) continue;
    if (const std::string fault = fault_of(*schedule); !fault.empty())
      FAIL(fmt::format("under {}, {} ranks, root {}, count {}, in place {}: {}", name_of(library), call.ranks,
                       call.root, call.count, call.in_place(), fault));
    checked = std::move(schedule);
  }
  return checked.has_value();
}

// How many of them the algorithm applies to.
int verify_all_calls(const Algorithm& algorithm, int ranks) {
  // Small elements would leave those algorithms out that wait for a large message.
  const Bytes element = algorithm.name == "segmented-ring" ? 1_MiB : 4_B;
  int verified = 0;
  for (Rank root = 0; root < (definition_of(algorithm.collective).has_root() ? ranks : 1); ++root)
    for (const Count count : {0, 1, ranks - 1, 4 * ranks + 2})
      for (const auto mode : {Layout::Mode::out_of_place, Layout::Mode::in_place})
        verified += verify(algorithm, {algorithm.collective, ranks, count, element, root, {mode}}) ? 1 : 0;
  return verified;
}

}  // namespace

TEST_CASE("every algorithm verifies for 1 to 33 ranks, every root and awkward counts, or says what it needs") {
  for (const Algorithm& algorithm : buffer_algorithms()) {
    INFO(algorithm.name, " ", name_of(algorithm.collective));
    int verified = 0;
    // These are made of others' parts, or have an operation for each pair of ranks.
    const bool is_sampled = is_sanitized || definition_of(algorithm.collective).takes_counts ||
                            algorithm.name == "openmpi-han" || algorithm.searches ||
                            (algorithm.belongs_to(Library::nvshmem) && algorithm.collective != Collective::broadcast) ||
                            algorithm.name == "intelmpi" || algorithm.name == "cray-mpich";
    for (int ranks = 1; ranks <= 33; ++ranks)
      if (!is_sampled || ranks <= 9 || ranks == 16) verified += verify_all_calls(algorithm, ranks);
    CHECK(verified > 0);
  }
}

TEST_CASE("every algorithm gives the right numbers on real integers") {
  for (const Algorithm& algorithm : buffer_algorithms())
    for (const int ranks : {2, 3}) {
      INFO(algorithm.name, " ", name_of(algorithm.collective), " on ", ranks);
      const auto schedule =
          schedule_if_applicable(algorithm, problem_of(algorithm, {algorithm.collective, ranks, 6, 4_B, 1}));
      if (schedule) CHECK(computes_its_collective(without_streams(*schedule)));
    }
}

TEST_CASE("every textbook cost is the replayed time on the ideal machine") {
  for (const Algorithm& algorithm : buffer_algorithms()) {
    INFO(algorithm.name, " ", name_of(algorithm.collective));
    CHECK_FALSE(algorithm.description.empty());
    CHECK((algorithm.select || !algorithm.cost.formula.empty()));
    if (!algorithm.cost.seconds) continue;
    int compared = 0;
    for (const Json& result : results_of(fmt::format(
             "platform={{base: ideal, latency: 3us, bandwidth: 10GB/s, reduce_rate: 40GB/s}} ranks=[2, 16] dtype={} "
             "size=[8B, 64KiB, 8GiB] collective={} algorithm={} library={}",
             algorithm.belongs_to(Library::nvshmem) ? "int32" : "int8", name_of(algorithm.collective), algorithm.name,
             name_of(libraries_to_try(algorithm).front())))) {
      const CostTerms terms{result["ranks"], result["size_bytes"], 3e-6, 1 / 10e9, 1 / 40e9};
      if (result.contains("skipped") || (terms.n < terms.p && algorithm.collective != Collective::barrier)) continue;
      INFO(terms.p, " ranks, ", terms.n, " bytes");
      CHECK(result.value("time_s", -1.0) == close_to(algorithm.cost.seconds(terms)));
      ++compared;
    }
    CHECK(compared > 0);
  }
}
