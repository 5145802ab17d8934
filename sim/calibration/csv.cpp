#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "calibration/log_file.hpp"
#include "libraries/logs/table.hpp"
#include "libraries/nccl/logs/settings.hpp"
#include "platform/hostlist.hpp"
#include "workloads/workload.hpp"

namespace collsim::logs {
namespace {

struct Header {
  Cells titles;
  size_t size = 0;
  size_t time = 0;
  Seconds time_unit;
  std::map<size_t, std::string> keys;
  bool is_aiconfigurator = false;  // NVIDIA's tables of NCCL, which count in elements and milliseconds
  bool is_results = false;         // what `collsim run` wrote

  std::optional<size_t> find(std::string_view name) const {
    const auto found = std::ranges::find_if(titles, [&](const std::string& title) { return same_name(title, name); });
    return found == titles.end() ? std::nullopt : std::optional<size_t>(found - titles.begin());
  }
};

std::optional<Header> header_in(Cells titles) {
  Header header{std::move(titles)};
  header.is_aiconfigurator = header.find("op_name") && header.find("nccl_dtype");
  header.is_results = header.find("selected") && header.find("algorithm");
  std::optional<size_t> size = header.find(header.is_aiconfigurator ? "message_size" : "size_bytes");
  if (!size) size = header.find("size");
  const std::pair<const char*, double> units[]{
      {"time_us", 1}, {header.is_aiconfigurator ? "latency" : "time_ms", 1e3}, {"time_s", 1e6}, {"time_ns", 1e-3}};
  for (const auto& [title, unit] : units)
    if (const std::optional<size_t> time = header.find(title); time && size) {
      header.size = *size;
      header.time = *time;
      header.time_unit = microseconds(unit);
      return header;
    }
  return std::nullopt;
}

void refuse_time_without_unit(std::string_view line, char separator, const Location& where) {
  Header header{cells_of(line, separator)};
  if (!header.find("size") && !header.find("size_bytes")) return;
  for (const char* title : {"time", "latency"})
    if (header.find(title))
      throw InputError(where,
                       fmt::format("the column '{}' has no unit; call it time_us, time_ns, time_ms or time_s", title));
}

// The scenario key that a column gives, if any. In collsim's results a setting is an outcome, unless it was swept.
std::string key_of(const std::string& title, const Keys& keys, bool is_results) {
  std::string path = title;
  if (title.starts_with("swept.")) path = title.substr(title.find('.') + 1);
  if (title.starts_with("settings.") && !is_results) path = "algorithm" + title.substr(title.find('.'));
  if (const Keys::Key* key = keys.find(path)) path = key->path;
  if (path == "size" || path == "count") return "";
  if (path == "algorithm") return "algorithm.name";
  if (path == "platform") return "platform.base";
  const bool is_nested =
      path.starts_with("algorithm.") || path.starts_with("platform.") || path.starts_with("buffers.");
  return is_nested || (keys.find(path) && !path.starts_with("training.")) ? path : "";
}

// The other fields of a result follow from the run, and say nothing of what was asked.
bool is_result_field(const std::string& title) {
  constexpr std::array fields{
      "selected",          "settings",   "swept",      "rule",        "count",         "send_buffer_bytes",
      "recv_buffer_bytes", "verified",   "time_low_s", "time_high_s", "residual",      "delivery_s",
      "algbw_gbps",        "busbw_gbps", "messages",   "bytes_sent",  "bytes_by_tier", "imbalance",
      "busiest_links",     "warning",    "skipped",    "error",       "error_kind",    "phases",
      "per_rank",          "traffic",    "summa",      "steps",       "dcn_stall_s",   "training",
      "workload"};
  return std::ranges::count(fields, title.substr(0, title.find('.'))) > 0;
}

void find_keys(Header& header, const Location& where, Log& log) {
  if (header.is_aiconfigurator) {
    for (const auto& [title, key] : Facts{{"op_name", "collective"}, {"nccl_dtype", "dtype"}, {"num_gpus", "ranks"}})
      if (const std::optional<size_t> column = header.find(title)) header.keys[*column] = key;
    return;
  }
  const Keys& keys = scenario_keys();
  std::vector<std::string> unknown;
  for (size_t column = 0; column < header.titles.size(); ++column) {
    const std::string& title = header.titles[column];
    if (title.empty()) continue;
    if (header.find(title) != column) throw InputError(where, fmt::format("the column '{}' is repeated", title));
    if (column == header.size || column == header.time || title == "hosts") continue;
    if (const std::string key = key_of(title, keys, header.is_results); !key.empty())
      header.keys[column] = key;
    else if (!header.is_results || !is_result_field(title))
      unknown.push_back(title);
  }
  if (!unknown.empty()) log.warnings.push_back("these columns are not used: " + join(unknown, ", "));
}

std::string cell_under(std::string_view title, const Record& record, const Header& header) {
  const std::optional<size_t> column = header.find(title);
  return column ? record.cells[*column] : "";
}

// A spreadsheet saves 1073741824 as 1.07E+09, and the other digits are lost.
bool is_rounded(const std::string& cell) {
  const size_t exponent = cell.find_first_of("eE");
  const std::optional<double> number = number_in(cell);
  if (exponent == std::string::npos || !(number >= 1)) return false;
  const auto digits = std::ranges::count_if(cell.substr(0, exponent), [](char c) { return c >= '0' && c <= '9'; });
  return static_cast<double>(digits) <= std::log10(number.value_or(1));
}

void warn_of_rounded_sizes(const std::vector<Record>& records, const Header& header, Log& log) {
  const auto has_one = [&](const Record& record) { return is_rounded(record.cells[header.size]); };
  if (const auto first = std::ranges::find_if(records, has_one); first != records.end())
    log.warnings.push_back(fmt::format(
        "a spreadsheet seems to have rounded {} of the sizes, such as {} on line {}, and they are taken as written; "
        "save that column as whole numbers",
        std::ranges::count_if(records, has_one), first->cells[header.size], first->line));
}

// A result gives the width of its type only through its count.
void read_result(const Record& record, const Header& header, Row& row) {
  row.selected = cell_under("selected", record, header);
  for (size_t column = 0; column < header.titles.size(); ++column)
    if (const std::string& title = header.titles[column];
        title.starts_with("settings.") && !record.cells[column].empty())
      row.settings[title.substr(title.find('.') + 1)] = record.cells[column];
  const auto count = integer_in(cell_under("count", record, header)),
             ranks = integer_in(cell_under("ranks", record, header));
  if (!row.facts.contains("collective") || !(count > 0 && ranks > 0 && ranks <= max_ranks)) return;
  const Facts types{{"1", "int8"}, {"2", "float16"}, {"8", "float64"}};
  for (const Collective collective : all_values<Collective>())
    if (name_of(collective) == row.facts.at("collective"))
      if (const auto type = types.find(
              std::to_string(row.size.value() / *count / blocks_in_size(collective, static_cast<int>(*ranks))));
          type != types.end())
        row.defaults["dtype"] = type->second;
}

Row csv_row(const Record& record, const Header& header, bool decimal_commas, const std::string& file) {
  const Location where{file, record.line};
  Row row{.line = record.line};
  for (const auto& [column, key] : header.keys)
    if (!record.cells[column].empty()) row.facts[key] = record.cells[column];
  if (is_missing(record.cells[header.time])) {
    row.left_out = "the row has no time";
    return row;
  }
  if (header.is_results && !row.facts.contains("collective") && !row.facts.contains("algorithm.name")) {
    row.left_out = "the row is of a program, whose steps it does not give";
    return row;
  }
  row.time = header.time_unit * time_in(record.cells[header.time], header.titles[header.time], decimal_commas, where);
  Value size = Value::scalar(record.cells[header.size], where);
  size.key = header.titles[header.size];
  if (!size.text.empty() || !(header.is_results || same_name(cell_under("collective", record, header), "barrier")))
    row.size = parse_size(size);
  if (const std::string hosts = cell_under("hosts", record, header); !hosts.empty())
    row.hosts = expand_hostlist(Value::scalar(hosts, where));
  if (header.is_results) read_result(record, header, row);
  if (header.is_aiconfigurator) {
    row.facts["library"] = "nccl";
    row.defaults["benchmark"] = "nccl-tests";
    apply_nccl_version(cell_under("version", record, header), row.setup);
    row.gpus = {cell_under("device", record, header)};
    row.size =
        row.size * Request{.dtype = as::data_type().parse(Value::scalar(row.facts["dtype"], where))}.element().value();
  }
  return row;
}

}  // namespace

void read_csv(std::string_view text, const std::string& file, Log& log) {
  const std::vector<std::string_view> lines = raw_lines(text);
  const auto is_header = [](const Cells& titles) { return header_in(titles).has_value(); };
  for (size_t i = 0; i < lines.size(); ++i)
    for (const char separator : cell_separators) {
      std::optional<Header> header = header_in(titles_in(lines[i], separator));
      if (!header) continue;
      find_keys(*header, {file, static_cast<int>(i) + 1}, log);
      const std::vector<Record> records = records_after(lines, i + 1, separator, header->titles, is_header, file);
      const bool decimal_commas = has_decimal_commas(records, header->time);
      for (const Record& record : records) log.rows.push_back(csv_row(record, *header, decimal_commas, file));
      warn_of_rounded_sizes(records, *header, log);
      return;
    }
  for (size_t i = 0; i < lines.size(); ++i)
    for (const char separator : cell_separators)
      refuse_time_without_unit(lines[i], separator, {file, static_cast<int>(i) + 1});
}

}  // namespace collsim::logs
