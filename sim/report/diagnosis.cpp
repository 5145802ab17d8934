#include "report/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "platform/hostlist.hpp"
#include "report/fields.hpp"
#include "report/page_data.hpp"

namespace collsim {
namespace {

constexpr size_t most_runs_in_table = 10;
constexpr size_t most_runs_on_page = 100;

Json number_or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

Json health_json(const RunHealth& run) {
  const bool is_judged = run.expected_busbw.has_value();
  return {{"file", run.where.file},
          {"line", run.where.line},
          {"collective", name_of(run.collective)},
          {"algorithm", run.algorithm},
          {"nodes", run.nodes},
          {"ranks", run.ranks},
          {"hosts", run.hosts.empty() ? Json() : Json(fold_hostlist(run.hosts))},
          {"size_bytes", run.size.value()},
          {"measured_busbw_GBps", run.measured_busbw / gigabytes_per_second(1)},
          {"expected_busbw_GBps", is_judged ? Json(*run.expected_busbw / gigabytes_per_second(1)) : Json()},
          {"expected_by", is_judged ? Json(run.is_against_peers ? "peers" : "model") : Json()},
          {"slowdown", is_judged ? Json(run.slowdown()) : Json()},
          {"slow", run.is_slow}};
}

std::span<const RunHealth> worst_runs(const Diagnosis& diagnosis, size_t most) {
  return std::span(diagnosis.runs).first(std::min(most, diagnosis.runs.size()));
}

std::vector<Column> health_columns(std::span<const RunHealth> runs) {
  const auto slowdown = [](const RunHealth& run) {
    return run.expected_busbw ? std::optional(run.slowdown()) : std::nullopt;
  };
  const auto by = [](const RunHealth& run) -> std::string {
    return !run.expected_busbw ? "" : run.is_against_peers ? "peers" : "model";
  };
  return {column_of(runs, "size", &RunHealth::size),
          column_of(runs, "measured", &RunHealth::measured_busbw, "bus GB/s"),
          column_of(runs, "expected", &RunHealth::expected_busbw, "bus GB/s"),
          column_of(runs, "by", by),
          column_of(runs, "slowdown", slowdown),
          column_of(runs, "slow", &RunHealth::is_slow),
          column_of(runs, "log", [](const RunHealth& run) { return run.where.file; })};
}

// The causes of one log, below what was measured there.
std::vector<Column> cause_columns(std::span<const TriedCause> causes) {
  std::vector<TriedCause> rows{{.name = "(measured)",
                                .slowdown = causes[0].measured_slowdown,
                                .small_slowdown = causes[0].measured_small_slowdown}};
  rows.insert(rows.end(), causes.begin(), causes.end());
  std::vector<Column> columns{column_of(rows, "cause", &TriedCause::name),
                              column_of(rows, "large sizes", &TriedCause::slowdown, "slowdown at"),
                              column_of(rows, "small sizes", &TriedCause::small_slowdown, "slowdown at"),
                              column_of(rows, "fits", &TriedCause::fits)};
  columns.back().cells[0].clear();
  if (!rows[0].small_slowdown) columns.erase(columns.begin() + 2);
  return columns;
}

std::vector<std::pair<std::string, std::vector<Column>>> cause_tables(const std::vector<TriedCause>& causes) {
  std::vector<std::pair<std::string, std::vector<Column>>> tables;
  for (auto first = causes.begin(); first != causes.end();) {
    const auto end = std::find_if(first, causes.end(), [&](const TriedCause& cause) {
      return cause.file != first->file || cause.measured_slowdown != first->measured_slowdown;
    });
    tables.emplace_back("The usual causes, simulated for " + first->file, cause_columns({first, end}));
    first = end;
  }
  return tables;
}

}  // namespace

Json to_json(const Diagnosis& diagnosis) {
  Json json{{"format", 1},
            {"healthy", diagnosis.healthy},
            {"verdict", diagnosis.verdict},
            {"suspects", Json::array()},
            {"findings", diagnosis.findings},
            {"causes", Json::array()},
            {"runs", Json::array()}};
  for (const Suspect& suspect : diagnosis.suspects) {
    Json& entry = json["suspects"].emplace_back();
    for (const PartKind kind : all_values<PartKind>())
      entry[name_of(kind)] = kind == suspect.kind ? Json(suspect.name) : Json();
    entry.update({{"slowdown", number_or_null(suspect.slowdown)}, {"runs", suspect.runs}});
  }
  for (const TriedCause& cause : diagnosis.causes)
    json["causes"].push_back({{"file", cause.file},
                              {"cause", cause.name},
                              {"fits", cause.fits},
                              {"slowdown", cause.slowdown},
                              {"measured_slowdown", cause.measured_slowdown},
                              {"small_slowdown", number_or_null(cause.small_slowdown)},
                              {"measured_small_slowdown", number_or_null(cause.measured_small_slowdown)}});
  for (const RunHealth& run : diagnosis.runs) json["runs"].push_back(health_json(run));
  return json;
}

std::string render_diagnosis(const Diagnosis& diagnosis, Format format) {
  if (format == Format::json) return json_file(to_json(diagnosis));
  if (format == Format::csv) return render(to_json(diagnosis)["runs"], format);
  std::string text = wrapped(diagnosis.verdict, 0) + (diagnosis.findings.empty() ? "" : "\n");
  for (const std::string& finding : diagnosis.findings) text += wrapped("- " + finding, 2);
  if (!diagnosis.runs.empty()) text += "\n" + text_table(health_columns(worst_runs(diagnosis, most_runs_in_table)));
  if (diagnosis.runs.size() > most_runs_in_table)
    text += fmt::format("... {} more with --format json or csv\n", diagnosis.runs.size() - most_runs_in_table);
  for (const auto& [title, columns] : cause_tables(diagnosis.causes))
    text += "\n" + wrapped(title, 2) + text_table(columns);
  return text;
}

Json diagnosis_page_data(const Diagnosis& diagnosis) {
  const std::span<const RunHealth> runs = worst_runs(diagnosis, most_runs_on_page);
  std::vector<std::string> findings = diagnosis.findings;
  findings.resize(std::min(findings.size(), most_runs_on_page));
  Json data{{"healthy", diagnosis.healthy},
            {"verdict", diagnosis.verdict},
            {"findings", findings},
            {"tables", Json::array()},
            {"runs", Json::array()}};
  for (const auto& [title, columns] : cause_tables(diagnosis.causes))
    data["tables"].push_back(page_table(title, columns));
  if (!runs.empty())
    data["tables"].push_back(
        page_table(runs.size() < diagnosis.runs.size() ? "The worst runs" : "The runs", health_columns(runs)));
  for (const RunHealth& run : runs) {
    Json points = Json::array();
    const size_t stride = 1 + run.points.size() / most_runs_on_page;
    for (size_t i = 0; i < run.points.size(); i += stride) {
      const auto& [size, measured, expected] = run.points[i];
      points.push_back({{"size", size.value()},
                        {"bus_bytes", bus_factor(run.collective, run.ranks) * static_cast<double>(size.value())},
                        {"measured", measured.value()},
                        {"expected", expected ? Json(expected->value()) : Json()}});
    }
    const std::string name =
        fmt::format("{}: {}, ranks {}, nodes {}", to_string(run.where), name_of(run.collective), run.ranks, run.nodes);
    data["runs"].push_back({{"name", name}, {"points", points}});
  }
  return data;
}

}  // namespace collsim
