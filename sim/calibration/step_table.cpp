#include <fmt/core.h>

#include "calibration/log_file.hpp"
#include "libraries/logs/table.hpp"
#include "workloads/workload.hpp"

namespace collsim::logs {
namespace {

constexpr const char* step_time_title = "step_time_s";

// The scenario key that a column gives, if any.
std::string step_key_of(const std::string& title) {
  const Keys& keys = scenario_keys();
  if (same_name(title, "gpus")) return "ranks";
  if (same_name(title, "platform")) return "platform.base";
  if (title.starts_with("platform.")) return title;
  if (const Keys::Key* key = keys.find(title.starts_with("training.") ? title : "training." + title)) return key->path;
  for (const char* key : {"nodes", "ranks", "ranks_per_node", "library"})
    if (same_name(title, key)) return key;
  return "";
}

}  // namespace

void read_step_table(std::string_view text, const std::string& file, Log& log) {
  const std::optional<Table> table = table_with(step_time_title, text, file);
  if (!table) return;
  std::vector<std::string> keys;
  std::vector<std::string> unused;
  for (const std::string& title : table->titles) {
    const auto is_it = [&](const char* known) { return same_name(title, known); };
    if (keys.emplace_back(step_key_of(title)).empty() &&
        std::ranges::none_of(std::array{"", step_time_title, "gpu", "reliable", "software_release"}, is_it))
      unused.push_back(title);
  }
  if (!unused.empty()) log.warnings.push_back("these columns are not used: " + join(unused, ", "));

  for (const Record& record : table->records) {
    // A run that was measured did fit.
    Row& row = log.rows.emplace_back(Row{.line = record.line, .facts = {{"training.check_memory", "false"}}});
    for (size_t column = 0; column < keys.size(); ++column) {
      const std::string& cell = row.cells[table->titles[column]] = record.cells[column];
      if (!keys[column].empty() && !cell.empty()) row.facts[keys[column]] = cell;
    }
    if (const std::string gpu = table->cell(record, "gpu").text; !gpu.empty()) row.gpus = {gpu};
    if (is_missing(table->cell(record, step_time_title).text))
      row.left_out = "the row has no time";
    else
      row.time = table->seconds(record, step_time_title);
  }
}

}  // namespace collsim::logs
