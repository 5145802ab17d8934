#include "workloads/file_cache.hpp"

#include "core/files.hpp"
#include "sweep/platforms.hpp"

namespace collsim {

std::shared_ptr<const PlatformSpec> FileCache::platform(const Value& value) {
  // One relative path may mean two files, if it is written in two folders.
  const Value* base = value.find("base");
  auto& platform = platforms_[to_string(value) + (base ? path_named_by(*base) : "")];
  if (!platform) platform = std::make_shared<PlatformSpec>(load_platform(value));
  return platform;
}

std::shared_ptr<const ScheduleFile> FileCache::schedule(const Value& name) {
  const std::string path = path_named_by(name);
  auto& file = schedules_[path];
  if (!file) file = std::make_shared<ScheduleFile>(read_schedule_file(path, name.where));
  return file;
}

}  // namespace collsim
