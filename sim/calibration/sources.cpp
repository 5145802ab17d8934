#include "calibration/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/files.hpp"
#include "core/yaml.hpp"
#include "libraries/logs/suite.hpp"
#include "platform/hostlist.hpp"
#include "sweep/document.hpp"

namespace collsim {
namespace {

void take_keys(Value keys, Value LogSource::*layer, LogSource& source) {
  for (const char* key : {"size", "count", "cases", "steps"})
    if (const Value* value = keys.find(key))
      value->fail("'" + value->key + "' does not go with logs, whose rows say what ran; to pick rows, use 'only', " +
                  "as in only.size.from=16KiB");
  if (const Value* only = keys.find("only")) source.filters.push_back(*only);
  if (const Value* hosts = keys.find("hosts")) source.hosts = expand_hostlist(*hosts);
  if (const Value* rules = keys.find("rules")) source.rules = path_named_by(*rules);
  for (const char* key : {"only", "logs", "file", "hosts", "rules"}) keys.erase(key);
  (source.*layer).merge(keys);
}

void read_manifest(const std::string& path, std::vector<LogSource>& sources) {
  Value written = read_yaml(path);
  std::vector<std::string> expected;
  if (const Value* hosts = written.find("expected_hosts")) expected = expand_hostlist(*hosts);
  written.erase("expected_hosts");
  const Value* logs = written.find("logs");
  if (!logs) throw InputError({path}, "a manifest needs 'logs', a list of files; a platform is given as platform=FILE");
  if (!logs->is_list() || logs->items.empty()) logs->fail_expecting("a list such as [a.log, {file: b.log, nodes: 2}]");
  LogSource common;
  take_keys(in_long_form(written), &LogSource::fallbacks, common);
  for (const Value& entry : logs->items) {
    const Value* file = entry.is_map() ? entry.find("file") : &entry;
    if (!file) entry.fail("say which log this is, with 'file'");
    for (const Value& name : file->is_list() ? file->items : std::vector{*file}) {
      LogSource& source = sources.emplace_back(common);
      source.path = path_named_by(name);
      source.named_at = name.where;
      source.expected_hosts = std::exchange(expected, {});
      if (entry.is_map()) take_keys(in_long_form(entry), &LogSource::overrides, source);
    }
  }
}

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

// The keys are the whole job's. Launchers fill one node after another, unless told to deal the ranks out in turn.
void keep_active_ranks(Value& keys, const logs::Row& row) {
  const auto number = [&](const char* key) {
    return keys.find(key) ? as::integer(1, max_ranks).parse(*keys.find(key)) : 0;
  };
  const auto set = [&](const char* key, int64_t value) {
    keys.set(key, Value::scalar(std::to_string(value), keys.where));
  };
  const int ranks = number("ranks"), nodes = number("nodes"), per_node = number("ranks_per_node");
  if (row.active_ranks == 0 || ranks <= row.active_ranks) return;
  set("ranks", row.active_ranks);
  if (row.is_cyclic && nodes + per_node > 0) {
    set("nodes", std::min<int64_t>(row.active_ranks, nodes > 0 ? nodes : ceil_div(ranks, per_node)));
    keys.erase("ranks_per_node");
  } else if (nodes + per_node > 0) {
    const int64_t filled = std::min<int64_t>(row.active_ranks, per_node > 0 ? per_node : ceil_div(ranks, nodes));
    set("nodes", ceil_div(row.active_ranks, filled));
    set("ranks_per_node", filled);
  }
}

// A result of a schedule's file has that file's name for its algorithm.
void drop_name_of_schedule(Value& keys) {
  const Value* schedule = keys.find("schedule");
  const Value* name = keys.find("algorithm.name");
  if (schedule && name && std::filesystem::path(schedule->text).filename() == name->text) keys.erase("algorithm");
}

void add_size(Value& keys, const logs::Row& row) {
  const Collective collective = as::collective().parse(*keys.find("collective"));
  if (keys.find("count") || keys.find("counts") || keys.find("alltoall.matrix") || collective == Collective::barrier ||
      collective == Collective::summa)
    return;
  if (keys.find("schedule") && row.size == Bytes()) return;
  const bool is_block =
      row.size_is_block && blocks_in_size(collective, 2) > 1 && collective != Collective::reduce_scatter;
  Request typed;
  if (const Value* dtype = keys.find("dtype")) typed.dtype = as::data_type().parse(*dtype);
  // A size below one element can only have been one of bytes.
  if (!keys.find("dtype") && row.size / typed.element() == 0) {
    typed.dtype = DataType::int8;
    keys.set("dtype", Value::scalar("int8", keys.where));
  }
  const int64_t amount = is_block ? row.size / typed.element() : row.size.value();
  keys.set(is_block ? "count" : "size", Value::scalar(std::to_string(amount), keys.where));
}

}  // namespace

bool names_logs(const std::vector<std::string>& arguments) {
  return std::ranges::any_of(arguments, [](const std::string& path) {
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return false;
    if (has_extension(path, ".json")) return logs::suite_of_json(read_file(path)) != nullptr;
    return !has_yaml_extension(path) || read_yaml(path).find("logs") != nullptr;
  });
}

std::vector<LogSource> read_sources(const std::vector<std::string>& arguments) {
  Value assigned = Value::map({.on_command_line = true});
  std::vector<LogSource> sources;
  for (const std::string& argument : arguments) {
    if (is_assignment(argument))
      assigned.items.push_back(parse_assignment(argument));
    else if (has_yaml_extension(argument))
      read_manifest(argument, sources);
    else
      sources.push_back({argument});
  }
  if (sources.empty()) throw InputError("name a benchmark's log, a CSV table or a manifest");
  const Value keys = in_long_form(assigned);
  for (const char* key : {"file", "logs"})
    if (const Value* value = keys.find(key)) value->fail("name a log by its path alone");
  for (LogSource& source : sources) {
    take_keys(keys, &LogSource::fallbacks, source);
    // The command line says on what to simulate, whatever the files say.
    for (const char* key : {"platform", "engine"})
      if (const Value* value = keys.find(key)) source.overrides.merge({.kind = Value::Kind::map, .items = {*value}});
  }
  return sources;
}

Value keys_of_row(const logs::Row& row, const LogSource& source) {
  const Location where{source.path, row.line};
  Value keys = source.overrides;
  keys.where = where;
  lay_under(keys, keys_of(row.facts, where));
  lay_under(keys, source.fallbacks);
  const bool names_platform = keys.find("platform") != nullptr;
  lay_under(keys, keys_of(row.defaults, where));
  if (!names_platform) keys.erase("platform");  // what a log says of its machine is not one
  if (!keys.find("collective") && row.cells.empty())
    keys.fail(fmt::format("the log does not say which collective ran{}; give collective=NAME",
                          row.ambiguity.empty() ? "" : " (" + row.ambiguity + ")"));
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
  keep_active_ranks(keys, row);
  drop_name_of_schedule(keys);
  if (row.cells.empty()) add_size(keys, row);
  return keys;
}

}  // namespace collsim
