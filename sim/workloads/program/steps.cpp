#include "workloads/program/steps.hpp"

#include <fmt/core.h>

#include <map>

#include "core/yaml.hpp"
#include "schedule/program.hpp"

namespace collsim {
namespace {

constexpr size_t max_steps = 50'000;

struct StepKeys {
  StepSpec step;
  std::optional<Value> after;

  void declare(Keys& keys) {
    keys.add("name", step.name, as::text(), "The name by which results and later steps refer to it");
    keys.add("after", after, as::unread(), "The steps that it waits for; by default the one before it");
    keys.add("group", step.group, as::unread(), "Who takes part; by default all");
    keys.add("at", step.at, as::unread(), "Keeps only the ranks at these indices of the mesh's axes");
    keys.add("compute", step.compute, as::time(), "How long each rank computes");
    keys.add("flops", step.flops, as::number(0, 1e24),
             "In place of compute: the floating-point operations of each rank");
    keys.add("collective", step.call.collective, as::collective(), "What each group runs");
    keys.add("library", step.call.library, as::library(), "The library whose algorithms and software costs apply");
    keys.add("algorithm", std::ignore, as::unread(), "A name, or {name: NAME, ...parameters}");
    keys.add("size", step.call.size, as::size(), "The larger of a rank's two buffers");
    keys.add("count", step.call.count, as::count(), "The count argument of the library's call");
    step.call.counts.declare(keys);
    step.call.alltoall.declare(keys);
    keys.add("root", step.call.root, as::integer(0, max_ranks - 1), "The root's position in the group");
    keys.add("repeat", step.repeat, repeat_type(), "Makes it a loop, which runs its own steps this many times");
    keys.add("steps", std::ignore, as::list_of(as::unread()), "The steps of a loop");
  }
};

class StepReader {
 public:
  explicit StepReader(Request& request) : request_(request) {}

  void read_list(const Value& list, int loop) {
    if (list.items.empty()) list.fail("a list of steps needs at least one");
    std::optional<int> last;
    for (const Value& item : list.items) {
      if (steps.size() == max_steps)
        item.fail(fmt::format("a program has 1 to {} steps; 'repeat' can run them many times", max_steps));
      const Value written = nest_dotted_keys(item);
      StepSpec step = read_step(written, loop, last);
      last = static_cast<int>(steps.size());
      add(std::move(step));
      if (steps.back().repeat > 0) read_list(*written.find("steps"), *last);
    }
  }

  void add(StepSpec step) {
    if (!numbers_.try_emplace(step.name, steps.size()).second)
      step.call.fail("name", fmt::format("step '{}' is repeated", step.name));
    steps.push_back(std::move(step));
  }

  void look_up_algorithms() {
    for (const StepSpec& step : steps)
      if (!request_.library && step.call.collective && !step.call.library)
        request_.library = library_implied_by(algorithm_name(step.call).text);
    request_.library = request_.library.value_or(default_library);
    for (StepSpec& step : steps)
      if (step.call.collective) look_up_algorithm(step.call);
  }

  std::vector<StepSpec> steps;

 private:
  StepSpec read_step(const Value& written, int loop, std::optional<int> last) const {
    const StepSpec inherited{.name = fmt::format("step-{}", steps.size() + 1),
                             .loop = loop,
                             .call = {.dtype = request_.dtype,
                                      .root = request_.root,
                                      .buffers = request_.buffers,
                                      .seed = request_.seed,
                                      .written = written}};
    auto [step, after] = read_record<StepKeys>(written, {inherited});
    Request& call = step.call;
    if (after) step.after = find_earlier(*after, loop);
    if (!after && last) step.after = {*last};

    if ((step.repeat > 0) != (written.find("steps") != nullptr))
      written.fail("'repeat' and 'steps' go together, as in {repeat: 10, steps: [{compute: 1ms}]}");
    if (std::ranges::count(std::array{!call.collective, !step.compute, !step.flops, step.repeat == 0}, false) != 1)
      written.fail("a step needs one of 'collective', 'compute', 'flops' and 'repeat'");
    if (step.repeat > 0) call.refuse({"group", "at"}, "a loop; give it to the loop's steps");
    if (!call.collective) {
      for (const char* key : {"library", "algorithm", "size", "count", "counts", "skew", "alltoall", "root"})
        if (written.find(key))
          call.fail(key, fmt::format("a {} takes no '{}'", step.repeat > 0 ? "loop" : "computation", key));
      return step;
    }
    if (call.collective == Collective::summa) call.fail("collective", "summa cannot be a step");
    if (!definition_of(*call.collective).has_block_per_pair())
      call.refuse({"alltoall"}, "anything but 'collective: alltoall' and 'alltoallv'");
    if (call.alltoall.matrix) call.refuse({"size", "count"}, "a matrix, which gives the sizes");
    if (!call.size && !call.count && call.counts.listed.empty() && !call.alltoall.matrix)
      std::tie(call.size, call.count) = std::tie(request_.size, request_.count);
    call.require_one_size();
    return step;
  }

  std::vector<int> find_earlier(const Value& after, int loop) const {
    std::vector<int> found;
    for (const Value& name : after.is_list() ? after.items : std::vector{after}) {
      const auto step = numbers_.find(parse_text(name));
      if (step == numbers_.end()) {
        std::vector<std::string> earlier(steps.size());
        std::ranges::transform(steps, earlier.begin(), &StepSpec::name);
        name.fail(fmt::format("no earlier step is named '{}'; {}", name.text, suggestion(name.text, earlier)));
      }
      if (steps[step->second].loop != loop)
        name.fail(
            fmt::format("'{}' is in another list of steps; a loop waits, and is waited for, as a whole", name.text));
      found.push_back(step->second);
    }
    return found;
  }

  const Value& algorithm_of(const Request& call) const {
    return (call.written.find("algorithm") ? call : request_).given("algorithm");
  }

  Value algorithm_name(const Request& call) const {
    const Value& algorithm = algorithm_of(call);
    if (algorithm.is_scalar() || algorithm.is_list()) return algorithm;
    const Value* name = algorithm.find("name");
    return name ? *name : Value::scalar("default", call.written.where);
  }

  void look_up_algorithm(Request& call) const {
    const Value name = algorithm_name(call);
    call.algorithm = parse_text(name);
    call.library = call.library.value_or(*request_.library);
    const Algorithm* algorithm = call.named_algorithm();
    if (!algorithm) name.fail(unknown_algorithm(name.text, *call.collective, *call.library));
    call.algorithm = algorithm->name;
    for (const Value& item : algorithm_of(call).items) {
      if (same_name(item.key, "name")) continue;
      const Parameter* parameter = algorithm->parameter(item.key);
      if (!parameter) throw InputError(item.key_where, unknown_parameter(item.key, *algorithm));
      call.settings[parameter->name] = parameter->type.parse(item);
    }
  }

  Request& request_;
  std::map<std::string, int> numbers_;
};

}  // namespace

Type<std::vector<Value>> steps_type() {
  Type<std::vector<Value>> type = as::list_of(as::unread());
  static const std::vector<Field> fields = fields_of<StepKeys>();
  type.hints.fields = fields;
  return type;
}

Type<int> repeat_type() { return as::integer(1, max_repeat); }

std::vector<StepSpec> read_steps(const Value& steps, std::optional<int> repeat, Request& request) {
  StepReader reader(request);
  if (repeat) reader.add({.name = "repeat", .repeat = *repeat});
  reader.read_list(steps, repeat ? 0 : -1);
  reader.look_up_algorithms();
  return std::move(reader.steps);
}

}  // namespace collsim
