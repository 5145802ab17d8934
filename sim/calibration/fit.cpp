#include "calibration/fit.hpp"

#include <fmt/core.h>

#include <set>

#include "calibration/comparison.hpp"
#include "calibration/gpu_names.hpp"
#include "calibration/known_machines.hpp"
#include "calibration/probes.hpp"
#include "calibration/residuals.hpp"
#include "calibration/review.hpp"
#include "calibration/search.hpp"
#include "calibration/site_choices.hpp"
#include "libraries/library.hpp"

namespace collsim {
namespace {

void keep_shared_keys(Value& mine, const Value& other) {
  for (Value& item : mine.items)
    if (const Value* theirs = other.find(item.key); theirs && item.is_map() && theirs->is_map())
      keep_shared_keys(item, *theirs);
  std::erase_if(mine.items, [&](const Value& item) {
    const Value* theirs = other.find(item.key);
    return !theirs || (item.is_map() ? item.items.empty() : to_string(item) != to_string(*theirs));
  });
}

Value shared_platform(const std::vector<Measurement>& rows) {
  Value shared = rows.at(0).point.given("platform");
  const std::string& name = rows[0].point.platform->name;
  for (const Measurement& row : rows) {
    if (row.point.platform->name != name)
      throw InputError(row.where, fmt::format("this row is on '{}', but an earlier one is on '{}'; a fit has one base",
                                              row.point.platform->name, name));
    keep_shared_keys(shared, row.point.given("platform"));
  }
  return shared;
}

// A platform that states no efficiency, as `ideal`, means its bandwidth as the usable one, which may well be higher.
bool frees_bandwidth(const Trials::Row& row) {
  const Request& point = row.measured->point;
  return !module_of(point.effective_library()).chooses_by_bandwidth() && point.platform->node.gpu == Gpu::none &&
         !point.platform->written->find("efficiency") && !point.given("platform").find("bandwidth");
}

// A key that the overrides state is the user's, and stays as it is.
std::vector<FreeParameter> variables_for(const std::vector<Trials::Row>& rows) {
  std::vector<FreeParameter> variables;
  std::set<std::string> keys;
  const bool fits_bandwidth = std::ranges::all_of(rows, frees_bandwidth);
  for (const Trials::Row& row : rows) {
    const Request& point = row.measured->point;
    std::vector<FitParameter> parameters = row.measured->is_training_step()
                                               ? training_parameters()
                                               : fit_parameters(*point.platform, point.effective_library());
    if (fits_bandwidth)
      std::ranges::replace(parameters, "efficiency", FitParameter{"bandwidth", {Effect::rate, "1MB/s", "10TB/s"}},
                           &FitParameter::key);
    for (const FitParameter& parameter : parameters)
      if (!point.given("platform").find(parameter.key) && keys.insert(parameter.key).second)
        if (std::optional<FreeParameter> variable = make_free_parameter(parameter, *point.platform))
          variables.push_back(std::move(*variable));
  }
  return variables;
}

CalibrationRecord record_of(const std::vector<Trials::Row>& rows) {
  std::set<std::string> logs;
  std::set<Library> libraries;
  std::set<int> nodes;
  std::set<Bytes> sizes;
  for (const Trials::Row& row : rows) {
    logs.insert(recorded_name(row.measured->where.file));
    if (!row.measured->is_training_step()) libraries.insert(row.measured->point.effective_library());
    nodes.insert(row.kind.nodes);
    sizes.insert(row.measured->size);
  }
  return {CalibrationScope::site,
          {logs.begin(), logs.end()},
          {libraries.begin(), libraries.end()},
          *nodes.begin(),
          *nodes.rbegin(),
          *sizes.begin(),
          *sizes.rbegin()};
}

// `compare` takes a job's shape from its log, and so would not show this.
void warn_of_other_nodes(const std::vector<Measurement>& rows, Fit& fit) {
  Count logged = 0;
  for (const Measurement& row : rows) {
    const JobSize& job = row.point.job;
    logged = std::max(logged, ceil_div(job.ranks.value_or(1), job.nodes.value_or(1)));
  }
  const PlatformSpec& base = *rows[0].point.platform;
  if (const int usual = base.node.default_ranks.value_or(base.node.devices); logged < usual)
    fit.warnings.push_back(
        fmt::format("the logs have at most {0} ranks a node, but jobs on {1} get {2}; if your nodes have {0} devices, "
                    "take another base, or state platform.node.devices and platform.node.nics",
                    logged, base.name, usual));
}

// The search for one set of rows, which must outlive it.
struct Attempt {
  Attempt(const std::vector<Measurement>& rows, int jobs) : trials(rows, left_out, jobs), search(trials, variables()) {}

