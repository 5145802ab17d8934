#include "workloads/program/steps.hpp"

#include <fmt/core.h>

#include "core/yaml.hpp"
#include "libraries/library.hpp"

namespace collsim {
namespace {

constexpr size_t max_steps = 2'000;

std::vector<int> find_earlier(const Value& after, const std::vector<std::string>& earlier) {
  std::vector<int> steps;
  for (const Value& name : after.is_list() ? after.items : std::vector{after}) {
    const auto step = std::ranges::find(earlier, parse_text(name));
    if (step == earlier.end())
      name.fail(fmt::format("no earlier step is named '{}'; {}", name.text, suggestion(name.text, earlier)));
    steps.push_back(static_cast<int>(step - earlier.begin()));
  }
  return steps;
}

struct StepKeys {
  StepSpec step;
  std::optional<Value> after;

  void declare(Keys& keys) {
    keys.add("name", step.name, as::text(), "For results, and for later steps to wait for it");
    keys.add("after", after, as::unread(), "The steps that it waits for; by default the one before it");
    keys.add("group", step.group, as::unread(), "Who takes part; by default all");
    keys.add("compute", step.compute, as::time(), "How long each rank computes");
    keys.add("flops", step.flops, as::number(0, 1e24), "Or how much, at the device's rate");
    keys.add("collective", step.call.collective, as::collective(), "What each group runs");
    keys.add("algorithm", step.call.algorithm, as::unread(), "A name, or {name: NAME, ...parameters}");
    keys.add("size", step.call.size, as::size(), "The larger of a rank's two buffers");
    keys.add("count", step.call.count, as::count(), "The count argument of the library's call");
    keys.add("root", step.call.root, as::integer(0, max_ranks - 1), "Its position in the group");
  }
};

StepSpec read_step(const Value& written, const Scenario& scenario, const std::vector<std::string>& earlier) {
  const StepSpec inherited{.name = fmt::format("step-{}", earlier.size() + 1),
                           .call = {.algorithm = scenario.algorithm,
                                    .dtype = scenario.dtype,
                                    .root = scenario.root,
                                    .buffers = scenario.buffers,
                                    .written = written}};
  auto [step, after] = read_record<StepKeys>(written, {inherited});
  Scenario& call = step.call;

  if (std::ranges::count(earlier, step.name) > 0) call.fail("name", fmt::format("step '{}' is repeated", step.name));
  if (after) step.after = find_earlier(*after, earlier);
  if (!after && !earlier.empty()) step.after = {static_cast<int>(earlier.size()) - 1};
  if (std::ranges::count(std::array{!call.collective, !step.compute, !step.flops}, false) != 1)
    written.fail("a step needs one of 'collective', 'compute' and 'flops'");
  if (!call.collective) {
    for (const char* key : {"algorithm", "size", "count", "root"})
      if (written.find(key)) call.fail(key, fmt::format("a computation takes no '{}'", key));
    return step;
  }
  if (call.collective == Collective::summa) call.fail("collective", "summa cannot be a step");
  if (!call.size && !call.count) std::tie(call.size, call.count) = std::tie(scenario.size, scenario.count);
  call.require_one_size();
  return step;
}

Value algorithm_name(const Scenario& call) {
  if (call.algorithm.is_scalar() || call.algorithm.is_list()) return call.algorithm;
  const Value* name = call.algorithm.find("name");
  return name ? *name : Value::scalar("default", call.written.where);
}

void look_up_algorithm(StepSpec& step, Library library) {
  const Value name = algorithm_name(step.call);
  step.algorithm = algorithm_named(parse_text(name), *step.call.collective, library);
  if (!step.algorithm) name.fail(unknown_algorithm(name.text, *step.call.collective, library));
  for (const Value& item : step.call.algorithm.items) {
    if (same_name(item.key, "name")) continue;
    const Parameter* parameter = step.algorithm->parameter(item.key);
    if (!parameter) throw InputError(item.key_where, unknown_parameter(item.key, *step.algorithm));
    step.settings[parameter->name] = parameter->type.parse(item);
  }
}

}  // namespace

std::vector<Field> step_fields() { return fields_of<StepKeys>(); }

Steps read_steps(const Scenario& scenario) {
  if (scenario.steps->empty() || scenario.steps->size() > max_steps)
    scenario.fail("steps", fmt::format("a program has 1 to {} steps", max_steps));
  Steps steps;
  std::vector<std::string> names;
  std::optional<Library> library = scenario.library;
  for (const Value& written : *scenario.steps) {
    const StepSpec& step = steps.specs.emplace_back(read_step(nest_dotted_keys(written), scenario, names));
    names.push_back(step.name);
    if (!library && step.call.collective) library = library_implied_by(algorithm_name(step.call).text);
  }
  steps.library = library.value_or(Library::mpich);
  for (StepSpec& step : steps.specs)
    if (step.call.collective) look_up_algorithm(step, steps.library);
  return steps;
}

}  // namespace collsim
