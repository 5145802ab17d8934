#include "calibration/measurement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "algorithms/registry.hpp"
#include "calibration/gpu_names.hpp"
#include "calibration/log_file.hpp"
#include "calibration/sources.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "libraries/library.hpp"
#include "libraries/logs/suite.hpp"
#include "platform/platform.hpp"
#include "sweep/requests.hpp"
#include "sweep/unmatched_names.hpp"
#include "workloads/file_cache.hpp"
#include "workloads/workload.hpp"

namespace collsim {
namespace {

// Without the keys that a series' title gives anyway, and those that vary along one.
std::set<std::string> conditions_of(const logs::Row& row) {
  constexpr std::array titled{"collective", "algorithm", "dtype", "nodes", "ranks", "count", "iterations", "engine"};
  std::set<std::string> conditions;
  for (const logs::Facts* facts : {&row.facts, &row.setup})
    for (const auto& [path, text] : *facts)
      if (std::ranges::count(titled, path.substr(0, path.find('.'))) == 0) conditions.insert(join({path, text}, " "));
  for (const std::string& what : row.ignored) conditions.insert("with " + what);
  if (!row.operation.empty()) conditions.insert("operation " + row.operation);
  return conditions;
}

void adopt_reported_choice(const logs::Row& row, Measurement& measurement) {
  const Request& point = measurement.point;
  if (!point.named_algorithm() || (row.selected.empty() && row.settings.empty())) return;
  // Another algorithm than the log's, from a manifest or a changed cell, has choices of its own.
  const Value* name = point.given("algorithm").find("name");
  if (!name || name->where.file != measurement.where.file) return;
  const bool follows = point.named_algorithm()->select && !row.selected.empty();
  const Algorithm* selected =
      follows ? find_algorithm(point.named_algorithm()->collective, row.selected) : point.named_algorithm();
  if (!selected || !(row.selected.empty() || same_name(row.selected, selected->name))) return;
  measurement.selected = selected;
  for (const auto& [key, text] : row.settings)
    if (const Parameter* parameter = selected->parameter(key))
      measurement.settings[parameter->name] = parameter->type.parse(Value::scalar(text, measurement.where));
  for (const Value& item : point.given("algorithm").items)
    if (const Parameter* parameter = selected->parameter(item.key);
        parameter && (!measurement.settings.contains(parameter->name) || item.where.file != measurement.where.file))
      measurement.settings[parameter->name] = parameter->type.parse(item);
}

// As "2.22" and "2.22.3" are, or "ours" and "./ours.yaml".
bool is_same_value(const std::string& logged, const Value& given) {
  const std::string text = to_string(given);
  return same_name(logged, text) || text.starts_with(logged + ".") ||
         (same_name(given.key, "base") && std::filesystem::path(logged).stem() == std::filesystem::path(text).stem());
}

class MeasurementReader {
 public:
  void add(const LogSource& source) {
    const logs::Log log = logs::read_log(read_file(source.path, source.named_at), source.path);
    for (const std::string& warning : log.warnings) warn(source.path + ": " + warning);
    mixes_gpus_ = std::ranges::any_of(log.rows, [&](const logs::Row& row) { return row.gpus != log.rows[0].gpus; });
    if (std::ranges::count(log.warnings, logs::wrong_results) > 0) measurements_.wrong_results.insert(source.path);
    std::ranges::copy(source.expected_hosts, std::back_inserter(measurements_.expected_hosts));
    for (const logs::Row& row : log.rows)
      if (const std::string reason = row.left_out.empty() ? add(row, source) : row.left_out; !reason.empty())
        ++measurements_.left_out[reason];
    if (const std::set<std::string> ignored = std::exchange(ignored_, {}); !ignored.empty())
      warn(fmt::format("{}: the model does not follow {}, which may have changed the times", source.path,
                       join({ignored.begin(), ignored.end()}, "; ")));
  }

  Measurements finish() {
    unmatched_.throw_if_unmatched();
    return std::move(measurements_);
  }

