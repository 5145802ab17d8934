#include "report/schema.hpp"

#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// What Debian's validator says of the YAML files that the shell's words name: a line for each fault.
std::string faults_under(const std::string& schema, const std::string& files) {
  const Folder folder;
  folder.write("schema.json", schema);
  const Output output =
      run_shell("set -e; cd " + folder.path() + "; yq -c . " + files + " >all; split -l 1 all one-; " +
                "PYTHONWARNINGS=ignore jsonschema -F '{error.path[0]}\n' $(printf -- '-i %s ' one-*) schema.json");
  CHECK((output.status == 0) == output.err.empty());
  return output.err;
}

bool validator_available() { return program_available("yq") && program_available("jsonschema"); }

}  // namespace

TEST_CASE("the shipped files satisfy the schemas") {
  if (!validator_available()) return;
  const auto yaml_in = [](const std::string& kind) {
    return "$(find " + source_path(kind + "s") + " " + source_path("tests/fuzz/samples/" + kind) +
           " -name '*.yaml' ! -name 'found-*')";
  };
  CHECK(faults_under(scenario_schema(), yaml_in("scenario")) == "");
  CHECK(faults_under(platform_schema(), yaml_in("platform")) == "");
}

TEST_CASE("the schemas catch a slip in a name, also within lists and after dots") {
  if (!validator_available()) return;
  const Folder folder;
  const std::string slips = folder.write("slips.yaml", R"(
collective: [allreduce, alreduce]
---
algorithm: {name: ring, splat: last}
---
platform.node.wiring: swatch
---
steps: [{compute: 1ms, afterwards: a}]
---
platform: {faults: [{rank: 1, sped: 0.5}]}
---
cases: [{rank: 3}]
---
{platform.node.wiring: [mesh, switch], size: {from: 1B, to: 2B, factor: 2}, buffers.recv_offset.per_rank: 4}
)");
  CHECK(faults_under(scenario_schema(), slips) ==
        "collective\nalgorithm\nplatform.node.wiring\nsteps\nplatform\ncases\n");
}
