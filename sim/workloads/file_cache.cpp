#include "workloads/file_cache.hpp"

#include "core/files.hpp"
#include "core/yaml.hpp"
#include "engine/simgrid/xml_platform.hpp"
#include "workloads/matrix_market.hpp"
#include "workloads/request.hpp"
#include "workloads/trace/recording.hpp"

namespace collsim {

PlatformSpec load_platform_spec(const Value& value) {
  PlatformSpec spec = read_platform(value);
  if (spec.foreign.file) load_simgrid_xml(spec);
  return spec;
}

std::shared_ptr<const PlatformSpec> load_platform(const std::string& name, const std::vector<std::string>& overrides) {
  Value keys = Value::map();
  keys.set("base", Value::scalar(name, {.on_command_line = true}));
  for (const std::string& assignment : overrides) {
    const Value entry = parse_assignment(assignment);
    keys.set(entry.key, entry);
  }
  return std::make_shared<PlatformSpec>(load_platform_spec(keys));
}

std::shared_ptr<const PlatformSpec> ideal_platform() {
  static const std::shared_ptr<const PlatformSpec> ideal = load_platform("ideal");
  return ideal;
}

std::shared_ptr<const PlatformSpec> FileCache::platform(const Value& value) {
  // One relative path may mean two files, if it is written in two folders.
  const Value* base = value.find("base");
  auto& platform = platforms_[to_string(value) + (base ? path_named_by(*base) : "")];
  if (!platform) platform = std::make_shared<PlatformSpec>(load_platform_spec(value));
  return platform;
}

std::shared_ptr<const ScheduleFile> FileCache::schedule(const Value& name) {
  const std::string path = path_named_by(name);
  auto& file = schedules_[path];
  if (!file) file = std::make_shared<ScheduleFile>(read_schedule_file(path, all_transports(), name.where));
  return file;
}

std::shared_ptr<const trace::Recording> FileCache::recording(const Value& name, std::optional<int> ranks) {
  auto& recording = recordings_[{path_named_by(name), ranks}];
  if (!recording) recording = std::make_shared<trace::Recording>(trace::read_recording(name, ranks));
  return recording;
}

std::shared_ptr<const SparseMatrix> FileCache::matrix(const Value& name) {
  auto& matrix = matrices_[path_named_by(name)];
  if (!matrix) matrix = std::make_shared<SparseMatrix>(read_sparse_matrix(name));
  return matrix;
}

}  // namespace collsim
