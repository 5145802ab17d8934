#include "report/page.hpp"

#include <cmath>

#include "core/files.hpp"
#include "report/player.hpp"
#include "run/simulate.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

struct Visit {
  Json seen;            ///< by probe.js
  std::string console;  ///< empty if the page wrote nothing there; a request that its policy blocks is written there
};

std::string percent_decoded(const std::string& text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); at += text[at] == '%' ? 3 : 1)
    plain += text[at] == '%' ? static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16)) : text[at];
  return plain;
}

Visit visit(const std::string& page) {
  const Folder folder;
  const std::string probe = "<script>" + read_file(source_path("tests/report/probe.js")) + "</script>";
  const Output output =
      run_shell(source_path("tests/report/browse") + " " + folder.write("page.html", page + probe) + " 1280");
  const size_t begin = output.out.find("SEEN:%");
  REQUIRE_MESSAGE(begin != std::string::npos, output.err);
  return {Json::parse(percent_decoded(output.out.substr(begin + 5, output.out.rfind(":SEEN") - begin - 5))),
          output.err.find("CONSOLE") == std::string::npos ? "" : output.err};
}

Json drawn(const std::string& page) {
  const Visit made = visit(page);
  CHECK(made.console == "");
  CHECK(made.seen["requests"] == Json::array());
  CHECK(made.seen["broken"] == Json::array());
  CHECK(made.seen["widest"] <= 368);
  return made.seen;
}

std::string report_of(const std::string& arguments) {
  const Folder folder;
  const Output output = run_cli("run " + arguments + " --report " + folder.path("report.html"));
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return read_file(folder.path("report.html"));
}

double logarithm(const Json& number) { return std::log(number.get<double>()); }

}  // namespace

TEST_CASE("a sweep's curves, crossover, traffic and player agree with its results") {
  if (!program_available("chromium")) return;
  const std::string sweep =
      "collective=allreduce ranks=4 algorithm=[ring,recursive-doubling] size=[4KiB,256KiB,512KiB,4MiB]";
  const Json results = results_of(sweep);
  const Json seen = drawn(report_of(sweep));

  // Both axes are logarithmic, so two points fix where all the others belong.
  REQUIRE(seen["curves"].size() == 2);
  for (const Json& curve : seen["curves"]) {
    std::vector<Json> own;
    std::ranges::copy_if(results, std::back_inserter(own),
                         [&](const Json& r) { return r["algorithm"] == curve["name"]; });
    REQUIRE(curve["points"].size() == 4);
    for (const size_t axis : {0, 1})
      for (const size_t point : {1, 2}) {
        const auto pixel = [&](size_t i) { return curve["points"][i][axis].get<double>(); };
        const auto value = [&](size_t i) { return logarithm(own[i][axis == 0 ? "size_bytes" : "time_s"]); };
        CHECK((pixel(point) - pixel(0)) / (pixel(3) - pixel(0)) ==
              close_to((value(point) - value(0)) / (value(3) - value(0)), 0.01));
      }
  }
  // 6 alpha + 1.5 n beta = 2 alpha + 2 n beta.
  REQUIRE(seen["crossovers"].size() == 1);
  CHECK(seen["crossovers"][0] == close_to(8 * 2e-6 * 25e9, 0.03));
  CHECK(seen["winners"] == Json{"recursive-doubling", "ring"});
  CHECK(seen["terms"][0][1].get<double>() / seen["terms"][1][1].get<double>() == close_to(2e-6 / (1024 / 25e9), 0.02));
  CHECK(seen["path"][0] == 12);

  Json traffic = Json::array();
  for (const Json& pair : results[0]["traffic"]) traffic.push_back({pair["src"], pair["dst"], pair["bytes"]});
  CHECK(seen["traffic"] == traffic);

  // The ring copies its input, and then each of three steps adds a rank to the largest sum. In the end all have all.
  const Json& steps = seen["steps"];
  REQUIRE(steps.size() == 8);
  int64_t bytes = 0;
  for (int step = 0; step < 8; ++step) {
    int largest = 0;
    for (const Json& block : steps[step]["blocks"])
      largest = std::max(largest, std::popcount(block[3].get<unsigned>()));
    CHECK(largest == std::clamp(step, 1, 4));
    for (const Json& message : steps[step]["messages"]) bytes += message[2].get<int64_t>();
  }
  CHECK(results[0]["bytes_sent"] == bytes);
  CHECK(std::ranges::count_if(steps[7]["blocks"], [](const Json& block) { return block[3] == 15; }) == 16);
  CHECK(seen["positions"] == Json{0, 1, 2, 1, 7, 6, 0, 7});
}

TEST_CASE("the player shows in-place offsets, and names stay text") {
  if (!program_available("chromium")) return;
  const Folder folder;
  const std::string name = "<!--</script><b>{{js}}&amp;";
  const std::string platform = folder.write("p.yaml", "{base: ideal, tier: '" + name + "'}");
  const std::string page = report_of("lessons/in-place platform=" + platform);
  const Json seen = drawn(page);
  CHECK_CONTAINS(seen["text"], name);
  Json complete = Json::array();
  for (const Json& block : seen["steps"].back()["blocks"])
    if (block[3] == 15 && block[2] <= 4096) complete.push_back(block);
  std::sort(complete.begin(), complete.end());
  CHECK(complete == Json{{0, 0, 1024, 15}, {1, 1024, 2048, 15}, {2, 2048, 3072, 15}, {3, 3072, 4096, 15}});

  // The other tests rely on this.
  CHECK_CONTAINS(visit(page + "<img src='other.png'>").console, "other.png");
}

