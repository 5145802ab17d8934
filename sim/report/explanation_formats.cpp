#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/explanation.hpp"
#include "report/text_table.hpp"
#include "run/result_json.hpp"

namespace collsim {
namespace {

Json terms_json(const TermTimes& split) {
  Json terms;
  for (const Term term : all_values<Term>()) terms[name_of(term)] = split[term].value();
  return terms;
}

Json object_of(const std::vector<std::pair<std::string, std::string>>& entries) {
  Json object = Json::object();
  for (const auto& [key, text] : entries) object[key] = text;
  return object;
}

// The rarer terms have a column only if they occur.
std::string split_table(const std::string& title, const std::vector<TermTimes>& rows) {
  std::vector<Column> columns{{title}};
  std::vector<Seconds> totals(rows.size());
  for (const TermTimes& row : rows) columns[0].cells.push_back(row.name);
  for (const Term term : all_values<Term>()) {
    Column column{name_of(term), {}, true};
    bool is_shown = term <= Term::waiting;
    for (size_t row = 0; row < rows.size(); ++row) {
      const Seconds time = rows[row][term];
      column.cells.push_back(time == Seconds() ? "-" : to_string(time));
      totals[row] += time;
      is_shown = is_shown || time > Seconds();
    }
    if (is_shown) columns.push_back(column);
  }
  Column& total = columns.emplace_back(Column{"total", {}, true});
  for (const Seconds time : totals) total.cells.push_back(to_string(time));
  if (table_width(columns) > page_width)
    std::erase_if(columns,
                  [&](const Column& column) { return std::ranges::count(column.cells, "-") == std::ssize(rows); });
  return text_table(columns);
}

std::string explanation_text(const Explanation& explanation) {
  constexpr size_t indent = 18;
  std::vector<TermTimes> rows = explanation.phases;
  if (rows.size() != 1) rows.push_back({"whole path", explanation.terms.times});
  std::string text = fmt::format("-- {}: {}\n\n{}\n", explanation.terms.name, to_string(*explanation.result.time),
                                 split_table("critical path", rows));
  for (auto [topic, sentence] : explanation.findings) {
    std::ranges::replace(topic, '_', ' ');
    text += wrapped(fmt::format("{:<{}}{}", topic, indent, sentence), indent);
  }
  return text;
}

}  // namespace

Json to_json(const Explanation& explanation) {
  Json out{{"name", explanation.terms.name}};
  const Json result = to_json(explanation.result);
  for (const char* field : {"platform", "nodes", "ranks", "library", "collective", "algorithm", "selected", "settings",
                            "swept", "size_bytes", "time_s", "time_low_s", "time_high_s", "residual"})
    out[field] = result.value(field, Json());
  out["path_s"] = explanation.path.value();
  out["terms_s"] = terms_json(explanation.terms);
  out["phases"] = Json::array();
  for (const TermTimes& phase : explanation.phases)
    out["phases"].push_back({{"name", phase.name}, {"terms_s", terms_json(phase)}});

  const auto& bottleneck = explanation.bottleneck;
  out["bottleneck"] = bottleneck ? Json{{"cause", bottleneck->cause}, {"time_s", bottleneck->time.value()}} : Json();
  const auto& cap = explanation.rate_cap;
  out["rate_cap"] = cap ? Json{{"time_s", cap->time.value()},
                               {"rate_GBps", cap->rate / gigabytes_per_second(1)},
                               {"link_rate_GBps", cap->link_rate / gigabytes_per_second(1)}}
                        : Json();
  out["busiest_link"] = explanation.busiest_link ? to_json(*explanation.busiest_link) : Json();
  out["most_loaded_rank"] = explanation.most_loaded_rank;
  const auto& textbook = explanation.textbook;
  out["textbook"] = textbook ? Json{{"from_s", textbook->from.value()},
                                    {"to_s", textbook->to.value()},
                                    {"left_out_s", textbook->left_out.value()}}
                             : Json();
  out["lower_bound_s"] = explanation.lower_bound ? Json(explanation.lower_bound->value()) : Json();
  out["findings"] = object_of(explanation.findings);
  return out;
}

std::string explanations_json(const std::vector<JobExplanation>& jobs) {
  Json cases = Json::array();
  for (const JobExplanation& job : jobs) {
    Json explanations = Json::array();
    for (const Explanation& explanation : job.explanations) explanations.push_back(to_json(explanation));
    const std::optional<std::string> verdict = verdict_on(job.explanations);
    cases.push_back({{"question", job.question},
                     {"explanations", explanations},
                     {"left_out", object_of(job.left_out)},
                     {"advice", job.advice ? to_json(*job.advice) : Json()},
                     {"verdict", verdict ? Json(*verdict) : Json()}});
  }
  return json_file({{"format", 1}, {"cases", cases}});
}

std::string explanations_text(const std::vector<JobExplanation>& jobs) {
  std::vector<std::string> parts;
  for (const JobExplanation& job : jobs) {
    parts.push_back(wrapped("== " + job.question, 3));
    std::vector<TermTimes> paths;
    for (const Explanation& explanation : job.explanations) {
      parts.push_back(explanation_text(explanation));
      paths.push_back(explanation.terms);
    }
    for (const auto& [name, cause] : job.left_out) parts.push_back(wrapped(fmt::format("-- {}: {}", name, cause), 3));
    if (const std::optional<std::string> verdict = verdict_on(job.explanations))
      parts.push_back("-- compared\n\n" + split_table("algorithm", paths) + "\n" + wrapped(*verdict, 0));
    if (job.advice) parts.push_back("-- advice\n\n" + wrapped(job.advice->text, 0));
  }
  return join(parts, "\n");
}

}  // namespace collsim
