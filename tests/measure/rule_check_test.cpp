#include <fmt/core.h>

#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// Each rule covers one doubling, and promises 50 %. Without the rules, every call takes 100 us.
Output checked(const std::vector<std::vector<int>>& times_under_rules, const std::string& more_heading = "") {
  const Folder folder;
  std::string heading;
  std::string without = "size,time_us\n";
  std::string with = without;
  for (size_t i = 0; i < times_under_rules.size(); ++i) {
    const int size = 64 << i;
    if (i + 1 < times_under_rules.size())
      heading += fmt::format(
          "# Rule: {{library: mpich, collective: allreduce, nodes: 2, ranks: 2, from: {}, to: {}, algorithm: ring, "
          "gain: 0.5}}\r\n",
          size, 2 * size - 1);
    for (const int time : times_under_rules[i]) {
      without += fmt::format("{},100\n", size);
      with += fmt::format("{},{}\n", size, time);
    }
  }
  folder.write("r.conf", heading + more_heading);
  folder.write("without.csv", without);
  folder.write("with.csv", with);
  return run_cli("compare --format json " + folder.write("logs.yaml",
                                                         "{library: mpich, collective: allreduce, nodes: 2, ranks: 2, "
                                                         "logs: [without.csv, {file: with.csv, rules: r.conf}]}"));
}

}  // namespace

TEST_CASE("compare says of each range whether the promised gain came, and what happened outside the rules") {
  const Json rules = Json::parse(
      checked({{64, 66, 70}, {90, 91, 92}, {99, 100, 101}, {60, 70, 110}, {120, 125, 130}, {}, {200, 200, 200}})
          .out)["rules"];
  std::vector<std::string> outcomes;
  for (const Json& range : rules) outcomes.push_back(range["outcome"]);
  CHECK(outcomes ==
        std::vector<std::string>{"came", "smaller", "no gain", "unclear", "slower", "not measured", "slower"});
  CHECK(rules[0]["measured_gain"] == close_to(100.0 / 66 - 1));
  CHECK(rules[0]["measured_gain_low"] == close_to(100.0 / 70 - 1));
  CHECK(rules[0]["measured_gain_high"] == close_to(100.0 / 64 - 1));
  CHECK(rules[6]["algorithm"].is_null());
}

TEST_CASE("a damaged promise is refused with its line") {
  const Output output = checked({{50}, {50}}, "# Rule: {library: mpich, from: 8}\n");
  CHECK(output.status == 2);
  CHECK_CONTAINS(output.err, "r.conf:2: this line of the heading is damaged");
}