TEST_CASE("the player shows a product's grid") {
  if (!program_available("chromium")) return;
  const Json steps = drawn(report_of("lessons/extra-hop summa.owners=cyclic"))["steps"];
  // A rank owns a quarter of each 4 x 4 operand, and needs half of each.
  CHECK(steps.front()["tiles"] == Json{8, 8, 8, 8});
  CHECK(steps.back()["tiles"] == Json{16, 16, 16, 16});
}

TEST_CASE("a large run is merged, and says so") {
  const std::string large = "collective=reduce algorithm=binomial ranks=2048 size=1MiB engine=fast";
  const std::string page = report_of(large);
  CHECK(page.size() < 150'000);
  CHECK(page == report_of(large));
  if (!program_available("chromium")) return;
  const Json seen = drawn(page);
  for (const char* note : {"Each row stands for 64 ranks", "The timeline merges", "up to 32 ranks"})
    CHECK_CONTAINS(seen["text"], note);
  int64_t bytes = 0;
  for (const Json& cell : seen["traffic"]) bytes += cell[2].get<int64_t>();
  CHECK(bytes == 2047 * (1_MiB).value());
  CHECK(seen["sent"].size() == 32);
}

TEST_CASE("a tuning's report shows the thresholds of its table") {
  if (!program_available("chromium")) return;
  const Folder folder;
  const Output output =
      run_cli("tune collective=allreduce ranks=4 algorithm=[ring,recursive-doubling] --format json --report " +
              folder.path("t.html"));
  REQUIRE_MESSAGE(output.status == 0, output.err);
  const Json ranges = Json::parse(output.out)["tables"][0]["ranges"];
  const Json seen = drawn(read_file(folder.path("t.html")));
  REQUIRE(ranges.size() == 2);
  CHECK(seen["crossovers"] == Json::array({ranges[1]["from_bytes"]}));
  CHECK(seen["winners"] == Json{"recursive-doubling", "ring"});
  CHECK(seen["curves"].size() == 3);
  CHECK_CONTAINS(seen["text"], "Gain over the default");
}

TEST_CASE("a diagnosis' report begins with its verdict, and a log's name stays text") {
  if (!program_available("chromium")) return;
  const Folder folder;
  const std::string log =
      folder.write("<b>.csv", "hosts,size,time_us\na,1MiB,10\na,2MiB,20\nb,1MiB,10\nb,2MiB,20\nc,1MiB,20\nc,2MiB,40\n");
  CHECK(
      run_cli("diagnose '" + log + "' collective=allreduce nodes=1 ranks=2 --report " + folder.path("d.html")).status ==
      4);
  const Json seen = drawn(read_file(folder.path("d.html")));
  CHECK(seen["title"] == "Not healthy");
  for (const char* part : {"The suspect is host c", "<b>.csv", "Bus bandwidth against size"})
    CHECK_CONTAINS(seen["text"], part);
}

TEST_CASE("a comparison's report plots each series, and lists the slow rows") {
  if (!program_available("chromium")) return;
  const Folder folder;
  // On `ideal`, an exchange takes 2 us + size / 25 GB/s: 3, 12 and 102 us.
  const std::string table = folder.write("<b>.csv",
                                         "ranks,size_bytes,time_us\n2,25000,3\n2,250000,120\n2,2500000,102\n"
                                         "4,25000,3\n4,250000,12\n4,0,1\n");
  const Output output = run_cli("compare '" + table + "' platform=ideal collective=sendrecv library=mpich --report " +
                                folder.path("c.html"));
  REQUIRE_MESSAGE(output.status == 0, output.err);
  const Json seen = drawn(read_file(folder.path("c.html")));
  CHECK(seen["title"] == "Measurements against ideal");
  for (const char* part : {"Over 5 rows, the median error is 0.0 %", "1 row left out: the size is 0", "<b>.csv"})
    CHECK_CONTAINS(seen["text"], part);
  CHECK(seen["dots"] == 5);
  const std::vector<double> measured = seen["compared"][0][0], predicted = seen["compared"][0][1];
  REQUIRE(measured.size() == 3);
  CHECK(measured[0] == predicted[0]);
  CHECK((predicted[1] - measured[1]) / (measured[0] - measured[2]) == close_to(std::log(10) / std::log(34), 0.01));
  CHECK(seen["compared"][1][0].size() == 2);
  REQUIRE(seen["slow"].size() == 1);
  CHECK(seen["slow"][0][0] == "10.0");
  CHECK(seen["slow"][0][2] == "3");
}

TEST_CASE("a huge sweep is thinned to under 5 MB, and says so") {
  Json curve{{"algorithm", std::string(300, 'a')}, {"settings", Json::object()}};
  for (int size = 1; size <= 8000; ++size) curve["points"].push_back({{"size_bytes", size}, {"time_s", size * 1e-9}});
  Json tables = Json::parse(R"([{"platform": "p", "library": "mpich", "collective": "allreduce", "nodes": 2,
                                 "ranks": 2, "swept": {}, "ranges": []}])");
  tables[0]["curves"].push_back(curve);
  tables[0]["default"] = curve;
  const std::string page = tuning_report(tables);
  CHECK(page.size() < 5'000'000);
  CHECK(page.find(" of 8000 sizes") != std::string::npos);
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

TEST_CASE("a training step's page draws every pass of its pipeline") {
  if (!program_available("chromium")) return;
  const Json labels = drawn(report_of("training-pipeline training.virtual_stages=1"))["microbatches"];
  // Each of 8 microbatches goes through 4 stages, and back.
  CHECK(labels.size() == 64);
  CHECK(std::count(labels.begin(), labels.end(), "7") == 8);
}
