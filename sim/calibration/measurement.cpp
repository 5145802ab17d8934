#include "calibration/measurement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "algorithms/registry.hpp"
#include "calibration/logs/log.hpp"
#include "calibration/picks.hpp"
#include "calibration/sources.hpp"
#include "core/files.hpp"
#include "core/yaml.hpp"
#include "scenario/algorithm_names.hpp"
#include "scenario/file_workload.hpp"
#include "scenario/platforms.hpp"

namespace collsim {
namespace {

constexpr std::array job_keys{"nodes", "ranks", "ranks_per_node"};

Value keys_of(const logs::Facts& facts, const Location& where) {
  Value keys = Value::map(where);
  for (const auto& [path, text] : facts) {
    const bool is_yaml = text.starts_with('{') || text.starts_with('[');
    Value value = is_yaml ? parse_yaml(text, where) : Value::scalar(text, where);
    keys.set(is_yaml && path == "algorithm.name" ? "algorithm" : path, std::move(value));
  }
  return keys;
}

int job_keys_in(const Value& keys) {
  return static_cast<int>(std::ranges::count_if(job_keys, [&](const char* key) { return keys.find(key); }));
}

// Any two of the job's keys fix the third, so a lower layer adds only what is still open.
void lay_under(Value& keys, Value lower) {
  int known = job_keys_in(keys);
  for (const char* key : job_keys)
    if (lower.find(key) && !keys.find(key) && known++ >= 2) lower.erase(key);
  lower.where = keys.where;
  lower.merge(keys);
  keys = std::move(lower);
}

class EvidenceReader {
 public:
  void add(const LogSource& source) {
    const logs::Log log = logs::read_log(read_file(source.path, source.named_at), source.path);
    for (const std::string& warning : log.warnings) warn(source.path + ": " + warning);
    for (const logs::Row& row : log.rows)
      if (const std::string reason = row.left_out.empty() ? add(row, source) : row.left_out; !reason.empty())
        ++evidence_.left_out[reason];
  }

  Evidence finish() {
    for (const auto& [name, error] : doubts_)
      if (!settled_.contains(name)) throw InputError(error);
    if (evidence_.rows.empty()) throw InputError("no row can be used: " + join(evidence_.remarks(), "; "));
    return std::move(evidence_);
  }

 private:
  // Gives the reason if the row is left out.
  std::string add(const logs::Row& row, const LogSource& source) {
    const Location where{source.path, row.line};
    Measurement measurement{where, row.size, row.time, {read_scenario(keys_for(row, source))}};
    Point& point = measurement.point;
    Scenario& scenario = point.scenario;
    point.platform = platform_of(scenario.platform);
    complete_job(point);
    std::string unknown = find_algorithm_of(point, source);
    if (!std::ranges::all_of(source.picks, [&](const Value& only) { return is_picked(measurement, only); }))
      return "not picked by 'only'";
    if (!unknown.empty()) return unknown;
    if (scenario.job.ranks == 1) return "the run had a single rank, and so no communication";
    if (row.needs_one_pair && scenario.job.ranks > 2) return "several pairs ran at once, which is not modelled";
    if (row.size <= Bytes() && scenario.collective != Collective::barrier) return "the size is 0";
    if (row.time <= Seconds()) return "the time is 0";
    const Value* name = scenario.algorithm.find("name");
    if (!scenario.library && !scenario.schedule && !(name && library_implied_by(name->text)))
      warn("some rows do not say whose library ran, and are taken as MPICH's; if not, give library=NAME");
    if (row.is_from_table() && !name && !scenario.schedule)
      warn(source.path + ": rows that name no algorithm are taken as the library's own choice");
    if (!scenario.written.find("platform")) evidence_.names_platform = false;
    evidence_.rows.push_back(std::move(measurement));
    return "";
  }

  Value keys_for(const logs::Row& row, const LogSource& source) {
    const Location where{source.path, row.line};
    Value keys = source.overrides;
    keys.where = where;
    lay_under(keys, keys_of(row.facts, where));
    lay_under(keys, source.fallbacks);
    const bool names_platform = keys.find("platform") != nullptr;
    lay_under(keys, keys_of(row.defaults, where));
    if (!names_platform) keys.erase("platform");  // what a log says of its machine is not one
    warn_of_overruled(row, source);
    if (!keys.find("collective"))
      keys.fail(fmt::format("the log does not say which collective ran{}; give collective=NAME",
                            row.doubt.empty() ? "" : " (" + row.doubt + ")"));
    // Whoever writes one of the job's keys means it as in a scenario, but a benchmark's ranks may have run anywhere.
    const bool is_meant = job_keys_in(source.overrides) + job_keys_in(source.fallbacks) > 0 || row.is_from_table();
    if (!keys.find("nodes") && !keys.find("ranks"))
      keys.fail("the log does not say how large the job was; give nodes=N and ranks=N");
    if (job_keys_in(keys) < 2 && !is_meant)
      keys.fail(keys.find("ranks") ? "the log does not say on how many nodes it ran; give nodes=N"
                                   : "the log does not say how many ranks ran; give ranks=N");
    if (keys.find("platform") && !keys.find("platform.base") && keys.find("platform")->where.on_command_line)
      keys.set("platform.base", Value::scalar("ideal", where));
    for (const auto& [path, text] : row.setup)
      if (keys.find("platform") && !keys.find("platform." + path))
        keys.set("platform." + path, Value::scalar(text, where));
    add_size(keys, row);
    return keys;
  }

