// Recomputes the generated part of docs/validation.md, or holds that page against today's figures.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <set>

#include "core/files.hpp"
#include "core/resources.hpp"
#include "figures.hpp"
#include "plot.hpp"
#include "ranges.hpp"
#include "steps.hpp"

namespace collsim::validation {
namespace {

namespace fs = std::filesystem;

const fs::path source = COLLSIM_SOURCE_DIR;

void replace_part(const std::string& path, const std::string& part, const std::string& text) {
  std::string page = read_file(source / path);
  const std::string opening = fmt::format("<!-- generated: {} -->\n", part);
  const size_t begin = page.find(opening);
  const size_t end = page.find("<!-- end -->", begin);
  if (end == page.npos) throw InputError(path + " has lost its mark " + opening);
  write_file(source / path, page.replace(begin + opening.size(), end - begin - opening.size(), text));
}

std::string section_of(const Site& site, const Outcome& outcome) {
  const Case& which = site.which;
  std::string text = fmt::format("## {}\n\nBase {}, fitted on {}. Logs: {}.\n", which.title, site.base(),
                                 which.fitted_on, which.source);
  for (const auto& [reason, rows] : outcome.left_out) text += fmt::format("Rows left out: {} ({}).\n", rows, reason);
  return text + fmt::format("\n![Predicted and measured times on {}]({}.svg)\n\n", which.title, which.name);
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

// A check leaves out the bases' predictions, which the ranges are learnt from. So it tests the ranges as they ship.
int check(const std::vector<Site>& sites, const std::vector<Figure>& figures) {
  std::vector<std::string> complaints = regressions(read_file(source / "docs/validation.md"), figures);
  Coverage coverage;
  for (const Site& site : sites) coverage.add(site.samples, learnt_errors());
  if (!coverage.is_as_promised())
    complaints.push_back(fmt::format("the ranges hold {:.0f} % of the measurements", coverage.percent()));
  for (const std::string& complaint : complaints) fmt::print(stderr, "error: {}\n", complaint);
  fmt::print("{} of {} figures are worse than docs/validation.md says\n", complaints.size(), figures.size() + 1);
  return complaints.empty() ? 0 : 1;
}

int publish(const std::vector<Site>& sites, const std::vector<Figure>& figures, const std::string& sections) {
  replace_part("docs/validation.md", "summary", summary_table(sites));
  replace_part("docs/validation.md", "sites", site_table(sites));
  replace_part("docs/validation.md", "table", markdown_table(figures));
  replace_part("docs/validation/README.md", "cases", sections);
  const std::string errors = error_table(learn_errors(sites));
  replace_part("docs/ranges.md", "errors", errors);
  fmt::print("{}", summary_table(sites));
  if (errors == error_table(learnt_errors())) return 0;
  fmt::print(stderr, "error: put these into sim/run/model_error.cpp:\n{}", errors);
  return 1;
}

int validate(const std::vector<std::string>& names, bool checks, int jobs) {
  const Setting setting{(source / "../shared/measurements").lexically_normal(), COLLSIM_WORKSHOP, jobs, !checks};
  if (!fs::exists(setting.logs)) throw InputError("validation needs the logs in " + setting.logs);
  const bool publishes = names.empty() && !checks;
  const fs::path plots = publishes ? source / "docs/validation" : fs::path(setting.workshop);
  for (const fs::path& folder : {plots, fs::path(setting.workshop)}) fs::create_directories(folder);

  std::vector<Site> sites;
  std::vector<Figure> figures;
  std::string sections;
  for (const Case& which : read_cases(names)) {
    const Outcome outcome = run_case(which, setting);
    const Site& site = sites.emplace_back(Site{which, outcome.held_out});
    std::ranges::copy(figures_of(which, outcome), std::back_inserter(figures));
    sections += section_of(site, outcome);
    write_file(plots / (which.name + ".svg"), plot(outcome.held_out));
  }
  const std::vector<Figure> steps = step_figures(source, names, setting.workshop, jobs);
  if (publishes) {
    replace_part("docs/validation.md", "steps", markdown_table(steps));
    return publish(sites, figures, sections);
  }
  for (const std::vector<Figure>& more : {steps, site_figures(sites)})
    std::ranges::copy(more, std::back_inserter(figures));
  if (checks) return check(sites, figures);
  fmt::print("{}", markdown_table(figures));
  return 0;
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
