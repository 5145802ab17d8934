#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace collsim::cli {

enum class Exit { done = 0, wrong = 1, unusable = 2, some_failed = 3, unhealthy = 4 };

/// A flag, an option, or without a leading dash a positional argument, and the variable that receives it.
/// A number must be above 0.
struct Argument {
  std::string names;
  std::variant<bool*, int*, std::string*, std::vector<std::string>*> target;
  std::string help;
  std::vector<std::string> choices;
};

/// A subcommand as plain data, which leaves the argument parser, slow to compile, to main.cpp alone.
struct Command {
  std::string name;
  std::string summary;
  std::string examples;
  std::vector<Argument> arguments;
  std::function<Exit()> run;
};

Command run_command();
Command check_command();
Command explain_command();
Command tune_command();
Command compare_command();
Command calibrate_command();
Command measure_command();
Command diagnose_command();
Command schedule_command();
Command platform_command();
Command merge_command();
Command list_command();
Command schema_command();

std::vector<Command> all_commands();

/// The whole program. Returns its exit status.
int run_command_line(int argc, char** argv);

Argument scenario_argument(std::vector<std::string>& scenario);
/// `what` is done side by side: "Points to run".
Argument jobs_argument(int& jobs, const std::string& what);

/// Throws InputError if the path names a file that has been read.
void protect_inputs(const std::string& path);

/// So that no work is done in vain: throws InputError if one of these paths cannot be written, names a file that has
/// been read or that another collsim is writing, looks like KEY=VALUE, promises a format that no command writes, or is
/// another of them. Empty ones are passed over. The files are then locked until the process ends.
void vet_outputs(const std::vector<std::string>& paths);

/// Throws InputError if the path names a file of another kind, as when an output's name was forgotten before an
/// input's, or if its extension promises another format.
void protect_other_kinds(const std::string& path, const std::vector<std::string>& extensions);
/// vet_outputs() for a command that may also write an HTML report.
void vet_with_report(std::vector<std::string> paths, const std::string& report);

/// To the file, or to standard output if `path` is empty. Throws InputError if that fails, or would replace an input.
void emit(const std::string& text, const std::string& path = "");

/// To standard error.
void complain(const std::string& message);
void warn(const std::string& message);

}  // namespace collsim::cli
