// Recomputes the generated part of docs/validation.md, or holds that page against today's figures.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <set>

#include "core/files.hpp"
#include "core/resources.hpp"
#include "figures.hpp"
#include "plot.hpp"
#include "steps.hpp"

namespace collsim::validation {
namespace {

namespace fs = std::filesystem;

const fs::path source = COLLSIM_SOURCE_DIR;

std::string with_part(std::string page, const std::string& part, const std::string& text) {
  const std::string opening = fmt::format("<!-- generated: {} -->\n", part);
  const size_t begin = page.find(opening);
  const size_t end = page.find("<!-- end -->", begin);
  if (end == page.npos) throw InputError("docs/validation.md has lost its mark " + opening);
  return page.replace(begin + opening.size(), end - begin - opening.size(), text);
}

std::string section_of(const Case& which, const Outcome& outcome) {
  const Value* base = which.platform.find("base");
  std::string text = fmt::format("### {}\n\nBase `{}`, fitted on {}. Logs: {}.\n", which.title,
                                 (base ? *base : which.platform).text, which.fitted_on, which.source);
  for (const auto& [reason, rows] : outcome.left_out) text += fmt::format("Rows left out: {} ({}).\n", rows, reason);
  return text + fmt::format("\n![Predicted and measured times on {}](validation/{}.svg)\n\n", which.title, which.name);
}

std::vector<Case> read_cases(const std::vector<std::string>& names) {
  std::set<fs::path> paths;
  for (const std::string& name : names)
    if (!name.starts_with("steps")) paths.insert(source / "validation" / (name + ".yaml"));
  for (const fs::directory_entry& file : fs::directory_iterator(source / "validation"))
    if (names.empty() && file.path().extension() == ".yaml") paths.insert(file.path());
  std::vector<Case> cases;
  cases.reserve(paths.size());
  for (const fs::path& path : paths) cases.push_back(read_case(path));
  return cases;
}

int validate(const std::vector<std::string>& names, bool checks, int jobs) {
  const Setting setting{(source / "../shared/measurements").lexically_normal(), COLLSIM_WORKSHOP, jobs, !checks};
  if (!fs::exists(setting.logs)) throw InputError("validation needs the logs in " + setting.logs);
  const bool publishes = names.empty() && !checks;
  const fs::path plots = publishes ? source / "docs/validation" : fs::path(setting.workshop);
  for (const fs::path& folder : {plots, fs::path(setting.workshop)}) fs::create_directories(folder);

  std::vector<Figure> figures;
  std::string sections;
  for (const Case& which : read_cases(names)) {
    const Outcome outcome = run_case(which, setting);
    std::ranges::copy(figures_of(which, outcome), std::back_inserter(figures));
    sections += section_of(which, outcome);
    write_file(plots / (which.name + ".svg"), plot(outcome.held_out));
  }
  const std::vector<Figure> steps = step_figures(source, names, setting.workshop, jobs);
  if (!checks) fmt::print("{}\n{}", markdown_table(figures), markdown_table(steps));

  const fs::path page = source / "docs/validation.md";
  if (publishes)
    write_file(page, with_part(with_part(read_file(page), "table", markdown_table(figures)), "cases", sections));
  if (publishes) write_file(page, with_part(read_file(page), "steps", markdown_table(steps)));
  if (!checks) return 0;
  const std::string text = read_file(page);
  std::vector<std::string> complaints = regressions(text, figures);
  std::ranges::copy(regressions(text.substr(text.find("<!-- generated: steps")), steps),
                    std::back_inserter(complaints));
  for (const std::string& complaint : complaints) fmt::print(stderr, "error: {}\n", complaint);
  fmt::print("{} of {} figures are worse than docs/validation.md says\n", complaints.size(),
             figures.size() + steps.size());
  return complaints.empty() ? 0 : 1;
}

}  // namespace
}  // namespace collsim::validation

int main(int argc, char** argv) try {
  std::vector<std::string> names;
  bool checks = false;
  int jobs = collsim::available_cores();
  CLI::App app("Recomputes docs/validation.md.", "./dev validate");
  CLI::Option* cases = app.add_option("cases", names, "Only print the figures of these files of validation/");
  app.add_flag("--check", checks, "Write nothing, and fail if a figure is over a point worse")->excludes(cases);
  app.add_option("-j,--jobs", jobs, "Replays to run at once")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  return collsim::validation::validate(names, checks, jobs);
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 2;
}