  static void add_size(Value& keys, const logs::Row& row) {
    const Collective collective = as::collective().parse(*keys.find("collective"));
    if (keys.find("count") || collective == Collective::barrier) return;
    const bool is_block =
        row.size_is_block && blocks_in_size(collective, 2) > 1 && collective != Collective::reduce_scatter;
    Scenario typed;
    if (const Value* dtype = keys.find("dtype")) typed.dtype = as::data_type().parse(*dtype);
    // A size below one element can only have been one of bytes.
    if (!keys.find("dtype") && row.size / typed.element() == 0) {
      typed.dtype = DataType::int8;
      keys.set("dtype", Value::scalar("int8", keys.where));
    }
    const int64_t amount = is_block ? row.size / typed.element() : row.size.value();
    keys.set(is_block ? "count" : "size", Value::scalar(std::to_string(amount), keys.where));
  }

  void warn_of_overruled(const logs::Row& row, const LogSource& source) {
    for (const auto& [path, text] : row.facts) {
      const Value* given = source.fallbacks.find(path);
      if (!given || source.overrides.find(path) || same_name(given->text, text)) continue;
      if (path == "collective" &&
          as::collective().parse(*given) == as::collective().parse(Value::scalar(text, {source.path, row.line})))
        continue;
      warn(fmt::format("{}: the log's own {} is used, and not '{}'", source.path, path, to_string(*given)));
    }
  }

  std::shared_ptr<const PlatformSpec> platform_of(const Value& value) {
    const Value* base = value.find("base");
    auto& platform = platforms_[to_string(value) + (base ? path_named_by(*base) : "")];
    if (!platform) platform = std::make_shared<PlatformSpec>(load_platform(value));
    return platform;
  }

  void complete_job(Point& point) {
    JobSize& job = point.scenario.job;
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
      point.scenario.written.fail(error.what());
    }
    job = known->second;
  }

  // Gives the reason if the log names an algorithm that there is not.
  std::string find_algorithm_of(Point& point, const LogSource& source) {
    const Scenario& scenario = point.scenario;
    if (scenario.schedule) {
      adopt_file(point, std::make_shared<ScheduleFile>(
                            read_schedule_file(path_named_by(*scenario.schedule), scenario.schedule->where)));
      return "";
    }
    const Value* written = scenario.algorithm.find("name");
    const std::string name = written ? parse_text(*written) : "default";
    const Collective collective = scenario.collective.value_or(Collective::allreduce);
    point.library = scenario.library.value_or(library_implied_by(name).value_or(Library::mpich));
    // What NCCL ran as "Ring" was its own.
    const Algorithm* own = find_algorithm(collective, name_of(point.library) + "-" + name);
    point.algorithm = own ? own : algorithm_named(name, collective, point.library);
    point.algorithm_name = point.algorithm ? point.algorithm->name : name;
    if (!point.algorithm && written && written->where.file != source.path)
      doubts_.try_emplace("name " + name, written->where, unknown_algorithm(name, collective, point.library));
    if (!point.algorithm)
      return written ? fmt::format("unknown algorithm '{}' for {}", name, name_of(collective))
                     : fmt::format("{}'s {} is not modelled", name_of(point.library), name_of(collective));
    settled_.insert("name " + name);
    for (const Value& item : scenario.algorithm.items) {
      if (same_name(item.key, "name")) continue;
      if (const Parameter* parameter = point.algorithm->parameter(item.key)) {
        point.settings[parameter->name] = parameter->type.parse(item);
        settled_.insert(item.key);
      } else {
        doubts_.try_emplace(item.key, item.key_where, unknown_parameter(item.key, *point.algorithm));
      }
    }
    return "";
  }

  void warn(const std::string& warning) {
    if (warned_.insert(warning).second) evidence_.warnings.push_back(warning);
  }

  Evidence evidence_;
  std::set<std::string> warned_;
  std::map<std::string, std::shared_ptr<const PlatformSpec>> platforms_;
  std::map<std::tuple<const PlatformSpec*, std::optional<int>, std::optional<int>>, JobSize> jobs_;
  // What the user gives need not suit every row, but it must suit one, or it is a slip.
  std::set<std::string> settled_;
  std::map<std::string, InputError> doubts_;
};

}  // namespace

std::vector<std::string> Evidence::remarks() const {
  std::vector<std::string> all = warnings;
  for (const auto& [reason, count] : left_out)
    all.push_back(fmt::format("{} row{} left out: {}", count, count == 1 ? "" : "s", reason));
  return all;
}

Evidence read_evidence(const std::vector<std::string>& arguments) {
  EvidenceReader reader;
  for (const LogSource& source : read_sources(arguments)) reader.add(source);
  return reader.finish();
}

}  // namespace collsim
