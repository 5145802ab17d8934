#include <map>
#include "collsim.hpp"
#include "core/files.hpp"
#include "core/progress.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

TEST_CASE("a request that a program fills in gives a typed result") {
  const Result result = simulate(Request{.platform = load_platform("ideal", {"latency=10us", "bandwidth=1GB/s"}),
                                         .job = {.ranks = 4},
                                         .collective = Collective::allreduce,
                                         .algorithm = "ring",
                                         .size = Bytes(400'000)});
  REQUIRE(result.is_done());
  CHECK(result.verified == true);
  CHECK(result.time->value() == close_to(6 * (10e-6 + 100e-6)));
  CHECK(result.messages == 24);
  CHECK(
      simulate(Request{.job = {.ranks = 2}, .collective = Collective::allreduce, .algorithm = "nccl-ring", .count = 8})
          .library == Library::nccl);
}

TEST_CASE("a request that is filled in wrongly gives its cause, and no crash") {
  const Request right{.job = {.ranks = 4}, .collective = Collective::reduce, .algorithm = "rabenseifner", .count = 8};
  for (const auto& row : std::vector<std::pair<std::function<void(Request&)>, std::string>>{
           {[](Request& r) { r.platform = nullptr; }, "no platform"},
           {[](Request& r) { r.collective.reset(); }, "say what to run"},
           {[](Request& r) { r.job.ranks = 0; }, "out of range"},
           {[](Request& r) { r.count = -1; }, "below 0"},
           {[](Request& r) { r.root = 4; }, "there is no rank 4"},
           {[](Request& r) { r.iterations = 0; }, "out of range"},
           {[](Request& r) { r.settings["split"] = 3; }, "unknown split"},
           {[](Request& r) { r.settings["spilt"] = "last"; }, "did you mean 'split'"},
           {[](Request& r) { r.algorithm = "nothing"; }, "no algorithm 'nothing'"}}) {
    Request wrong = right;
    row.first(wrong);
    const Result result = simulate(wrong);
    CHECK_CONTAINS(result.cause, row.second);
    CHECK_THROWS_AS(result.require_done(), InputError);
  }
}

TEST_CASE("a result loses nothing on its way through JSON") {
  for (const std::string scenario :
       {"dcn-slack", "lessons/extra-hop", "lessons/in-place", "tensor-and-data-parallel", "lessons/power-of-two"}) {
    const Json json = to_json(simulate(read_requests({scenario}).back(), {.detail = true}));
    CHECK(to_json(result_from_json(Json::parse(json_text(json)))) == json);
  }
  CHECK_THROWS_AS(result_from_json(Json::parse(R"({"platform": 3})")), InputError);
}

namespace {

// Hockney's model: a message between two ranks takes 10 us, and 1 ns for each byte.
std::string broadcast_log(const Folder& folder) {
  std::string table = "collective,algorithm,library,nodes,ranks,size_bytes,time_us\n";
  for (int bytes = 1000; bytes <= 100'000'000; bytes *= 10)
    table += "broadcast,linear,mpich,2,2," + std::to_string(bytes) + "," + std::to_string(10 + bytes / 1000) + "\n";
  return folder.write("times.csv", table);
}

}  // namespace

TEST_CASE("tune gives typed ranges, whatever the number of workers") {
  // On 8 ranks, 3 (a + n b) = 14 (a + n b / 8) at n = 8.8 a / b.
  for (const int jobs : {1, 2}) {
    const Tuning tuning =
        tune({"platform=ideal", "platform.latency=10us", "platform.bandwidth=1GB/s", "ranks=[4, 8]",
              "collective=allreduce", "algorithm=[recursive-doubling, ring]", "size={from: 1KiB, to: 1MiB}"},
             {.jobs = jobs});
    CHECK_FALSE(tuning.rules);
    REQUIRE(tuning.tables.size() == 2);
    const TuningTable& table = tuning.tables[1];
    CHECK(table.ranks == 8);
    REQUIRE(table.ranges.size() == 2);
    CHECK(table.ranges[0].algorithm == "recursive-doubling");
    CHECK(table.ranges[1].algorithm == "ring");
    CHECK(static_cast<double>(table.ranges[1].from.value()) == close_to(88'000, 0.125));
    CHECK(table.curves[0].times.at(1_KiB).value() == close_to(3 * (10e-6 + 1024e-9)));
    CHECK(to_json(tuning.tables)[1]["ranges"][1]["to_bytes"] == 1 << 20);
  }
  CHECK_THROWS_AS(tune({"collective=barrier", "ranks=4"}), InputError);
  CHECK_THROWS_AS(tune({"collective=allreduce", "ranks=4"}, {.uncertainty = -1}), InputError);
}

TEST_CASE("tune takes logs, and writes a library's rules") {
  const Folder folder;
  const std::string log = folder.write("times.csv",
                                       "algorithm,size_bytes,time_us\n"
                                       "default,1024,30\ndefault,4096,30\nring,1024,10\nring,4096,10\n");
  const Tuning tuning = tune({log, "collective=allgather", "library=openmpi", "nodes=4", "ranks=4"},
                             {.export_to = Library::openmpi, .export_options = {.release = Release{4, 1}}});
  const TunedRange& range = tuning.tables.at(0).ranges.at(0);
  CHECK(range.algorithm == "ring");
  CHECK(range.gain.value().mean == close_to(2));
  CHECK_CONTAINS(tuning.rules.value().text, "1024 4 0 0  # ring");  // Open MPI's fourth allgather
}

TEST_CASE("compare gives typed deviations") {
  const Folder folder;
  const std::string log = broadcast_log(folder);
  const Comparison comparison =
      compare(read_measurements({log, "platform=ideal", "platform.latency=2.5us", "platform.bandwidth=4GB/s"}));
  REQUIRE(comparison.rows.size() == 6);
  CHECK(comparison.rows[0].predicted.time->value() == close_to(2.75e-6));
  CHECK(comparison.errors.median == close_to(0.75));
  CHECK(comparison.errors.bias == close_to(-0.75));
  CHECK(comparison.errors.slow_rows == 6);
  CHECK(to_json(comparison)["points"][0]["line"] == 2);
  CHECK_THROWS_AS(compare(read_measurements({log})), InputError);
  CHECK_THROWS_AS(compare({}), InputError);
}

TEST_CASE("calibrate gives a platform that predicts other sizes") {
  const Folder folder;
  const std::string log = broadcast_log(folder);
  const Fit fit = calibrate(read_measurements({log, "platform=ideal"}));
  CHECK_FALSE(fit.suggestions.empty());
  const std::string path = folder.write("ours.yaml", fitted_file(fit, folder.path("ours.yaml")));
  const Result result = simulate(Request{.platform = load_platform(path),
                                         .job = {.nodes = 2},
                                         .collective = Collective::broadcast,
                                         .algorithm = "linear",
                                         .size = Bytes(40'000)});
  CHECK(result.require_done().time->value() == close_to(50e-6, 0.05));
  CHECK_THROWS_AS(calibrate(read_measurements({log})), InputError);
  CHECK_THROWS_AS(calibrate({}), InputError);
}

TEST_CASE("a long run tells how far each stage has come") {
  for (const char* algorithm : {"linear", "pairwise"}) {
    std::map<std::string, double> furthest;
    const ProgressScope scope([&](const char* activity, std::optional<double> share) {
      CHECK(share.value_or(0) >= furthest[activity]);
      furthest[activity] = share.value_or(0);
    });
    REQUIRE(
        simulate(request_of(std::string("collective=alltoall ranks=150 count=1 engine=fast algorithm=") + algorithm))
            .is_done());
    CHECK(furthest.contains("building the schedule"));
    CHECK(furthest["checking"] == close_to(1, 0.1));
    CHECK(furthest["replaying"] == close_to(1, 0.1));
  }
}
