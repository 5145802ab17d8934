#include "report/schema.hpp"

#include <memory>

#include "command.hpp"
#include "core/error.hpp"
#include "extensions.hpp"

namespace collsim::cli {

Command schema_command() {
  const auto kind = std::make_shared<std::string>();
  const auto output = std::make_shared<std::string>();
  const auto run = [kind, output] {
    if (kind->empty()) throw InputError("write `collsim schema scenario` or `collsim schema platform`");
    require_extension(*output, {".json"});
    emit(*kind == "scenario" ? scenario_schema() : platform_schema(), *output);
    return Exit::done;
  };
  return {"schema",
          "Write the JSON Schema that gives an editor completion",
          "  collsim schema scenario -o scenario.schema.json",
          {{"kind", kind.get(), "The kind of file", {"scenario", "platform"}},
           {"-o,--output", output.get(), "Write to this file"}},
          run};
}

}  // namespace collsim::cli
