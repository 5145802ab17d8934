#include <memory>

#include "command.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "report/catalogue.hpp"

namespace collsim::cli {
namespace {

struct ListOptions {
  std::string what;
  std::vector<std::string> names;
};

std::string listing(const ListOptions& options) {
  if (options.what.empty()) return catalogue_overview();
  if (options.what == "algorithms") return algorithm_catalogue(options.names);
  const std::string kind = options.what == "platforms" ? "platform" : "scenario";
  if (options.names.size() > 1) throw InputError("name one " + kind + " at a time");
  return options.names.empty() ? file_catalogue(kind) : builtin_text(options.names[0], kind);
}

}  // namespace

Command list_command() {
  const auto options = std::make_shared<ListOptions>();
  const auto run = [options] {
    emit(listing(*options));
    return Exit::done;
  };
  return {"list",
          "Show the built-in algorithms, platforms and scenarios",
          "  collsim list\n"
          "  collsim list algorithms reduce\n"
          "  collsim list algorithms allreduce nccl\n"
          "  collsim list scenarios nccl-allreduce > mine.yaml",
          {{"what", &options->what, "What to list; by default an overview", {"algorithms", "platforms", "scenarios"}},
           {"names", &options->names,
            "For algorithms: a collective, a library or a name, to list only those. For platforms and scenarios: the "
            "one whose file to print"}},
          run};
}

}  // namespace collsim::cli
