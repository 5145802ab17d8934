#include "sweep/points.hpp"

#include <fmt/core.h>

#include <set>

#include "algorithms/registry.hpp"
#include "libraries/library.hpp"
#include "sweep/ranges.hpp"
#include "sweep/sweep.hpp"
#include "sweep/unmatched_names.hpp"
#include "workloads/file_cache.hpp"
#include "workloads/program/program.hpp"
#include "workloads/schedule_file.hpp"

namespace collsim {
namespace {

class PointReader {
 public:
  void add(const SweepCase& sweep_case) {
    Point point{read_scenario(sweep_case.keys), sweep_case.swept};
    point.platform = files_.platform(point.scenario.platform);
    if (point.scenario.schedule)
      adopt_file(point, files_.schedule(*point.scenario.schedule));
    else if (point.scenario.steps)
      adopt_program(point);
    else
      return add_algorithms(std::move(point));
    if (seen_.insert(to_string(sweep_case.keys)).second) points_.push_back(std::move(point));
  }

  std::vector<Point> finish() {
    unmatched_.throw_if_unmatched();
    return std::move(points_);
  }

 private:
  void add_algorithms(Point point) {
    const Value* written = point.scenario.algorithm.find("name");
    const Value name = written ? *written : Value::scalar("default", point.scenario.written.where);
    if (same_name(parse_text(name), "all")) return add_all(point, name);
    point.library = point.scenario.library.value_or(library_implied_by(name.text).value_or(Library::mpich));
    add_named(std::move(point), name);
  }

  void add_all(const Point& point, const Value& all) {
    const size_t before = points_.size();
    for (const Library library : all_values<Library>())
      for (const Algorithm& algorithm : registry()) {
        if (algorithm.collective != point.scenario.collective || !algorithm.belongs_to(library) ||
            point.scenario.library.value_or(library) != library)
          continue;
        SweepCase labels{.swept = point.swept};
        if (!point.scenario.library) labels.note("library", Value::scalar(name_of(library)));
        labels.note("algorithm", Value::scalar(algorithm.name));
        add_named({point.scenario, labels.swept, point.platform, library}, Value::scalar(algorithm.name, all.where));
      }
    unmatched_.note_mismatch(
        "all", all.where,
        fmt::format("{} has no algorithm for {}; `collsim list algorithms` shows what each library has",
                    point.scenario.library ? name_of(*point.scenario.library) : "collsim",
                    name_of(*point.scenario.collective)));
    if (points_.size() > before) unmatched_.mark_matched("all");
  }

  void add_named(Point point, const Value& name) {
    const Collective collective = *point.scenario.collective;
    const bool is_default = same_name(name.text, "default");
    point.algorithm = algorithm_named(name.text, collective, point.library);
    point.algorithm_name = point.algorithm && !is_default ? point.algorithm->name : name.text;
    if (point.algorithm)
      unmatched_.mark_matched("algorithm " + name.text);
    else
      unmatched_.note_mismatch("algorithm " + name.text, name.where,
                               unknown_algorithm(name.text, collective, point.library));
    for (const Value& item : point.scenario.algorithm.items)
      if (!same_name(item.key, "name")) apply_parameter(point, item, name);
    if (seen_.insert(identity(point)).second) points_.push_back(std::move(point));
    if (points_.size() > max_sweep_points)
      name.fail(fmt::format("the sweep has more than {} points", max_sweep_points));
  }

  void apply_parameter(Point& point, const Value& item, const Value& name) {
    const std::string subject = "parameter " + item.key;
    if (const Parameter* parameter = point.algorithm ? point.algorithm->parameter(item.key) : nullptr) {
      point.settings[parameter->name] = parameter->type.parse(item);
      return unmatched_.mark_matched(subject);
    }
    std::erase_if(point.swept, [&](const auto& entry) { return same_name(entry.first, "algorithm." + item.key); });
    if (!point.algorithm) return;
    unmatched_.note_mismatch(subject, item.key_where, unknown_parameter(item.key, *point.algorithm));
    // The file's parameters were meant for the file's algorithm, which the command line has replaced.
    if (name.where.on_command_line && !item.where.on_command_line &&
        std::ranges::any_of(registry(), [&](const Algorithm& other) { return other.parameter(item.key); }))
      unmatched_.mark_matched(subject);
  }

  static std::string identity(const Point& point) {
    Value keys = point.scenario.written;
    keys.erase("algorithm");
    std::string text = to_string(keys) + name_of(point.library) + " " + point.algorithm_name;
    for (const auto& [name, setting] : point.settings) text += " " + name + "=" + to_string(setting);
    return text;
  }

  std::vector<Point> points_;
  std::set<std::string> seen_;
  FileCache files_;
  UnmatchedNames unmatched_;
};

}  // namespace

std::vector<Point> read_points(const ScenarioSource& source) { return points_of(read_cases(source)); }

std::vector<Point> points_of(const std::vector<SweepCase>& cases) {
  double combinations = 0;
  for (const SweepCase& sweep_case : cases) combinations += count_combinations(sweep_case);
  if (combinations > max_sweep_points)
    cases[0].keys.fail(fmt::format("the sweep has {:.0f} points, and the limit is {}; split it, or take larger steps",
                                   combinations, max_sweep_points));
  PointReader reader;
  for (const SweepCase& sweep_case : cases)
    for_each_combination(sweep_case, [&](const SweepCase& point) { reader.add(point); });
  return reader.finish();
}

}  // namespace collsim
