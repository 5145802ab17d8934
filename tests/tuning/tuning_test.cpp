#include <fmt/core.h>

#include "core/names.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"
#include "tuning/thresholds.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

Json tables_of(const std::string& arguments) {
  const Output output = run_cli("tune --format json " + arguments);
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return Json::parse(output.out)["tables"];
}

std::vector<WinningInterval> intervals_of(const std::vector<std::function<double(double)>>& curves, double tolerance) {
  const auto time = [&](size_t i, Bytes size) { return Seconds(curves[i](static_cast<double>(size.value()))); };
  return find_intervals({curves.size(), 1_B, time}, 1_B, 1_MiB, tolerance);
}

double start_of(const WinningInterval& interval) { return static_cast<double>(interval.first.value()); }

// On 16 ranks, 4 (alpha + n beta) meets 8 alpha + 2 (15/16) n beta here.
constexpr double doubling_meets_halving = 4 * 2e-6 * 25e9 / (4 - 1.875);
// Half the way from one round size to the next.
constexpr double round_step = 0.125;
const std::string two_allreduces = "ranks=16 collective=allreduce 'algorithm=[recursive-doubling, rabenseifner]' ";

}  // namespace

TEST_CASE("curves with steps may cross more than once, even between two sizes of the grid") {
  const auto intervals =
      intervals_of({[](double) { return 100.0; }, [](double n) { return n < 1100   ? 104
                                                                        : n < 1700 ? 80
                                                                                   : 120; }}, 0.02);
  REQUIRE(intervals.size() == 3);
  CHECK(start_of(intervals[1]) == close_to(1100, 0.01));
  CHECK(start_of(intervals[2]) == close_to(1700, 0.01));
}

TEST_CASE("a sawtooth that wins only at the powers of two does not get the sizes between them") {
  const auto sawtooth = [](double n) { return n / std::exp2(std::floor(std::log2(n))) < 1.1 ? 95.0 : 130.0; };
  const auto intervals = intervals_of({sawtooth, [](double) { return 100.0; }}, 0.02);
  const auto holder =
      std::ranges::find_if(intervals, [](const WinningInterval& interval) { return interval.last >= 6_KiB; });
  CHECK(holder->winner == 1);
  CHECK(start_of(*holder) == close_to(1.1 * 4096, 0.01));
}

TEST_CASE("a range that gains less than the tolerance goes to its neighbours, who then meet where they cross") {
  const std::vector<std::function<double(double)>> curves{
      [](double n) { return 1000 + 3 * n; }, [](double n) { return 1960 + 2 * n; }, [](double n) { return 3000 + n; }};
  CHECK(intervals_of(curves, 0).size() == 3);
  const auto merged = intervals_of(curves, 0.02);
  REQUIRE(merged.size() == 2);
  CHECK(start_of(merged[1]) == close_to(1000, 0.01));
}

TEST_CASE("on the ideal machine a threshold, its band and its gain are the closed forms'") {
  const Json ranges = tables_of(two_allreduces)[0]["ranges"];
  REQUIRE(ranges.size() == 2);
  CHECK(ranges[0]["from_bytes"] == 8);
  CHECK(ranges[0]["to_bytes"] == ranges[1]["from_bytes"].get<int>() - 1);
  CHECK(ranges[1]["to_bytes"] == 1 << 30);
  CHECK(ranges[1]["algorithm"] == "rabenseifner");
  CHECK(ranges[1]["from_bytes"] == 96 << 10);  // the roundest size near 91.9 KiB
  CHECK(ranges[1]["band"]["from_bytes"] == close_to(doubling_meets_halving * 0.9 * 0.9, 0.01));
  CHECK(ranges[1]["band"]["to_bytes"] == close_to(doubling_meets_halving * 1.1 * 1.1, 0.01));
  CHECK(ranges[1]["confirmed"] == true);
  // MPICH takes Rabenseifner from one element a rank, and pays twice the latency for it.
  CHECK(ranges[0]["max_gain_size_bytes"] == 64);
  CHECK(ranges[0]["max_gain"] == close_to(1, 0.01));
  CHECK(ranges[1]["keeps_default"] == true);
}

TEST_CASE("a binomial broadcast meets scatter and ring where their formulas do") {
  const Json ranges = tables_of("ranks=8 collective=broadcast 'algorithm=[binomial, scatter-ring]'")[0]["ranges"];
  CHECK(ranges.back()["from_bytes"] == close_to(7 * 2e-6 * 25e9 / (3 - 1.75), round_step));
}

TEST_CASE("swept over a platform's parameter, the threshold follows it, whatever the number of jobs") {
  const std::string swept = two_allreduces + "platform=ideal 'platform.latency=[1us, 4us]' ";
  const Json tables = tables_of(swept + "-j 2");
  CHECK(tables[1]["swept"] == Json{{"platform.latency", "4us"}});
  CHECK(tables[0]["ranges"][1]["from_bytes"] == close_to(doubling_meets_halving / 2, round_step));
  CHECK(tables[1]["ranges"][1]["from_bytes"] == close_to(doubling_meets_halving * 2, round_step));
  CHECK(tables == tables_of(swept + "-j 1"));
}

