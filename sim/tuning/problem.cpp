#include "tuning/problem.hpp"

#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "algorithms/registry.hpp"
#include "platform/placement.hpp"
#include "run/simulate.hpp"
#include "tuning/time_cache.hpp"

namespace collsim {
namespace {

// Each case gets its own defaults, since one may name a schedule and the next an algorithm.
void add_defaults(Value& keys, Bytes size, const RuleFormat* format) {
  const auto set = [&](const char* key, const std::string& text) { keys.set(key, Value::scalar(text, keys.where)); };
  const bool names_candidate = keys.find("algorithm.name") || keys.find("schedule");
  keys.erase("size");
  set("size", std::to_string(size.value()));
  for (const char* key : {"steps", "workload"})
    if (const Value* calls = keys.find(key)) calls->fail("only a collective that has a size can be tuned");
  if (const Value* step = keys.find("training")) step->fail("to find the best layout, give `collsim run` a sweep");
  if (!names_candidate) set("algorithm.name", "all");
  if (!keys.find("library") && (format || !names_candidate))
    set("library", name_of(format ? format->library() : default_library));
  const std::string sweep = format ? format->default_sweep() : "";
  const std::string swept_key = "algorithm." + sweep.substr(0, sweep.find('='));
  if (!sweep.empty() && !keys.find("schedule") && !keys.find(swept_key) && keys.find("algorithm.name")->is_scalar())
    keys.set(swept_key, parse_assignment(sweep));
}

void add_candidates(TuningProblem& problem, const Request& point) {
  const Value* name = point.given("algorithm").find("name");
  const bool tries_all = name && same_name(name->text, "all");
  if (point.named_algorithm() ? tries_all && point.named_algorithm()->select : point.takes_algorithm()) return;
  problem.tries_all |= tries_all;
  std::ranges::move(variants_of(point, problem.job, tries_all), std::back_inserter(problem.candidates));
}

bool is_one_of(const std::string& key, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names, [&](const char* name) { return same_name(key, name); });
}

Swept labels_of(const Request& point) {
  Swept swept = point.swept;
  std::erase_if(swept, [](const auto& entry) {
    const size_t dot = entry.first.find('.');
    return is_one_of(entry.first.substr(0, dot), {"size", "schedule", "algorithm"}) &&
           (dot == std::string::npos || !is_caller_parameter(entry.first.substr(dot + 1)));
  });
  return swept;
}

// What a problem's candidates share. A schedule implies keys that an algorithm's case must spell out, so those count by
// their values.
auto problem_key(const Request& point, bool by_library) {
  Swept others = labels_of(point);
  std::erase_if(others, [](const auto& entry) {
    return is_one_of(entry.first.substr(0, entry.first.find('.')),
                     {"collective", "nodes", "ranks", "library", "algorithm"});
  });
  std::ranges::sort(others);
  Settings fixed = selector_for(point).settings;
  std::erase_if(fixed, [&](const auto& entry) {
    return entry.second == point.named_algorithm()->parameter(entry.first)->fallback;
  });
  return std::tuple(point.collective, job_shape(point), by_library ? point.effective_library() : default_library,
                    others, fixed);
}

void warn_of_candidates(TuningProblem& problem) {
  std::set<Layout::Mode> modes;
  std::set<std::string> faults;
  for (const Request& point : problem.candidates) {
    modes.insert(point.buffers.mode);
    if (const Bytes step = !point.takes_algorithm() ? size_step(prepare(point).work->schedule) : Bytes();
        step > problem.smallest)
      faults.insert(fmt::format(
          "{} runs only at multiples of {}, so it is no candidate below that, and between two its time is interpolated",
          point.algorithm, to_string(step)));
    if (const std::string bug = owner_of(point).known_bug(candidate_of(point, problem.job)); !bug.empty())
      faults.insert(bug);
  }
  if (modes.size() > 1)
    problem.warnings.emplace_back(
        "a schedule's file implies other buffers than the other candidates have, so they do different jobs; give them "
        "all the "
        "same, as with buffers=in-place");
  problem.warnings.insert(problem.warnings.end(), faults.begin(), faults.end());
}

void amend_candidates(TuningProblem& problem, const RuleFormat& format) {
  problem.asked = problem.candidates;
  const Amendment amendment = format.amend(candidate_of(problem.selector, problem.job),
                                           candidates_of(problem.asked, problem.job), problem.tries_all);
  for (const auto& [name, value] : amendment.selector_settings) problem.selector.settings[name] = value;
  problem.has_fixed_roles = amendment.replaces;
  if (amendment.replaces) problem.candidates.clear();
  for (const Choice& choice : amendment.added) {
    Request& point = problem.candidates.emplace_back(problem.selector);
    point.algorithm = choice.algorithm;
    std::erase_if(point.settings, [&](const auto& entry) { return !point.named_algorithm()->parameter(entry.first); });
    for (const auto& [name, value] : choice.settings) point.settings[name] = value;
  }
}

// Under `all`, only what is unsafe is worth a word.
void limit_to_format(TuningProblem& problem, const RuleFormat& format) {
  const Request& scenario = problem.selector;
  const std::string collective = name_of(*scenario.collective);
  const std::string library = name_of(format.library());
  problem.largest_rule = format.largest_size();
  amend_candidates(problem, format);
  std::map<std::string, std::set<std::string>> names_by_reason;
  std::erase_if(problem.candidates, [&](const Request& point) {
    const std::optional<Rejection> rejection =
        point.named_algorithm() ? format.rejection(candidate_of(point, problem.job)) : Rejection();
    if (!rejection) return false;
    if (rejection->kind == Rejection::Kind::unknown && !problem.tries_all)
      point.fail(
          point.named_algorithm() ? "algorithm.name" : "schedule",
          fmt::format("{} {} cannot be exported to {}: {}", point.algorithm, collective, library, rejection->reason));
    const bool has_segment = point.settings.contains("segment") && point.settings.number("segment") > 0;
    if (rejection->kind == Rejection::Kind::unsafe || !problem.tries_all)
      names_by_reason[rejection->reason].insert(
          has_segment && *scenario.collective == Collective::broadcast ? "segments" : point.algorithm);
    return true;
  });
  for (const auto& [reason, names] : names_by_reason)
    problem.warnings.push_back(
        fmt::format("the rules for {} leave out {}: {}", collective, join({names.begin(), names.end()}, ", "), reason));
  if (!problem.candidates.empty()) return;
  if (names_by_reason.empty())
    scenario.fail("collective", fmt::format("{}'s rules can name no candidate for {}; leave that collective out",
                                            library, collective));
  problem.candidates = {problem.selector};
}

}  // namespace

