#include "tuning/problem.hpp"

#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "algorithms/registry.hpp"
#include "platform/placement.hpp"
#include "run/simulate.hpp"
#include "tuning/rule_format.hpp"
#include "tuning/time_cache.hpp"

namespace collsim {
namespace {

// Every sweep_case must agree, since the candidates are read with the size taken out.
std::pair<Bytes, Bytes> size_range(const std::vector<SweepCase>& cases) {
  const Value* size = cases[0].keys.find("size");
  for (const SweepCase& sweep_case : cases) {
    if (const Value* count = sweep_case.keys.find("count"))
      count->fail("tuning needs a range of 'size', not a 'count'");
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

// Each case gets its own defaults, since one may name a schedule and the next an algorithm.
void complete_draft(Value& keys, Bytes size, const RuleFormat* format) {
  const auto set = [&](const char* key, const std::string& text) { keys.set(key, Value::scalar(text, keys.where)); };
  const bool names_candidate = keys.find("algorithm.name") || keys.find("schedule");
  keys.erase("size");
  set("size", std::to_string(size.value()));
  if (keys.find("steps")) keys.find("steps")->fail("only a collective that has a size can be tuned");
  if (!names_candidate) set("algorithm.name", "all");
  if (!keys.find("library") && (format || !names_candidate))
    set("library", name_of(format ? format->library() : Library::mpich));
  // NVSHMEM's source can have a constant for each scope, so all three are wanted.
  if (format && format->library() == Library::nvshmem && !keys.find("schedule") && !keys.find("algorithm.scope") &&
      keys.find("algorithm.name")->is_scalar())
    keys.set("algorithm.scope", parse_assignment("scope=[block, warp, thread]"));
}

// The values that are tried for a parameter which the scenario leaves open.
std::vector<Setting> trials_of(const Request& point, const Parameter& parameter, bool all_of_library) {
  std::vector<Setting> trials;
  if (point.settings.contains(parameter.name)) return trials;
  if (parameter.name == "protocol" && point.named_algorithm()->name != "nccl-p2p") return {"ll", "ll128", "simple"};
  if (!all_of_library || point.effective_library() == Library::mpich) return trials;
  if (parameter.name == "radix" || parameter.name == "fanout") return {2, 4, 8};
  if (parameter.name == "segment" && parameter.fallback == Setting(0))
    for (const Bytes segment : trial_segments) trials.emplace_back(segment.value());
  return trials;
}

std::vector<Request> variants_of(const Request& point, bool all_of_library) {
  std::vector<Request> variants{point};
  if (!point.named_algorithm() || point.named_algorithm()->select) return variants;
  for (const Parameter& parameter : point.named_algorithm()->parameters) {
    const std::vector<Setting> trials = trials_of(point, parameter, all_of_library);
    if (trials.empty()) continue;
    for (const Request& plain : std::exchange(variants, {}))
      for (const Setting& trial : trials) variants.emplace_back(plain).settings[parameter.name] = trial;
  }
  // LL128 can corrupt data where NCCL has turned it off, so there it is tried only if the user asks for it.
  if (!point.settings.contains("protocol"))
    std::erase_if(variants, [](const Request& variant) {
      return variant.settings.contains("protocol") && variant.settings.word("protocol") == "ll128" &&
             !is_offered_by_nccl(variant);
    });
  return variants;
}

void enter(Contest& contest, const Request& point) {
  const Value* name = point.given("algorithm").find("name");
  const bool all_of_library = name && same_name(name->text, "all");
  if (point.named_algorithm() ? all_of_library && point.named_algorithm()->select : point.takes_algorithm()) return;
  contest.tries_all |= all_of_library;
  for (Request& variant : variants_of(point, all_of_library)) contest.candidates.push_back(std::move(variant));
}

bool is_one_of(const std::string& key, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names, [&](const char* name) { return same_name(key, name); });
}

Swept labels_of(const Request& point) {
  Swept swept = point.swept;
  std::erase_if(swept, [](const auto& entry) {
    const size_t dot = entry.first.find('.');
    return is_one_of(entry.first.substr(0, dot), {"size", "schedule", "algorithm"}) &&
           (dot == std::string::npos || !is_callers_choice(entry.first.substr(dot + 1)));
  });
  return swept;
}

// What rivals share. A schedule implies keys that an algorithm's case must spell out, so those count by their values.
auto circumstances_of(const Request& point, bool by_library) {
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
  return std::tuple(point.collective, job_shape(point), by_library ? point.effective_library() : Library::mpich, others,
                    fixed);
}

void warn_of_candidates(Contest& contest) {
  std::set<Layout::Mode> modes;
  std::set<std::string> faults;
  for (const Request& point : contest.candidates) {
    modes.insert(point.buffers.mode);
    if (const Bytes step = !point.takes_algorithm() ? size_step(prepare(point).work->schedule) : Bytes();
        step > contest.smallest)
      faults.insert(fmt::format(
          "{} runs only at multiples of {}, so it is no candidate below that, and between two its time is interpolated",
          point.algorithm, to_string(step)));
    if (const auto fault = nvshmem_barrier_fault(point, contest.job.ranks)) faults.insert(*fault);
  }
  if (modes.size() > 1)
    contest.warnings.emplace_back(
        "a schedule's file implies other buffers than its rivals have, so they do different jobs; give them all the "
        "same, as with buffers=in-place");
  contest.warnings.insert(contest.warnings.end(), faults.begin(), faults.end());
}

// Under `all`, only what is unsafe is worth a word.
void limit_to_format(Contest& contest, const RuleFormat& format) {
  const Request& scenario = contest.standard;
  const std::string collective = name_of(*scenario.collective);
  const std::string library = name_of(format.library());
  contest.largest_rule = format.largest_size();
  contest.asked = contest.candidates;
  format.adapt(contest);
  std::map<std::string, std::set<std::string>> names_by_reason;
  std::erase_if(contest.candidates, [&](const Request& point) {
    const std::optional<Objection> objection = point.named_algorithm() ? format.objection(point) : Objection();
    if (!objection) return false;
    if (objection->kind == Objection::Kind::unknown && !contest.tries_all)
      point.fail(
          point.named_algorithm() ? "algorithm.name" : "schedule",
          fmt::format("{} {} cannot be exported to {}: {}", point.algorithm, collective, library, objection->reason));
    const bool has_segment = point.settings.contains("segment") && point.settings.number("segment") > 0;
    if (objection->kind == Objection::Kind::unsafe || !contest.tries_all)
      names_by_reason[objection->reason].insert(
          has_segment && *scenario.collective == Collective::broadcast ? "segments" : point.algorithm);
    return true;
  });
  for (const auto& [reason, names] : names_by_reason)
    contest.warnings.push_back(
        fmt::format("the rules for {} leave out {}: {}", collective, join({names.begin(), names.end()}, ", "), reason));
  if (!contest.candidates.empty()) return;
  if (names_by_reason.empty())
    scenario.fail("collective", fmt::format("{}'s rules can name no candidate for {}; leave that collective out",
                                            library, collective));
  contest.candidates = {contest.standard};
}

}  // namespace

JobShape job_shape(const Request& point) {
  const JobSize& job = point.job;
  if (job.nodes && job.ranks) return {*job.nodes, *job.ranks};
  const std::vector<Slot> slots = place_ranks(*point.platform, job, static_cast<uint64_t>(point.seed));
  return {count_nodes(slots), static_cast<int>(slots.size())};
}

bool is_callers_choice(const std::string& parameter) { return is_one_of(parameter, {"scope", "replay"}); }

Request selector_for(Request point) {
  point.algorithm = name_of(point.effective_library());
  point.workload.reset();
  std::erase_if(point.settings, [](const auto& setting) { return !is_callers_choice(setting.first); });
  return point;
}

std::vector<Contest> read_contests(const ScenarioSource& source, const RuleFormat* format) {
  std::vector<SweepCase> cases = read_cases(source);
  const auto [smallest, largest] = size_range(cases);
  for (SweepCase& sweep_case : cases) complete_draft(sweep_case.keys, largest, format);
  const std::vector<Request> points = requests_of(cases);
  const bool by_library = std::ranges::any_of(points, [](const Request& point) {
    return std::ranges::any_of(point.swept, [](const auto& entry) { return same_name(entry.first, "library"); });
  });

  std::vector<Contest> contests;
  std::map<decltype(circumstances_of(Request(), true)), size_t> places;
  for (const Request& point : points) {
    if (!definition_of(point.collective.value_or(Collective::custom)).has_size())
      point.fail("collective", "only a collective that has a size can be tuned");
    if (format && point.effective_library() != format->library())
      point.fail("library", fmt::format("rules for {} must be tuned under that library", name_of(format->library())));
    const auto [place, is_new] = places.try_emplace(circumstances_of(point, by_library), contests.size());
    if (is_new) contests.push_back({{}, selector_for(point), labels_of(point), job_shape(point), smallest, largest});
    enter(contests[place->second], point);
  }
  for (Contest& contest : contests) {
    warn_of_candidates(contest);
    if (format) limit_to_format(contest, *format);
  }
  std::erase_if(contests, [](const Contest& contest) { return contest.candidates.empty(); });
  if (contests.empty()) cases[0].keys.fail("there is no candidate to tune");
  return contests;
}

}  // namespace collsim
