#include "report/page.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/files.hpp"
#include "report/player.hpp"
#include "report/tuning.hpp"
#include "run/simulate.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"
#include "tuning/tune.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

std::string report_of(const std::string& arguments) {
  const Folder folder;
  const Output output = run_cli("run " + arguments + " --report " + folder.path("report.html"));
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return read_file(folder.path("report.html"));
}

Json data_in(const std::string& page) {
  const std::string mark = R"(type="application/json">)";
  const size_t begin = page.find(mark) + mark.size();
  return Json::parse(page.substr(begin, page.find("</script>", begin) - begin));
}

}  // namespace

// What the page does with its data is tested in browsers, by browser_test.py.

TEST_CASE("a large run's page is small, and the same each time") {
  const std::string large = "collective=reduce algorithm=binomial ranks=2048 size=1MiB engine=fast";
  const std::string page = report_of(large);
  CHECK(page.size() < 150'000);
  CHECK(page == report_of(large));
}

TEST_CASE("the rank with an oversized block is the most loaded, and the verdict gives the cost") {
  const Json job = data_in(report_of("rabenseifner-imbalance ranks=1024 count=100000 engine=fast"))["jobs"][0];
  const Json& last = job["rows"][0]["detail"]["explanation"];
  // 1,023 blocks of 97 elements leave 769 for the last, where the mean is 97.66.
  CHECK(last["most_loaded_rank"] == 1023);
  CHECK_CONTAINS(last["findings"]["most_loaded_rank"], "its block is 7.87 times the mean");
  CHECK(job["rows"][1]["detail"]["explanation"]["most_loaded_rank"] == 0);
  const double cost = 100 * (job["rows"][0]["time"].get<double>() / job["rows"][1]["time"].get<double>() - 1);
  CHECK(cost > 5);
  CHECK_CONTAINS(job["verdict"], fmt::format("The slowest, rabenseifner, split last, takes {:.1f} % longer", cost));
}

TEST_CASE("every point of nccl-allreduce has its player, within 5 MB") {
  const std::string page = report_of("nccl-allreduce engine=fast");
  CHECK(page.size() < 5'000'000);
  const Json jobs = data_in(page)["jobs"];
  REQUIRE(jobs.size() == 5);
  for (const Json& job : jobs)
    for (const Json& row : job["rows"]) CHECK(row["detail"]["player"].is_object());
}

TEST_CASE("small points have details at every position of their sliders") {
  const Json jobs = data_in(report_of("lessons/latency-and-bandwidth ranks=[2,3,4] engine=fast"))["jobs"];
  REQUIRE(jobs.size() == 48);
  for (const Json& job : jobs)
    for (const Json& row : job["rows"]) CHECK(row["detail"]["player"].is_object());
}

TEST_CASE("logs of one name keep the folders that tell them apart, and no others") {
  const Folder folder;
  std::string logs;
  for (const std::string site : {"east", "west"}) {
    std::filesystem::create_directory(folder.path(site));
    logs += folder.write(site + "/times.csv", "ranks,size_bytes,time_us\n2,25000,3\n") + " ";
  }
  REQUIRE(run_cli("compare " + logs + "platform=ideal collective=sendrecv --report " + folder.path("c.html")).status ==
          0);
  const Json series = data_in(read_file(folder.path("c.html")))["comparison"]["series"];
  CHECK(series[0]["name"].get<std::string>().starts_with("east/times.csv: sendrecv"));
  CHECK(series[1]["name"].get<std::string>().starts_with("west/times.csv: sendrecv"));
}

TEST_CASE("a huge sweep is thinned to under 5 MB, and says so") {
  Json tables = to_json(tune({"collective=allreduce", "ranks=2", "algorithm=[ring,recursive-doubling]"}).tables);
  Json& curve = tables[0]["default"];
  curve["algorithm"] = std::string(600, 'a');
  for (int size = 1; size <= 8000; ++size)
    curve["points"].push_back({{"size_bytes", 2 * size + 1}, {"time_s", size * 1e-9}, {"busbw_GBps", 1}});
  const std::string page = tuning_report(tables);
  CHECK(page.size() < 5'000'000);
  CHECK_CONTAINS(data_in(page)["notes"][0], "sizes, evenly spread");
}

TEST_CASE("played step by step, every allreduce ends with all ranks in all outputs") {
  int played = 0;
  for (const Request& point : requests_in(
           ScenarioSource::from_arguments({"platform=dgx-h100", "nodes=2", "ranks_per_node=3", "collective=allreduce",
                                           "algorithm=all", "count=50", "buffers=[in-place, out-of-place]"}))) {
    if (!simulate(point, {.replay = false}).is_done()) continue;
    const Json player = player_data(prepare(point).work->schedule);
    std::map<std::pair<int, Count>, int> memory;
    for (const Json& step : player["steps"])
      for (const Json& write : step["writes"])
        for (Count place = write[1]; place < write[2]; ++place) memory[{write[0], place}] = write[3];
    int complete = 0;
    for (int rank = 0; rank < 6; ++rank)
      for (Count place = player["buffers"][rank][1][0]; place < player["buffers"][rank][1][1]; ++place)
        complete += memory[{rank, place}] == 0b111111 ? 1 : 0;
    CHECK_MESSAGE(complete == 6 * 50, point.algorithm);
    ++played;
  }
  CHECK(played > 20);
}

TEST_CASE("a report replaces neither an input nor another output, and takes failed points") {
  const Folder folder;
  const std::string scenario = folder.write("s.yaml", "{collective: allreduce, algorithm: ring, ranks: 2, count: 2}");
  const std::string page = folder.path("r.html");
  const auto status = [&](const std::string& rest) { return run_cli("run " + scenario + " --report " + rest).status; };
  CHECK(status(scenario) == 2);
  CHECK(status(page + " -o " + page) == 2);
  CHECK(status(page + " --shard 1/2") == 2);
  CHECK(status(folder.path("no/such/folder.html")) == 2);
  CHECK(status(page + " root=[0,9]") == 3);
  CHECK(read_file(page).find("no rank 9") != std::string::npos);
}