JobShape job_shape(const Request& point) {
  const JobSize& job = point.job;
  if (job.nodes && job.ranks) return {*job.nodes, *job.ranks};
  const std::vector<Slot> slots = place_ranks(*point.platform, job, static_cast<uint64_t>(point.seed));
  return {count_nodes(slots), static_cast<int>(slots.size())};
}

TuningTable TuningProblem::empty_table() const {
  TuningTable table{.platform = selector.platform->name,
                    .library = selector.effective_library(),
                    .collective = *selector.collective,
                    .nodes = job.nodes,
                    .ranks = job.ranks,
                    .swept = swept,
                    .default_curve = {selector.algorithm, selector.settings}};
  for (const Request& candidate : candidates) table.curves.push_back({candidate.algorithm, candidate.settings});
  return table;
}

TunedRange TuningProblem::with_winner(const RangeFigures& figures) const {
  if (!figures.winner) return {figures};
  return {figures, candidates[*figures.winner].algorithm, candidates[*figures.winner].settings};
}

Candidate candidate_of(const Request& point, JobShape shape) {
  return {.algorithm = point.algorithm,
          .settings = point.settings,
          .collective = *point.collective,
          .element = point.element(),
          .timing = point.effective_timing(),
          .platform = point.platform,
          .job = point.job,
          .shape = shape,
          .seed = static_cast<uint64_t>(point.seed),
          .written = point.written};
}

std::vector<Candidate> candidates_of(const std::vector<Request>& points, JobShape shape) {
  std::vector<Candidate> candidates;
  candidates.reserve(points.size());
  for (const Request& point : points) candidates.push_back(candidate_of(point, shape));
  return candidates;
}

const LibraryModule& owner_of(const Request& point) {
  return module_of(library_implied_by(point.algorithm).value_or(point.effective_library()));
}

bool is_caller_parameter(const std::string& parameter) {
  for (const LibraryModule* library : modules())
    for (const std::string& name : library->tuning_hints().caller_parameters)
      if (same_name(parameter, name)) return true;
  return false;
}

Settings tuned_settings(const Request& point) {
  Settings settings = point.settings;
  std::erase_if(settings, [](const auto& setting) { return is_caller_parameter(setting.first); });
  return settings;
}

