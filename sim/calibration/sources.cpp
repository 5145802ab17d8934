#include "calibration/sources.hpp"

#include <algorithm>
#include <filesystem>

#include "calibration/logs/log.hpp"
#include "core/files.hpp"
#include "sweep/document.hpp"

namespace collsim {
namespace {

void take_keys(Value keys, Value LogSource::*layer, LogSource& source) {
  for (const char* key : {"size", "count", "cases", "steps"})
    if (const Value* value = keys.find(key))
      value->fail("'" + value->key + "' does not go with logs, whose rows say what ran; to pick rows, use 'only', " +
                  "as in only.size.from=16KiB");
  if (const Value* only = keys.find("only")) source.picks.push_back(*only);
  for (const char* key : {"only", "logs", "file"}) keys.erase(key);
  (source.*layer).merge(keys);
}

void read_manifest(const std::string& path, std::vector<LogSource>& sources) {
  const Value written = read_yaml(path);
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
      if (entry.is_map()) take_keys(in_long_form(entry), &LogSource::overrides, source);
    }
  }
}

}  // namespace

bool names_logs(const std::vector<std::string>& arguments) {
  return std::ranges::any_of(arguments, [](const std::string& path) {
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return false;
    if (has_extension(path, ".json")) return logs::is_nccl_tests_json(read_file(path));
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

}  // namespace collsim
