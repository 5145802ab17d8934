#include "report/step_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/fields.hpp"

namespace collsim {
namespace {

// A loop's steps follow it, indented.
Column step_names(const std::vector<StepFigures>& steps) {
  Column names{"step"};
  std::map<std::string, size_t> indent_within;
  for (const StepFigures& step : steps) {
    const size_t indent = step.loop.empty() ? 0 : indent_within[step.loop];
    if (step.repeat) indent_within[step.name] = indent + 2;
    names.cells.push_back(std::string(indent, ' ') + step.name);
  }
  return names;
}

std::string what_runs(const StepFigures& step) {
  if (step.repeat) return fmt::format("repeat {}", *step.repeat);
  return step.collective ? name_of(*step.collective) : "compute";
}

std::string groups_text(const StepFigures& step) { return fmt::format("{} of {}", step.groups, step.group_size); }

// Adds the DCN's columns, and drops the spare ones in turn until the table fits.
std::string with_dcn(std::vector<Column> columns, const std::vector<StepFigures>& steps,
                     std::initializer_list<const char*> spare) {
  if (std::ranges::any_of(steps, [](const StepFigures& step) { return step.dcn.has_value(); })) {
    const auto add = [&](const char* title, auto field) {
      columns.push_back(column_of_part(steps, title, &StepFigures::dcn, field, "DCN"));
    };
    add("sent", &DcnFigures::transmitted);
    add("slack", &DcnFigures::slack);
    add("stall", &DcnFigures::stall);
    add("observed", &DcnFigures::observed);
    add("Gb/s a rank",
        [](const DcnFigures& dcn) { return dcn.required ? std::optional(*dcn.required * 8) : std::nullopt; });
  }
  for (const char* title : spare)
    if (table_width(columns) > page_width) std::erase_if(columns, [&](const Column& c) { return c.title == title; });
  return text_table(columns);
}

std::string groups_table(const std::vector<StepFigures>& steps) {
  std::vector<StepFigures> sums;
  for (const StepFigures& step : steps) {
    if (!step.collective) continue;
    auto sum = std::ranges::find(sums, step.group, &StepFigures::group);
    if (sum == sums.end()) sum = sums.insert(sum, {.group = step.group});
    sum->times += step.times;
    sum->bytes_sent += step.bytes_sent;
    sum->transfer += step.transfer;
    sum->waiting += step.waiting;
  }
  if (sums.empty()) return "";
  return "\n" +
         text_table(without_zeros(
             {column_of(sums, "group", &StepFigures::group), column_of(sums, "calls", &StepFigures::times),
              column_of(sums, "sent", &StepFigures::bytes_sent), column_of(sums, "transfer", &StepFigures::transfer),
              column_of(sums, "waiting", &StepFigures::waiting)}));
}

}  // namespace

std::string program_tables(const std::vector<StepFigures>& steps) {
  return with_dcn({step_names(steps), column_of(steps, "runs", what_runs),
                   column_of(steps, "algorithm", &StepFigures::selected), column_of(steps, "groups", groups_text),
                   column_of(steps, "size", &StepFigures::size), column_of(steps, "start", &StepFigures::start),
                   column_of(steps, "time", &StepFigures::time)},
                  steps, {"algorithm", "groups", "size", "start", "runs"}) +
         groups_table(steps);
}

std::string calls_table(const std::vector<StepFigures>& calls) {
  return with_dcn({column_of(calls, "group", &StepFigures::group), column_of(calls, "call", &StepFigures::name),
                   column_of(calls, "runs", what_runs), column_of(calls, "algorithm", &StepFigures::selected),
                   column_of(calls, "groups", groups_text), column_of(calls, "size", &StepFigures::size),
                   column_of(calls, "times", &StepFigures::times), column_of(calls, "alone", &StepFigures::time)},
                  calls, {"algorithm", "groups", "observed", "sent", "group", "runs"});
}

}  // namespace collsim
