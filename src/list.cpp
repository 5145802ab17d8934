#include <memory>

#include "command.hpp"
#include "report/catalogue.hpp"

namespace collsim::cli {

Command list_command() {
  const auto what = std::make_shared<std::string>();
  const auto run = [what] {
    if (what->empty() || *what == "algorithms") emit(algorithm_catalogue());
    if (what->empty() || *what == "platforms") emit(file_catalogue("platform"));
    if (what->empty() || *what == "scenarios") emit(file_catalogue("scenario"));
    return Exit::done;
  };
  return {"list",
          "Show the built-in algorithms, platforms and scenarios",
          "  collsim list algorithms",
          {{"what", what.get(), "By default all three", {"algorithms", "platforms", "scenarios"}}},
          run};
}

}  // namespace collsim::cli