 private:
  // Gives the reason if the row is left out.
  std::string add(const logs::Row& row, const LogSource& source) {
    const Location where{source.path, row.line};
    warn_of_overruled(row, source);
    Measurement measurement{where, row.size, row.time, read_request(keys_of_row(row, source), files_)};
    Request& point = measurement.point;
    measurement.cells = row.cells;
    complete_job(point);
    std::string unknown = find_algorithm_of(point, source);
    if (!std::ranges::all_of(source.filters, [&](const Value& only) { return measurement.matches(only); }))
      return "not picked by 'only'";
    if (!unknown.empty()) return unknown;
    if (measurement.is_training_step() && mixes_gpus_ && point.written.find("platform"))
      for (const std::string& gpu : row.gpus)
        if (!gpu_mismatch(gpu, *point.platform).empty())
          return fmt::format("the GPU is {}, unlike the platform's", gpu);
    if (point.job.ranks == 1 && !measurement.is_training_step()) {
      measurements_.single_rank.insert(source.path);
      return "the run had a single rank, and so no communication";
    }
    if (row.needs_one_pair && point.job.ranks > 2) return "several pairs ran at once, which is not modelled";
    if (row.size <= Bytes() && point.size.has_value() != point.count.has_value()) return "the size is 0";
    if (row.time <= Seconds()) return "the time is 0";
    const Value* name = point.given("algorithm").find("name");
    if (!point.written.find("library") && point.takes_algorithm() && !(name && library_implied_by(name->text)))
      warn(fmt::format("some rows do not say whose library ran, and are taken as {}'s; if not, give library=NAME",
                       name_of(default_library)));
    if (row.is_from_table() && !name && point.takes_algorithm())
      warn(source.path + ": rows that name no algorithm are taken as the library's own choice");
    if (!point.written.find("platform")) measurements_.names_platform = false;
    for (const std::string& gpu : row.gpus)
      if (!measurements_.names_platform && measurements_.suggested_platform.empty())
        measurements_.suggested_platform = platform_with_gpu(gpu);
    if (source.rules.empty()) warn_of_unused(row, source, point);
    adopt_reported_choice(row, measurement);
    if (row.is_simulated()) measurements_.simulated.insert(source.path);
    measurement.run = row.run;
    measurement.conditions = conditions_of(row);
    measurement.hosts = source.hosts.empty() ? row.hosts : source.hosts;
    (source.rules.empty() ? measurements_.rows : measurements_.under_rules[source.rules])
        .push_back(std::move(measurement));
    return "";
  }

  void warn_of_unused(const logs::Row& row, const LogSource& source, const Request& point) {
    const int nodes = point.job.nodes.value_or(1), ranks = point.job.ranks.value_or(1);
    ignored_.insert(row.ignored.begin(), row.ignored.end());
    if (row.is_cyclic && nodes > 1 && ranks > nodes && !point.given("platform").find("placement"))
      ignored_.insert("the order of the ranks, which did not fill one node after another");
    if (row.active_ranks > 0 && row.facts.at("ranks") != std::to_string(ranks) && !row.is_cyclic)
      warn(source.path +
           ": where ranks waited, those that took part are taken as the job's first, which fill one "
           "node after another");

    const bool has_platform = point.written.find("platform") != nullptr;
    for (const std::string& gpu : row.gpus)
      if (has_platform && gpus_.emplace(source.path, point.platform.get(), gpu).second)
        if (const std::string mismatch = gpu_mismatch(gpu, *point.platform); !mismatch.empty())
          warn(source.path + ": " + mismatch);
    const auto warn_if_stated = [&](const std::string& path, const std::string& text) {
      const Value* given = source.fallbacks.find(path);
      const Value* used = point.written.find(path);
      if (given && used && to_string(*used) == to_string(*given) && !is_same_value(text, *given))
        warn(fmt::format("{}: the log's {} is {}, but {} is used, as you state", source.path, path, text,
                         to_string(*given)));
    };
    for (const auto& [path, text] : row.facts)
      if (path.starts_with("platform.")) warn_if_stated(path, text);
    for (const auto& [path, text] : row.setup) {
      warn_if_stated("platform." + path, text);
      if (!has_platform && !path.ends_with(".version") && !path.ends_with(".gpus_per_thread"))
        ignored_.insert(fmt::format("{} {} (without platform=NAME)", path, text));
    }
  }

  void warn_of_overruled(const logs::Row& row, const LogSource& source) {
    for (const auto& [path, text] : row.facts) {
      const Value* given = source.fallbacks.find(path);
      if (!given || source.overrides.find(path) || same_name(given->text, text)) continue;
      if (path == "ranks" && given->text == std::to_string(row.active_ranks)) continue;
      if (path == "collective" &&
          as::collective().parse(*given) == as::collective().parse(Value::scalar(text, {source.path, row.line})))
        continue;
      warn(fmt::format("{}: the log's own {} is used, and not '{}'; it says '{}', which only a manifest can overrule",
                       source.path, path, to_string(*given), text));
    }
  }

