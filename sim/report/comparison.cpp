#include "report/comparison.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "report/fields.hpp"
#include "report/page_data.hpp"
#include "report/ranges.hpp"
#include "run/result_json.hpp"

namespace collsim {
namespace {

constexpr size_t most_slow_rows_shown = 10;

Json with_errors(Json labels, const ErrorSummary& errors) {
  labels.update({{"median_error", errors.median},
                 {"p90_error", errors.p90},
                 {"bias", errors.bias},
                 {"rows", errors.rows},
                 {"slow_rows", errors.slow_rows}});
  return labels;
}

Json compared_json(const ComparedRow& row) {
  const Measurement& measured = row.measured;
  const Json result = to_json(row.predicted);
  Json point{{"collective", result["collective"]},
             {"algorithm", measured.point.algorithm},
             {"nodes", result["nodes"]},
             {"ranks", result["ranks"]},
             {"size_bytes", measured.size.value()},
             {"measured_s", measured.time.value()},
             {"predicted_s", result.value("time_s", Json())},
             {"predicted_low_s", result.value("time_low_s", Json())},
             {"predicted_high_s", result.value("time_high_s", Json())},
             {"deviation", row.deviation() ? Json(*row.deviation()) : Json()},
             {"slow", row.is_slow()},
             {"file", measured.where.file},
             {"line", measured.where.line},
             {"buffer_bytes", result.value("size_bytes", Json())},
             {"dtype", name_of(measured.point.dtype)}};
  for (const char* field : {"platform", "library", "selected", "settings", "residual", "error"})
    if (result.contains(field)) point[field] = result[field];
  point["forced"] = to_json(measured.point.settings);
  point["variant"] = row.variant.empty() ? Json() : Json(row.variant);
  if (measured.is_training_step())
    point["step"] = result.contains("training")
                        ? fmt::format("{}: {}", row.predicted.training->model, row.predicted.training->layout)
                        : "failed";
  return point;
}

std::string error_text(const Json& share, bool with_sign = false) {
  if (share.is_null()) return "";
  return fmt::format(fmt::runtime(with_sign ? "{:+.1f} %" : "{:.1f} %"), 100 * share.get<double>());
}

std::string what_ran(const Json& point) {
  if (point.contains("error")) return "failed";
  if (point.contains("step")) return point["step"];
  const std::string protocol = point["settings"].value("protocol", "auto");
  return readable("", point["selected"]) + (protocol == "auto" ? "" : " " + protocol);
}

// A result with the point's predicted time and range, and nothing else.
Result prediction_of(const Json& point) {
  const auto time = [&](const char* field) {
    return point[field].is_null() ? std::nullopt : std::optional(Seconds(point[field].get<double>()));
  };
  return {.time = time("predicted_s"), .time_low = time("predicted_low_s"), .time_high = time("predicted_high_s")};
}

std::vector<std::string> compared_cells(const Json& point) {
  const Result predicted = prediction_of(point);
  return {point.contains("step") ? point["line"].dump() : readable("bytes", point["size_bytes"]),
          readable("time_s", point["measured_s"]),
          time_cell(predicted).text,
          range_cell(predicted).text,
          error_text(point["deviation"], true),
          what_ran(point),
          point["slow"] ? "slow" : ""};
}

std::string series_tables(const Json& points) {
  Json series = Json::object();
  for (size_t row = 0; row < points.size(); ++row) series[series_of(points[row])].push_back(row);
  std::string text;
  for (const auto& one : series.items()) {
    const bool has_steps = points[one.value()[0].get<size_t>()].contains("step");
    std::vector<Column> columns{{has_steps ? "line" : "size", {}, true},
                                {"measured", {}, true},
                                {"predicted", {}, true},
                                {"range", {}, true},
                                {"deviation", {}, true},
                                {"simulated as"},
                                {""}};
    for (const size_t row : one.value()) add_row(columns, compared_cells(points[row]));
    std::erase_if(columns,
                  [](const Column& column) { return column.title == "range" && join(column.cells, "").empty(); });
    text += wrapped(one.key(), 2) + text_table(columns) + "\n";
  }
  return text;
}

std::string coverage_line(const Json& points) {
  int ranges = 0;
  int inside = 0;
  for (const Json& point : points) {
    if (point["predicted_s"].is_null() || point["predicted_low_s"].is_null()) continue;
    ++ranges;
    inside += point["predicted_low_s"] <= point["measured_s"] && point["measured_s"] <= point["predicted_high_s"];
  }
  return ranges == 0 ? ""
                     : fmt::format("Inside their range: {} of {} measurements. Nine in ten should be.", inside, ranges);
}

std::vector<Column> error_columns(const Json& comparison) {
  std::vector<Column> columns{{"rows", {}, true},          {"median", {}, true, "error"},
                              {"90 %", {}, true, "error"}, {"bias", {}, true},
                              {"slow", {}, true},          {"of"}};
  // The overall figures come last, where a long output leaves the eye.
  auto parts = parts_of(comparison);
  std::rotate(parts.begin(), parts.begin() + 1, parts.end());
  for (const auto& [name, part] : parts)
    add_row(columns, {part->at("rows").dump(), error_text(part->at("median_error")), error_text(part->at("p90_error")),
                      error_text(part->at("bias"), true), part->at("slow_rows").dump(), name});
  return columns;
}

// A sentence, and the worst of the slow rows; nothing if none is slow.
std::pair<std::string, std::vector<Column>> slow_rows(const Json& points) {
  std::vector<const Json*> slow;
  for (const Json& point : points)
    if (point["slow"]) slow.push_back(&point);
  if (slow.empty()) return {};
  std::ranges::stable_sort(slow, {}, [](const Json* point) { return (*point)["deviation"].get<double>(); });
  std::vector<Column> columns{{"times", {}, true}, {"size", {}, true}, {"collective"}, {"nodes", {}, true}, {"row"}};
  for (size_t i = 0; i < std::min(slow.size(), most_slow_rows_shown); ++i) {
    const Json& point = *slow[i];
    add_row(columns,
            {fmt::format("{:.1f}", 1 / (1 + point["deviation"].get<double>())),
             point.contains("step") ? "" : readable("bytes", point["size_bytes"]), readable("", point["collective"]),
             point["nodes"].dump(), readable("", point["file"]) + ":" + point["line"].dump()});
  }
  return {fmt::format("{} {} more than {} times as long as the model: the cluster may be sick, or the platform "
                      "may not describe it.{}",
                      slow.size(), slow.size() == 1 ? "row takes" : "rows take", slow_factor,
                      slow.size() > most_slow_rows_shown ? " The worst:" : ""),
          columns};
}

}  // namespace

Json to_json(const Comparison& comparison) {
  Json json = with_errors({{"format", 1}}, comparison.errors);
  json["left_out"] = comparison.left_out;
  for (const char* field : {"by_size", "by_log", "points"}) json[field] = Json::array();
  for (const auto& [from, to, errors] : comparison.by_size)
    json["by_size"].push_back(
        with_errors({{"from_bytes", from.value()}, {"to_bytes", to ? Json(to->value()) : Json()}}, errors));
  for (const auto& [file, errors] : comparison.by_log) json["by_log"].push_back(with_errors({{"file", file}}, errors));
  for (const ComparedRow& row : comparison.rows) json["points"].push_back(compared_json(row));
  return json;
}

std::string series_of(const Json& point) {
  if (point.contains("step")) return readable("", point["file"]) + ": training steps";
  std::string text = fmt::format("{}: {} by {}", readable("", point["file"]), readable("", point["collective"]),
                                 readable("", point["algorithm"]));
  for (const auto& setting : point["forced"].items())
    text += fmt::format(", {} {}", setting.key(), readable("", setting.value()));
  text += fmt::format(", {}, ranks {}, nodes {}", readable("", point["dtype"]), point["ranks"].dump(),
                      point["nodes"].dump());
  const std::string variant = readable("", point.value("variant", Json()));
  return variant.empty() ? text : text + ", " + variant;
}

std::vector<std::pair<std::string, const Json*>> parts_of(const Json& comparison) {
  std::vector<std::pair<std::string, const Json*>> parts{{"all", &comparison}};
  for (const Json& band : comparison["by_size"]) {
    const std::string from = band["from_bytes"] == 0 ? "" : " from " + readable("bytes", band["from_bytes"]);
    const Json& to = band["to_bytes"];
    parts.emplace_back("sizes" + from + (to.is_null() ? "" : " below " + readable("bytes", to.get<int64_t>() + 1)),
                       &band);
  }
  if (comparison["by_log"].size() > 1)
    for (const Json& log : comparison["by_log"]) parts.emplace_back(readable("", log["file"]), &log);
  return parts;
}

std::string comparison_text(const Json& comparison) {
  const Json& points = comparison["points"];
  const std::string coverage = coverage_line(points);
  const auto [remark, slow] = slow_rows(points);
  return series_tables(points) + (coverage.empty() ? "" : coverage + "\n\n") + text_table(error_columns(comparison)) +
         (slow.empty() ? "" : "\n" + wrapped(remark, 0) + text_table(slow));
}

Json comparison_page_data(const Json& comparison) {
  const Json& points = comparison["points"];
  Json rows = Json::array();
  Json numbers = Json::object();
  Json series = Json::array();
  for (const Json& point : points) {
    const bool is_step = point.contains("step");
    const auto [entry, is_new] = numbers.emplace(series_of(point), numbers.size());
    if (is_new)
      series.push_back({{"name", series_of(point)},
                        {"subject", is_step ? "training steps" : readable("", point["collective"])},
                        {"has_steps", is_step}});
    const bool has_bandwidth = !is_step && !point["predicted_s"].is_null();
    const double factor =
        has_bandwidth ? bus_factor(as::collective().parse(Value::scalar(point["collective"])), point["ranks"]) : 0;
    rows.push_back({{"series", entry.value()},
                    {"size", point["size_bytes"]},
                    {"measured", point["measured_s"]},
                    {"predicted", point["predicted_s"]},
                    {"bus_bytes", has_bandwidth ? factor * point["buffer_bytes"].get<double>() : 0},
                    {"slow", point["slow"]},
                    {"cells", compared_cells(point)}});
    if (!point["predicted_low_s"].is_null())
      rows.back()["range"] = {point["predicted_low_s"], point["predicted_high_s"]};
  }
  Json tables = Json::array({page_table("The errors", error_columns(comparison))});
  if (const auto [remark, slow] = slow_rows(points); !slow.empty()) tables.push_back(page_table(remark, slow));
  const std::string verdict =
      fmt::format("Over {} {}, the median error is {}, and nine in ten are within {}. {}", comparison["rows"].dump(),
                  comparison["rows"] == 1 ? "row" : "rows", error_text(comparison["median_error"]),
                  error_text(comparison["p90_error"]), coverage_line(points));
  return {{"platform", points[0]["platform"]},
          {"slow_factor", slow_factor},
          {"verdict", verdict},
          {"series", series},
          {"rows", rows},
          {"tables", tables}};
}

std::string render_comparison(const Comparison& compared, Format format) {
  const Json comparison = to_json(compared);
  if (format == Format::json) return json_file(comparison);
  return format == Format::csv ? render(comparison["points"], format) : comparison_text(comparison);
}

}  // namespace collsim
