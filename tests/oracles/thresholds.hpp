#pragma once

#include "oracles/openmpi_calls.hpp"
#include "support/environment.hpp"

namespace collsim::test {

/// Tunes, exports the rules to `path`, and gives what the library should then run just below and just above each
/// threshold. The test fails unless that overrides the library's own choice somewhere.
inline std::vector<Plan> plans_beside_thresholds(Library library, const std::string& scenario,
                                                 const std::string& path) {
  const Output tuned =
      run_cli(fmt::format("tune {} --format json --bold --export {} -o '{}'", scenario, name_of(library), path));
  REQUIRE_MESSAGE(tuned.status == 0, tuned.err);
  const Json output = Json::parse(tuned.out);
  std::vector<Plan> plans;
  int overridden = 0;
  for (const Json& table : output["tables"]) {
    Call call{as::collective().parse(Value::scalar(table["collective"])), table["ranks"]};
    const auto add = [&](const Json& range, const std::string& end) {
      const Count grain = 4 * blocks_in_size(call.collective, call.ranks);
      call.count = (range[end].get<Count>() + (end == "from_bytes" ? grain - 1 : 0)) / grain;
      Settings settings;
      for (const auto& item : range["settings"].items())
        if (item.value().is_number()) settings[item.key()] = item.value().get<int64_t>();
      const Plan own = plan_of(library, name_of(library), call);
      plans.push_back(range["keeps_default"] ? own : plan_of(library, range["algorithm"], call, settings));
      overridden += plans.back().algorithm == own.algorithm ? 0 : 1;
    };
    for (size_t i = 1; i < table["ranges"].size(); ++i) {
      add(table["ranges"][i - 1], "to_bytes");
      add(table["ranges"][i], "from_bytes");
    }
  }
  CHECK(overridden > 0);
  return plans;
}

}  // namespace collsim::test