TEST_CASE("NVSHMEM's thresholds fall on even counts") {
  for (const Json& table : tables_of("nvshmem-tuning nodes=2"))
    for (const Json& range : table["ranges"]) CHECK(range["from_bytes"].get<int>() % 8 == 0);
}

TEST_CASE("what the caller fixes gets a table for each value, however it is written") {
  for (const std::string scopes :
       {"'algorithm.scope=[thread,block]'", "'cases=[{algorithm.scope: thread}, {algorithm.scope: block}]'"}) {
    const std::string job = "platform=perlmutter nodes=1 collective=broadcast library=nvshmem 'size=[8,64KiB]' ";
    const Json tables = tables_of(job + scopes);
    REQUIRE(tables.size() == 2);
    CHECK(tables[0]["swept"] == Json{{"algorithm.scope", "thread"}});
    CHECK(tables[0]["ranges"] == tables_of(job + "algorithm.scope=thread")[0]["ranges"]);
    CHECK(tables[1]["ranges"] == tables_of(job)[0]["ranges"]);
  }
}

TEST_CASE("a schedule's file is a candidate like the algorithm that wrote it, on its own rank count") {
  const Folder folder;
  for (const int ranks : {3, 4})
    REQUIRE(run_cli(fmt::format("schedule collective=allreduce algorithm=ring ranks={0} count={0} -o {1}{0}.yaml",
                                ranks, folder.path()))
                .status == 0);
  const std::string file = "{schedule: " + folder.path("4.yaml") + "}";
  const std::string rival = "{algorithm: recursive-doubling, collective: allreduce, ranks: 4}";
  for (const std::string& cases : {join({file, rival}, ", "), join({rival, file}, ", ")}) {
    const Json tables = tables_of("'cases=[" + cases + "]'");
    REQUIRE(tables.size() == 1);
    const Json& ranges = tables[0]["ranges"];
    REQUIRE(ranges.size() == 2);
    CHECK(ranges[0]["algorithm"] == "recursive-doubling");
    CHECK(ranges[1]["algorithm"] == "4.yaml");
    // 2 (alpha + n beta) meets 6 alpha + 1.5 n beta.
    CHECK(ranges[1]["from_bytes"] == close_to(4 * 2e-6 * 25e9 / 0.5, 2 * round_step));
  }
  CHECK_CONTAINS(run_cli("tune schedule=" + folder.path("4.yaml")).err, "4.yaml runs only at multiples of 16 B");
  CHECK(tables_of(fmt::format("'schedule=[{0}3.yaml, {0}4.yaml]'", folder.path())).size() == 2);
}

TEST_CASE("LL128 is a candidate only where NCCL has it") {
  const auto tries_ll128 = [](const std::string& job) {
    const Output tuned = run_cli("tune library=nccl collective=allreduce 'size=[1MiB,8MiB]' --format json " + job);
    REQUIRE_MESSAGE(tuned.status == 0, tuned.err);
    return tuned.out.find("ll128") != std::string::npos;
  };
  CHECK(tries_ll128("platform=dgx-a100 nodes=4"));
  CHECK_FALSE(tries_ll128("platform=perlmutter nodes=4"));
}

TEST_CASE("what cannot be tuned or exported is refused") {
  const std::string tree = source_path("tests/fuzz/samples/mpich/tree.json");
  for (const auto& row : std::map<std::string, std::string>{
           {"collective=allreduce algorithm=linear --export mpich --mpich-defaults " + tree,
            "linear allreduce cannot be exported to mpich"},
           {"collective=allreduce algorithm=ring --export mpich --mpich-defaults " + tree, "from 4.1 on"},
           {"collective=allreduce --export openmpi --release 6.0", "rules for Open MPI 4.1 and 5.0"},
           {"collective=allreduce --export openmpi --release new", "needs a number"},
           {"collective=allreduce --release 5.0", "only with --export"},
           {"collective=allreduce library=nccl --export openmpi", "must be tuned under that library"},
           {"collective=reduce 'seed=[1, 2]' size=[8,64] --export openmpi", "more than once"},
           {"collective=reduce size=[8,64] --export mpich --mpich-defaults /dev/null", "no selection tree"},
           {"collective=[reduce,gather] size=[8,64] --export mpich --mpich-defaults " + tree,
            "no candidate for gather"},
           {"collective=allreduce size=1MiB", "a range to tune over"},
           {"collective=allreduce --tolerance 5", "such as 5% or 0.05"},
           {"collective=barrier", "has a size"}}) {
    const Output output = run_cli("tune ranks=4 " + row.first);
    CHECK(output.status == 2);
    CHECK_CONTAINS(output.err, row.second);
  }
}