  void complete_job(Request& point) {
    JobSize& job = point.job;
    if (job.ranks_per_node && job.nodes && !job.ranks)
      job.ranks = static_cast<int>(std::min<Count>(Count{*job.nodes} * *job.ranks_per_node, max_ranks + 1));
    if (job.ranks_per_node && job.ranks && !job.nodes) job.nodes = ceil_div(*job.ranks, *job.ranks_per_node);
    if (job.nodes && job.ranks) return;
    const auto [known, is_new] = jobs_.try_emplace({point.platform.get(), job.nodes, job.ranks});
    try {
      if (is_new) {
        const Platform platform(*point.platform, job, 0);
        known->second = {platform.nodes(), platform.ranks()};
      }
    } catch (const JobDoesNotFit& error) {
      point.written.fail(error.what());
    }
    job = known->second;
  }

  // Gives the reason if the log names an algorithm that there is not.
  std::string find_algorithm_of(Request& point, const LogSource& source) {
    if (!point.takes_algorithm()) return "";
    const Value* written = point.given("algorithm").find("name");
    const std::string name = written ? parse_text(*written) : "default";
    const Collective collective = point.collective.value_or(Collective::allreduce);
    point.algorithm = name;
    point.library = point.effective_library();
    // What a library ran as "Ring" was its own ring, if it has one.
    const Algorithm* own = librarys_own(name, collective, point.effective_library());
    if (const Algorithm* algorithm = own ? own : point.named_algorithm()) point.algorithm = algorithm->name;
    if (!point.named_algorithm() && written && written->where.file != source.path)
      unmatched_.note_mismatch("name " + name, written->where,
                               unknown_algorithm(name, collective, point.effective_library()));
    if (!point.named_algorithm())
      return written ? fmt::format("unknown algorithm '{}' for {}", name, name_of(collective))
                     : fmt::format("{}'s {} is not modelled", name_of(point.effective_library()), name_of(collective));
    unmatched_.mark_matched("name " + name);
    for (const Value& item : point.given("algorithm").items) {
      if (same_name(item.key, "name")) continue;
      if (const Parameter* parameter = point.named_algorithm()->parameter(item.key)) {
        point.settings[parameter->name] = parameter->type.parse(item);
        unmatched_.mark_matched(item.key);
      } else {
        unmatched_.note_mismatch(item.key, item.key_where, unknown_parameter(item.key, *point.named_algorithm()));
      }
    }
    return "";
  }

  void warn(const std::string& warning) {
    if (warned_.insert(warning).second) measurements_.warnings.push_back(warning);
  }

  Measurements measurements_;
  std::set<std::string> warned_;
  std::set<std::string> ignored_;  // by the rows of the present log
  std::set<std::tuple<std::string, const PlatformSpec*, std::string>> gpus_;
  std::map<std::tuple<const PlatformSpec*, std::optional<int>, std::optional<int>>, JobSize> jobs_;
  bool mixes_gpus_ = false;  // the present log does
  FileCache files_;
  UnmatchedNames unmatched_;
};

}  // namespace

bool Measurement::is_unreliable() const {
  const auto cell = cells.find("reliable");
  return cell != cells.end() && std::ranges::count(std::array{"0", "false", "no"}, lower_case(cell->second)) > 0;
}

Request Measurement::as_run() const {
  Request pinned = point;
  if (selected) std::tie(pinned.algorithm, pinned.settings) = std::tie(selected->name, settings);
  return pinned;
}

std::vector<std::string> with_left_out(std::vector<std::string> warnings, const std::map<std::string, int>& left_out) {
  for (const auto& [reason, count] : left_out)
    warnings.push_back(fmt::format("{} left out: {}", counted(count, "row"), reason));
  return warnings;
}

Measurements read_measurements(const std::vector<std::string>& arguments) {
  Measurements measurements = read_measurements_or_none(arguments);
  if (measurements.rows.empty() && !measurements.under_rules.empty())
    throw InputError("every row ran under rules; add those of the same job without them");
  if (measurements.rows.empty()) throw InputError("no row can be used: " + join(measurements.all_warnings(), "; "));
  return measurements;
}

Measurements read_measurements_or_none(const std::vector<std::string>& arguments) {
  MeasurementReader reader;
  for (const LogSource& source : read_sources(arguments)) reader.add(source);
  return reader.finish();
}

}  // namespace collsim
