#include "tuning/contest.hpp"

#include <fmt/core.h>

#include <utility>

#include "algorithms/registry.hpp"
#include "tuning/rules.hpp"

namespace collsim {
namespace {

// Every draft must agree, since the candidates are read with the size taken out.
std::pair<Bytes, Bytes> size_range(const std::vector<Draft>& drafts) {
  const Value* size = drafts[0].keys.find("size");
  for (const Draft& draft : drafts) {
    if (const Value* count = draft.keys.find("count")) count->fail("tuning needs a range of 'size', not a 'count'");
    if (const Value* own = draft.keys.find("size"); (own ? to_string(*own) : "") != (size ? to_string(*size) : ""))
      draft.keys.fail("all cases must be tuned over one range of 'size'");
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

// The values that are tried for a parameter which the scenario leaves open.
std::vector<Setting> trials_of(const Point& point, const Parameter& parameter, bool all_of_library) {
  if (point.settings.contains(parameter.name)) return {};
  if (parameter.name == "protocol") {
    if (point.algorithm->name == "nccl-p2p") return {};
    return {"ll", "ll128", "simple"};
  }
  if (!all_of_library || point.library == Library::mpich) return {};
  if (parameter.name == "radix" || parameter.name == "fanout") return {2, 4, 8};
  if (parameter.name == "segment" && parameter.fallback == Setting(0))
    return {0, (16_KiB).value(), (128_KiB).value(), (1_MiB).value(), (8_MiB).value()};
  return {};
}

std::vector<Point> variants_of(const Point& point, bool all_of_library) {
  std::vector<Point> variants{point};
  for (const Parameter& parameter : point.algorithm->parameters) {
    const std::vector<Setting> trials =
        point.algorithm->select ? std::vector<Setting>() : trials_of(point, parameter, all_of_library);
    if (trials.empty()) continue;
    for (const Point& plain : std::exchange(variants, {}))
      for (const Setting& trial : trials) variants.emplace_back(plain).settings[parameter.name] = trial;
  }
  return variants;
}

void enter(Contest& contest, const Point& point, std::optional<Library> export_to) {
  const Value* name = point.scenario.algorithm.find("name");
  const bool all_of_library = same_name(name->text, "all");
  if (!point.algorithm || (all_of_library && point.algorithm->select)) return;
  for (Point& variant : variants_of(point, all_of_library)) {
    if (!export_to || can_export(*export_to, variant))
      contest.candidates.push_back(std::move(variant));
    else if (!all_of_library)
      name->fail(fmt::format("{} {} cannot be exported to {}: {}", point.algorithm_name,
                             name_of(*point.scenario.collective), name_of(*export_to),
                             "its rules cannot name that algorithm with these parameters"));
  }
}

Contest contest_for(const Point& point, const Swept& swept, std::pair<Bytes, Bytes> sizes) {
  if (!point.scenario.collective || *point.scenario.collective == Collective::barrier ||
      *point.scenario.collective > Collective::sendrecv)
    point.scenario.fail("collective", "only a collective that has a size can be tuned");
  return {{}, selector_for(point), swept, sizes.first, sizes.second};
}

}  // namespace

Point selector_for(Point point) {
  point.algorithm_name = name_of(point.library);
  point.algorithm = find_algorithm(*point.scenario.collective, point.algorithm_name);
  std::erase_if(point.settings, [](const auto& setting) { return setting.first != "scope"; });
  return point;
}

std::vector<Contest> read_contests(ScenarioSource source, std::optional<Library> export_to) {
  const std::vector<Draft> drafts = read_drafts(source);
  const std::pair<Bytes, Bytes> sizes = size_range(drafts);
  std::erase_if(source.assignments, [](const std::string& argument) {
    return same_name(argument.substr(0, argument.find_first_of(".=")), "size");
  });
  source.assignments.push_back(fmt::format("size={}", sizes.second.value()));
  const Value& keys = drafts[0].keys;
  if (!keys.find("algorithm.name")) source.assignments.emplace_back("algorithm.name=all");
  if (!keys.find("library") && (export_to || !keys.find("algorithm.name")))
    source.assignments.push_back("library=" + name_of(export_to.value_or(Library::mpich)));

  std::vector<Contest> contests;
  for (const Point& point : read_points(source)) {
    if (export_to && point.library != *export_to)
      point.scenario.fail("library", fmt::format("rules for {} must be tuned under that library", name_of(*export_to)));
    Swept swept = point.swept;
    std::erase_if(swept, [](const auto& entry) {
      return same_name(entry.first, "size") || same_name(entry.first.substr(0, entry.first.find('.')), "algorithm");
    });
    auto contest = std::ranges::find(contests, swept, &Contest::swept);
    if (contest == contests.end()) contest = contests.insert(contest, contest_for(point, swept, sizes));
    enter(*contest, point, export_to);
  }
  for (const Contest& contest : contests)
    if (const Scenario& scenario = contest.standard.scenario; export_to && contest.candidates.empty())
      scenario.fail("collective",
                    fmt::format("{}'s rules can name no candidate for {}; leave that collective out",
                                name_of(*export_to), name_of(scenario.collective.value_or(Collective::custom))));
  std::erase_if(contests, [](const Contest& contest) { return contest.candidates.empty(); });
  if (contests.empty()) keys.fail("there is no candidate to tune");
  return contests;
}

}  // namespace collsim
