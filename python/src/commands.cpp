#include "commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>

#include "collsim.hpp"
#include "command.hpp"
#include "core/files.hpp"
#include "core/parse.hpp"
#include "report/diagnosis.hpp"
#include "report/explanation.hpp"
#include "report/page.hpp"
#include "report/rounds.hpp"
#include "report/rule_check.hpp"
#include "report/training.hpp"
#include "run/observation.hpp"
#include "schedule/limits.hpp"
#include "schedule/streams.hpp"
#include "schedule/traffic.hpp"

namespace collsim::python {
namespace {

std::vector<Result> results_of(const std::vector<Request>& points, const RunOptions& options, int jobs) {
  std::vector<Result> results = simulate_all(points, options, {.jobs = jobs});
  for (size_t i = 0; i < results.size(); ++i)
    if (results[i].status == Status::wrong)
      throw CheckError(results.size() == 1 ? results[i].cause
                                           : fmt::format("{}, {}: {}", results[i].algorithm.value_or("schedule"),
                                                         question_of(results[i]), results[i].cause));
  if (std::ranges::none_of(results, &Result::is_done)) results.at(0).require_done();
  return results;
}

std::vector<std::string> warnings_about(const std::vector<Result>& results) {
  Result all;
  for (const Result& result : results)
    for (const std::string& warning : result.warnings) all.warn(warning);
  if (const auto first = std::ranges::find_if(results, has_failed); first != results.end())
    all.warn(fmt::format("{} of {} points failed; the first says: {}", std::ranges::count_if(results, has_failed),
                         results.size(), first->cause));
  return all.warnings;
}

std::string answer(const Json& data, const std::string& text, const std::vector<std::string>& warnings) {
  return json_text({{"data", data}, {"text", text}, {"warnings", warnings}});
}

std::vector<Result> results_in(const std::string& text) {
  std::vector<Result> results;
  for (const Json& result : Json::parse(text)) results.push_back(result_from_json(result));
  return results;
}

const Request& point_among(const std::vector<Request>& points, size_t number) {
  if (number >= points.size()) throw InputError("the scenario has changed since it ran; run it again");
  return points[number];
}

Json rounds_of(const Schedule& schedule) {
  if (has_streams(schedule)) return rounds_of(without_streams(schedule));
  std::map<int, Json> messages;
  for (const Operation& op : schedule.operations) {
    const Traits& traits = schedule.traits_of(op);
    for_each_hop(schedule, op, [&](const Hop& hop) {
      if (hop.from == hop.to) return;
      messages[traits.round].push_back({{"phase", schedule.phases[traits.phase].name},
                                        {"src", hop.from},
                                        {"dst", hop.to},
                                        {"bytes", hop.bytes.value()}});
    });
  }
  Json rounds = Json::array();
  for (auto& entry : messages) rounds.push_back(std::move(entry.second));
  return rounds;
}

}  // namespace

std::string run_json(const Arguments& arguments, bool check, bool replay, bool detail, int jobs) {
  const std::vector<Result> results =
      results_of(read_requests(arguments), {.check = check, .replay = replay, .detail = detail}, jobs);
  return answer(to_json(results), "", warnings_about(results));
}

std::string explain_json(const Arguments& arguments, int jobs) {
  const std::vector<Request> points = read_requests(arguments);
  // A step's own figures say where its time goes.
  if (std::ranges::any_of(points, is_training)) {
    const std::vector<Result> steps = results_of(points, {.detail = true}, jobs);
    return answer(to_json(steps), render(steps, Format::table), warnings_about(steps));
  }
  for (const Request& point : points) require_short_loops(point, "explain");
  const std::vector<Result> results = results_of(points, {}, jobs);
  std::vector<JobExplanation> cases;
  for (const JobGroup& group : group_by_job(points, results)) cases.push_back(explain(group, points, results));
  return answer(Json::parse(explanations_json(cases))["cases"], explanations_text(cases), warnings_about(results));
}

std::string tune_json(const Arguments& arguments, double tolerance, double uncertainty,
                      const std::vector<std::string>& across, int jobs) {
  const Tuning tuning =
      tune(arguments, {.tolerance = tolerance, .uncertainty = uncertainty, .jobs = jobs, .across = across});
  Json tables = to_json(tuning.tables);
  for (Json& table : tables) {
    for (Json& curve : table["curves"]) curve["name"] = curve_name(curve, table);
    for (Json& range : table["ranges"]) range["name"] = winner_in_table(range, table);
  }
  return answer(tables, render_tuning(tuning.tables, Format::table), tuning.warnings);
}

std::string compare_json(const Arguments& arguments, int jobs) {
  const Measurements measurements = read_measurements(arguments);
  const std::vector<CheckedRange> rules = check_rules(measurements);
  std::optional<Comparison> comparison;
  if (rules.empty() || measurements.names_platform) comparison = compare(measurements, {.jobs = jobs});
  const auto rendered = [&](Format format) {
    return rules.empty() ? render_comparison(*comparison, format) : render_rule_check(rules, comparison, format);
  };
  Json data = Json::parse(rendered(Format::json));
  for (Json& point : data["points"]) point["series"] = series_of(point);
  if (!comparison) return answer(data, rendered(Format::table), measurements.all_warnings());

  std::vector<std::string> warnings = comparison->warnings;
  const auto failed = [](const ComparedRow& row) { return has_failed(row.predicted); };
  if (const auto first = std::ranges::find_if(comparison->rows, failed); first != comparison->rows.end())
    warnings.push_back("some rows failed; the first says: " + first->predicted.cause);
  return answer(data, rendered(Format::table), warnings);
}

std::string diagnose_json(const Arguments& arguments, int jobs) {
  const Diagnosis diagnosis = diagnose(read_measurements_or_none(arguments), {.jobs = jobs});
  return answer({{"fields", to_json(diagnosis)}, {"page", diagnosis_report(diagnosis)}},
                render_diagnosis(diagnosis, Format::table), diagnosis.warnings);
}

std::string calibrate_json(const Arguments& arguments, const std::string& output, int jobs) {
  const Measurements measurements = read_measurements(arguments);
  if (!output.empty()) {
    cli::protect_inputs(output);
    cli::protect_other_kinds(output, {".yaml", ".yml"});
  }
  const Fit fit = calibrate(measurements, {.jobs = jobs});
  const std::string path = output.empty() ? "fitted.yaml" : output;
  const std::string yaml = fitted_file(fit, path);
  if (!output.empty()) write_file(output, yaml);
  Json fitted = Json::array();
  for (const FittedValue& value : fit.values) {
    const std::optional<double> number = number_in(value.text);
    fitted.push_back({{"key", value.key},
                      {"text", value.text},
                      {"value", number ? Json(*number) : Json()},
                      {"before", value.before}});
  }
  return answer({{"path", output.empty() ? Json() : Json(output)},
                 {"yaml", yaml},
                 {"fitted", fitted},
                 {"error", fit.record.error ? Json(*fit.record.error) : Json()},
                 {"undetermined", fit.record.undetermined},
                 {"ratios_before", fit.ratios_before},
                 {"ratios_after", fit.ratios_after}},
                fit_summary(fit, path), fit.warnings);
}

std::string schedule_json(const Arguments& arguments, std::optional<size_t> point) {
  const std::vector<Request> points = read_requests(arguments);
  if (!point && points.size() != 1)
    throw InputError(fmt::format("the scenario has {} points; give each key one value", points.size()));
  const Request& request = point_among(points, point.value_or(0));
  if (is_training(request)) throw InputError("a training step has a schedule for each of its calls");

  const ScheduleUseScope scope({.most_operations = most_operations_listed, .limited_for = "a listing"});
  const std::shared_ptr<const Work> work = prepare(request).work;
  const Schedule& schedule = work->schedule;
  return with_remedy(work->remedy, [&] {
    require_operations_fit(static_cast<double>(schedule.operations.size()));
    Json data{{"collective", name_of(schedule.call.collective)},
              {"algorithm", request.algorithm},
              {"ranks", schedule.call.ranks},
              {"rounds", rounds_of(schedule)},
              {"error", nullptr}};
    std::vector<std::string> warnings;
    try {
      prove(*work);
    } catch (const CheckError& error) {
      data["error"] = error.what();
      warnings.push_back(fmt::format("this schedule is wrong: {}", error.what()));
    }
    return answer(data, rounds_table(schedule), warnings);
  });
}

std::string table_of_results(const std::string& results) { return render(results_in(results), Format::table); }

std::string page_of_results(const Arguments& arguments, const std::vector<size_t>& points, const std::string& results) {
  const std::vector<Request> all = read_requests(arguments);
  std::vector<Request> chosen;
  chosen.reserve(points.size());
  for (const size_t point : points) chosen.push_back(point_among(all, point));
  return with_remedy("draw a smaller job", [&] { return run_report(chosen, results_in(results)); });
}

std::string page_of_tables(const std::string& tables, const std::vector<std::string>& warnings) {
  return tuning_report(Json::parse(tables), warnings);
}

std::string page_of_comparison(const std::string& comparison, const std::vector<std::string>& warnings) {
  return comparison_report(Json::parse(comparison), warnings);
}

std::optional<double> number_in(const std::string& text) {
  const Value value = Value::scalar(text);
  const std::vector<std::function<double()>> readers{
      [&] { return parse_number(value); }, [&] { return static_cast<double>(parse_size(value).value()); },
      [&] { return parse_time(value).value(); }, [&] { return parse_rate(value).value(); },
      [&] { return parse_flop_rate(value).value(); }};
  for (const auto& read : readers) {
    try {
      return read();
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace collsim::python