std::string algorithm_as_yaml(const std::string& name, const Settings& settings) {
  std::string parameters;
  for (const auto& [parameter, value] : settings) parameters += ", " + parameter + ": " + to_string(value);
  return parameters.empty() ? name : "{name: " + name + parameters + "}";
}

Bytes grain_of(const Request& point, int ranks) {
  return point.element() * blocks_in_size(*point.collective, ranks) *
         module_of(point.effective_library()).tuning_hints().count_multiple;
}

std::vector<Request> variants_of(const Request& point, JobShape job, bool tries_all) {
  std::vector<Request> variants{point};
  if (!point.named_algorithm() || point.named_algorithm()->select) return variants;
  for (const Parameter& parameter : point.named_algorithm()->parameters) {
    if (point.settings.contains(parameter.name)) continue;
    const std::vector<Setting> values = owner_of(point).trial_values(candidate_of(point, job), parameter, tries_all);
    if (values.empty()) continue;
    for (const Request& plain : std::exchange(variants, {}))
      for (const Setting& value : values) variants.emplace_back(plain).settings[parameter.name] = value;
  }
  return variants;
}

// Every case must agree, since the candidates are read with the size taken out.
std::pair<Bytes, Bytes> size_range(const std::vector<SweepCase>& cases) {
  const Value* size = cases[0].keys.find("size");
  for (const SweepCase& sweep_case : cases) {
    if (const Value* count = sweep_case.keys.find("count"))
      count->fail("tuning needs a range of 'size', not a 'count'");
    if (const Value* counts = sweep_case.keys.find("counts"))
      counts->fail("tuning varies the size, which 'counts' would fix; give a 'skew' instead");
    if (const Value* own = sweep_case.keys.find("size"); (own ? to_string(*own) : "") != (size ? to_string(*size) : ""))
      sweep_case.keys.fail("all cases must be tuned over one range of 'size'");
  }
  if (!size) return {8_B, 1_GiB};
  std::vector<Bytes> ends;
  if (size->is_list()) ends = as::list_of(as::size()).parse(*size);
  if (size->is_map()) {
    std::optional<Bytes> from;
    std::optional<Bytes> to;
    Keys keys;
    keys.add("from", from, as::size(), "The smallest size");
    keys.add("to", to, as::size(), "The largest size");
    for (const char* unused : {"factor", "step"})
      keys.add(unused, std::ignore, as::unread(), "Tuning has its own grid");
    keys.read(*size);
    if (from && to && *from <= *to) ends = {*from, *to};
  }
  if (ends.empty()) size->fail_expecting("a range to tune over, such as {from: 8B, to: 1GiB}");
  return {std::ranges::min(ends), std::ranges::max(ends)};
}

Request selector_for(Request point) {
  point.algorithm = name_of(point.effective_library());
  point.workload.reset();
  std::erase_if(point.settings, [](const auto& setting) { return !is_caller_parameter(setting.first); });
  return point;
}

std::vector<TuningProblem> read_tuning_problems(const ScenarioSource& source, const RuleFormat* format) {
  std::vector<SweepCase> cases = read_cases(source);
  const auto [smallest, largest] = size_range(cases);
  for (SweepCase& sweep_case : cases) add_defaults(sweep_case.keys, largest, format);
  const std::vector<Request> points = requests_of(cases);
  const bool by_library = std::ranges::any_of(points, [](const Request& point) {
    return std::ranges::any_of(point.swept, [](const auto& entry) { return same_name(entry.first, "library"); });
  });

  std::vector<TuningProblem> problems;
  std::map<decltype(problem_key(Request(), true)), size_t> places;
  for (const Request& point : points) {
    if (!definition_of(point.collective.value_or(Collective::custom)).has_size())
      point.fail("collective", "only a collective that has a size can be tuned");
    if (format && point.effective_library() != format->library())
      point.fail("library", fmt::format("rules for {} must be tuned under that library", name_of(format->library())));
    const auto [place, is_new] = places.try_emplace(problem_key(point, by_library), problems.size());
    if (is_new) problems.push_back({{}, selector_for(point), labels_of(point), job_shape(point), smallest, largest});
    add_candidates(problems[place->second], point);
  }
  for (TuningProblem& problem : problems) {
    warn_of_candidates(problem);
    if (format) limit_to_format(problem, *format);
  }
  std::erase_if(problems, [](const TuningProblem& problem) { return problem.candidates.empty(); });
  if (problems.empty()) cases[0].keys.fail("there is no candidate to tune");
  return problems;
}

}  // namespace collsim