  std::vector<FreeParameter> variables() const {
    if (trials.rows().empty())
      throw InputError("no row is left to fit" + (left_out.empty() ? "" : ": " + left_out.begin()->first));
    std::vector<FreeParameter> found = variables_for(trials.rows());
    learn_spreads(found, record_of(trials.rows()).logs);
    return found;
  }

  std::map<std::string, int> left_out;
  const Trials trials;
  ParameterSearch search;
};

void add_values(const ParameterSearch& search, Fit& fit) {
  for (size_t i = 0; i < search.variables().size(); ++i) {
    const FreeParameter& variable = search.variables()[i];
    if (!search.is_determined(i)) fit.record.undetermined.push_back(variable.key);
    if (search.is_bound_active(i)) fit.at_bounds.push_back(variable.key);
    if (search.has_moved(i))
      fit.values.push_back({variable.key, variable.text_at(search.state().positions[i]), variable.written});
  }
}

// A stock platform stands for any machine of its kind, so it keeps nothing that is particular to the site of its logs.
bool is_for_stock(const Fit& fit, const Measurement& row) {
  return fit.platform.find("calibration.scope") && row.point.platform->calibration->scope == CalibrationScope::stock;
}

void conclude(Attempt& attempt, int jobs, Fit& fit) {
  const Trials& trials = attempt.trials;
  ParameterSearch& search = attempt.search;
  search.reset_idle_variables();
  const Probes probes(trials, jobs);
  fit.held_back = probes.hold_back(search, search.ratios_with({}));
  fit.ratios_after = search.ratios_with(search.values());
  fit.left_out = attempt.left_out;
  fit.record = record_of(trials.rows());
  add_values(search, fit);
  if (is_for_stock(fit, *trials.rows()[0].measured)) {
    fit.record.scope = CalibrationScope::stock;
    return;
  }
  fit.record.residuals = residual_curves(trials.kinds(), fit.ratios_after, search.steady_rows());
  if (const std::vector<double> ratios = cross_validate(trials, search); !ratios.empty())
    fit.record.error = std::min(1000.0, error_within(ratios, 0.5));
  Probes::Outlook outlook = probes.outlook(search, fit.record.residuals);
  fit.record.spreads = std::move(outlook.spreads);
  fit.suggestions = std::move(outlook.suggestions);
  review_fit(trials, fit);
}

}  // namespace

Fit calibrate(const Measurements& measurements, const FitOptions& options) {
  if (measurements.rows.empty()) throw InputError("there is no row to fit");
  if (!measurements.names_platform)
    throw InputError("calibrate needs platform=BASE, such as " + example_platform(measurements.suggested_platform));
  Fit fit{.platform = shared_platform(measurements.rows), .warnings = measurements.all_warnings()};
  warn_of_other_nodes(measurements.rows, fit);
  if (options.on_start) options.on_start(fit.warnings);
  int round = 0;
  const auto converge = [&](ParameterSearch& search) {
    for (bool goes_on = true; goes_on;) {
      goes_on = search.run_round();
      if (options.progress) options.progress(++round);
    }
  };

  auto attempt = std::make_unique<Attempt>(measurements.rows, options.jobs);
  fit.ratios_before = attempt->search.ratios_with({});
  converge(attempt->search);
  if (!is_for_stock(fit, measurements.rows[0]))
    fit.choices = infer_site_choices(attempt->trials, attempt->search, options.jobs);
  // The first fit bent its values to the wrong algorithms, so the second starts afresh.
  std::vector<Measurement> rows;
  if (!fit.choices.items.empty()) {
    for (const Measurement& row : measurements.rows) rows.push_back(with_site_choices(row, fit.choices));
    fit.choices = *rows[0].point.platform->written->find("software.choices");
    attempt = std::make_unique<Attempt>(rows, options.jobs);
    converge(attempt->search);
  }
  conclude(*attempt, options.jobs, fit);
  return fit;
}

std::string recorded_name(const std::filesystem::path& log) {
  return (log.parent_path().filename() / log.filename()).lexically_normal().string();
}

}  // namespace collsim
