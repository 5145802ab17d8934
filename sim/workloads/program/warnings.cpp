#include "workloads/program/warnings.hpp"

#include <fmt/core.h>

#include <span>

#include "workloads/collective.hpp"

namespace collsim {
namespace {

// A generated program repeats a slip in every layer.
constexpr size_t most_step_warnings = 10;

bool is_rooted(const StepSpec& spec) { return spec.call.collective && definition_of(*spec.call.collective).has_root(); }

bool moves_data(const StepSpec& spec) { return spec.call.collective && spec.call.collective != Collective::barrier; }

std::span<const GroupCall> calls_of(const ProgramStep& step, const Program& program) {
  return std::span(program.calls).subspan(step.calls.begin, step.calls.size());
}

void add_idle_waits(const StepSpec& spec, const ProgramStep& step, const Schedule& schedule,
                    std::vector<std::string>& warnings) {
  const Program& program = schedule.program;
  std::vector<bool> is_in(schedule.call.ranks);
  for (const GroupCall& call : calls_of(step, program))
    for (const Rank rank : call.members) is_in[rank] = true;
  const auto shares_a_rank = [&](const GroupCall& call) {
    return std::ranges::any_of(call.members, [&](Rank rank) { return is_in[rank]; });
  };
  const Value* after = spec.call.written.find("after");
  for (const int earlier : step.after)
    if (const ProgramStep& other = program.steps[earlier];
        std::ranges::none_of(calls_of(other, program), shares_a_rank))
      warnings.push_back(
          fmt::format("step '{}' does not wait for '{}', since they share no rank, and 'after' orders steps on the "
                      "same rank only; add a send with ranks of both{}",
                      step.name, other.name, after ? "" : ", or give 'after' if they should run side by side"));
}

void add_idle_keys(const StepSpec& spec, std::span<const GroupCall> calls, std::vector<std::string>& warnings) {
  const Value& written = spec.call.written;
  const auto say = [&](const std::string& text) { warnings.push_back(fmt::format("step '{}': {}", spec.name, text)); };
  const auto ignored = [&](const char* key) {
    if (written.find(key)) say(fmt::format("'{}' has no effect on {}", key, name_of(*spec.call.collective)));
  };
  if (!is_rooted(spec)) ignored("root");
  if (!moves_data(spec))
    for (const char* key : {"size", "count"}) ignored(key);
  if (std::ranges::all_of(calls, [](const GroupCall& call) { return call.members.size() == 1; }))
    say("each of its groups has one rank, so nothing is sent");
  else if (const std::string warning = warning_about(calls[0].call, spec.call); !warning.empty())
    say(warning);
}

// The keys at the top of a scenario are only defaults for its steps.
bool inherits(const StepSpec& spec, std::string_view key) {
  const Value& own = spec.call.written;
  if (key == "size" || key == "count") return moves_data(spec) && !own.find("size") && !own.find("count");
  if (key == "algorithm") return spec.call.collective && !own.find("algorithm");
  return key == "root" ? is_rooted(spec) && !own.find("root") : moves_data(spec);
}

}  // namespace

std::vector<std::string> program_warnings(const Request& request, const std::vector<StepSpec>& specs,
                                          const Schedule& schedule) {
  const Program& program = schedule.program;
  std::vector<std::string> warnings;
  for (size_t step = 0; step < specs.size(); ++step) {
    add_idle_waits(specs[step], program.steps[step], schedule, warnings);
    if (specs[step].call.collective) add_idle_keys(specs[step], calls_of(program.steps[step], program), warnings);
  }
  if (const size_t all = warnings.size(); all > most_step_warnings) {
    warnings.resize(most_step_warnings);
    warnings.push_back(fmt::format("and {} more about later steps", all - most_step_warnings));
  }
  for (const char* key : {"size", "count", "algorithm", "root", "dtype", "buffers"})
    if (request.written.find(key) &&
        std::ranges::none_of(specs, [&](const StepSpec& spec) { return inherits(spec, key); }))
      warnings.push_back(
          fmt::format("the scenario's '{}' has no effect, since each step gives its own or needs none", key));
  return warnings;
}

}  // namespace collsim
