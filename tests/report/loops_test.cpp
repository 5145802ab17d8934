#include <fmt/core.h>

#include <filesystem>

#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

std::string loop_of(const std::string& repeat) {
  return fmt::format(
      " ranks=4 size=1MiB 'steps=[{{name: train, repeat: {}, steps: [{{name: work, compute: 1ms}}, "
      "{{name: sum, collective: allreduce}}]}}]' ",
      repeat);
}

}  // namespace

TEST_CASE("the table of steps shows a loop as its repeat, with its steps indented") {
  const std::string table =
      run_cli(
          "run --detail ranks=4 'steps=[{name: outer, repeat: 100, steps: [{name: inner, repeat: 2, steps: "
          "[{name: work, compute: 1ms}]}, {name: meet, collective: barrier}]}, {name: last, compute: 1ms}]'")
          .out;
  for (const char* row : {"\nouter     repeat 100 ", "\n  inner   repeat 2 ", "\n    work  compute ",
                          "\n  meet    barrier ", "\nlast      compute ", "\nper_rank:\n"})
    CHECK_CONTAINS(table, row);
}

TEST_CASE("an explanation, a trace and a report follow every repeat of a short loop") {
  const Json explained =
      Json::parse(run_cli("explain --format json" + loop_of("5")).out)["cases"][0]["explanations"][0];
  CHECK(explained["terms_s"]["computation"] == close_to(5e-3));
  CHECK(explained["path_s"] == close_to(explained["time_s"]));

  const Folder folder;
  REQUIRE(run_cli("run" + loop_of("5") + "--trace " + folder.path("t.json") + " --report " + folder.path("r.html"))
              .status == 0);
  const Json events = Json::parse(read_file(folder.path("t.json")))["traceEvents"];
  // On the critical path, and on each rank.
  CHECK(std::ranges::count_if(events, [](const Json& event) { return event["name"] == "computation"; }) == 5 * (1 + 4));
  CHECK_CONTAINS(read_file(folder.path("r.html")), R"("detail":{"explanation")");
}

TEST_CASE("explain and --trace refuse a long loop, and a report leaves out its detail") {
  const Folder folder;
  for (const std::string& command : {std::string("explain"), "run --trace " + folder.path("t.json")}) {
    const Output output = run_cli(command + loop_of("1000000"));
    CHECK(output.status == 2);
    CHECK(output.out.empty());
    CHECK_CONTAINS(output.err, "use a smaller repeat");
  }
  CHECK_FALSE(std::filesystem::exists(folder.path("t.json")));

  REQUIRE(run_cli("run" + loop_of("1000000") + "--report " + folder.path("r.html")).status == 0);
  const std::string page = read_file(folder.path("r.html"));
  CHECK_CONTAINS(page, "Its loops are too long to draw in detail");
  CHECK(page.find(R"("detail":)") == page.npos);
}
