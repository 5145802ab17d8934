#include "table.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <sstream>

namespace collsim::validation {
namespace {

constexpr std::string_view heading = "| Machine | Figure | Rows | Before the fit | Result | Target | | |";
constexpr size_t result_column = 4;

// Of every table whose first column is the machine.
std::map<std::string, double> results_on(const std::string& page) {
  std::map<std::string, double> results;
  std::istringstream lines(page);
  bool is_in_table = false;
  for (std::string line; std::getline(lines, line);) {
    const bool is_heading = line.starts_with("| Machine |");
    is_in_table = is_heading || (is_in_table && line.starts_with('|'));
    if (!is_in_table || is_heading || line.starts_with("|-")) continue;
    std::vector<std::string> cells;
    std::istringstream parts(line.substr(1));
    for (std::string cell; std::getline(parts, cell, '|');) cells.push_back(cell.substr(1, cell.size() - 2));
    results[cells.at(0) + ": " + cells.at(1)] = std::stod(cells.at(result_column));
  }
  return results;
}

}  // namespace

std::string markdown_table(const std::vector<Figure>& figures) {
  std::string text = std::string(heading) + "\n|---|---|--:|--:|--:|--:|---|---|\n";
  for (const Figure& figure : figures) {
    const char* verdict = !figure.target ? "" : figure.value <= *figure.target ? "met" : "**missed**";
    text += fmt::format("| {} | {} | {} | {:.1f} % | {:.1f} % | {} | {} | {} |\n", figure.machine, figure.name,
                        figure.rows, figure.before, figure.value,
                        figure.target ? fmt::format("{:g} %", *figure.target) : "", verdict, figure.remark);
  }
  return text;
}

std::vector<std::string> regressions(const std::string& page, const std::vector<Figure>& figures) {
  std::map<std::string, double> published = results_on(page);
  std::vector<std::string> complaints;
  for (const Figure& figure : figures) {
    const std::string label = figure.machine + ": " + figure.name;
    const auto old = published.extract(label);
    if (!old)
      complaints.push_back(label + " is not on the page");
    else if (!(figure.value <= old.mapped() + 1))
      complaints.push_back(fmt::format("{} went from {:.1f} % to {:.1f} %", label, old.mapped(), figure.value));
  }
  for (const auto& gone : published) complaints.push_back(gone.first + " is no longer computed");
  return complaints;
}

}  // namespace collsim::validation
