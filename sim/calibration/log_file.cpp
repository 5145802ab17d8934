#include "calibration/log_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/text.hpp"
#include "libraries/logs/suite.hpp"

namespace collsim::logs {
namespace {

std::string why_no_rows(std::string_view text) {
  if (text.find('\0') != text.npos) return "this is not UTF-8 text; unpack it, or save it as that";
  std::vector<std::string> names;
  for (const Suite* suite : std::span(suites()).first(suites().size() - 1)) names.emplace_back(suite->name);
  return fmt::format(
      "found no rows of {} or {}, nor any under a CSV header with size_bytes and time_us, or with step_time_s",
      join(names, ", "), suites().back()->name);
}

}  // namespace

Log read_log(std::string_view text, const std::string& file) {
  text = without_bom(text);
  Log log;
  const std::vector<Line> lines = clean_lines(text);
  for (const Suite* suite : suites()) suite->read_tables(lines, log);
  if (const Suite* suite = log.rows.empty() ? suite_of_json(text) : nullptr) {
    suite->read_json(text, file, log);
    return log;
  }
  if (log.rows.empty() && text.starts_with('{') && text.find("\"results\"") != text.npos)
    throw InputError({file}, "collsim's own results are read as CSV, and not as JSON; write them with --format csv");
  if (log.rows.empty()) read_csv(text, file, log);
  if (log.rows.empty()) read_step_table(text, file, log);
  if (log.rows.empty()) throw InputError({file}, why_no_rows(text));
  for (const Dialect* dialect : dialects())
    if (const std::string warning = dialect->review ? dialect->review(lines, log) : ""; !warning.empty())
      log.warnings.push_back(warning);
  std::ranges::stable_sort(log.rows, {}, &Row::line);
  return log;
}

}  // namespace collsim::logs
