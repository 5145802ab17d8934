#include <CLI/CLI.hpp>

#include "command.hpp"
#include "core/error.hpp"

namespace {

using collsim::cli::Argument;
using collsim::cli::Command;
using collsim::cli::complain;
using collsim::cli::Exit;

void add_argument(CLI::App& app, const Argument& argument) {
  if (bool* const* flag = std::get_if<bool*>(&argument.target)) {
    app.add_flag(argument.names, **flag, argument.help);
    return;
  }
  CLI::Option* option =
      std::visit([&](auto* target) { return app.add_option(argument.names, *target, argument.help); }, argument.target);
  if (!argument.choices.empty()) option->transform(CLI::IsMember(argument.choices, CLI::ignore_case));
  if (std::holds_alternative<int*>(argument.target)) option->check(CLI::Range(1, 1 << 16).description(""));
}

Exit dispatch(int argc, char** argv) {
  const std::vector<Command> commands = collsim::cli::all_commands();
  CLI::App app("Predicts the time and the imbalance of collective communication.", "collsim");
  app.set_version_flag("--version", "collsim " COLLSIM_VERSION);
  app.require_subcommand(0, 1);
  for (const Command& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary)->footer("Examples:\n" + command.examples);
    for (const Argument& argument : command.arguments) add_argument(subcommand, argument);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ExtrasError& error) {
    complain(error.what());
    if (const std::vector<CLI::App*> given = app.get_subcommands(); given.empty())
      std::cerr << "`collsim --help` lists the commands.\n";
    else
      std::cerr << "`collsim " << given[0]->get_name()
                << " --help` lists its flags. For a scenario's key, write ranks=8, not --ranks 8.\n";
    return Exit::unusable;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Exit::done : Exit::unusable;
  }
  for (const Command& command : commands)
    if (app.got_subcommand(command.name)) return command.run();
  std::cerr << app.help();
  return Exit::unusable;
}

}  // namespace

std::vector<Command> collsim::cli::all_commands() {
  return {run_command(),       check_command(),   explain_command(),  tune_command(),     compare_command(),
          calibrate_command(), measure_command(), diagnose_command(), schedule_command(), platform_command(),
          merge_command(),     list_command(),    schema_command()};
}

int collsim::cli::run_command_line(int argc, char** argv) {
  try {
    return static_cast<int>(dispatch(argc, argv));
  } catch (const collsim::CheckError& error) {
    complain(error.what());
    return static_cast<int>(Exit::wrong);
  } catch (const std::bad_alloc&) {
    complain("out of memory for the input files or the results; split them, or use a computer with more");
    return static_cast<int>(Exit::unusable);
  } catch (const std::exception& error) {
    complain(error.what());
    return static_cast<int>(Exit::unusable);
  }
}
