#pragma once

#include <map>
#include <memory>
#include <optional>

#include "platform/spec.hpp"
#include "schedule/formats/file.hpp"

namespace collsim {

struct SparseMatrix;
namespace trace {
struct Recording;
}  // namespace trace

/// The platform that the value of a `platform` key describes. Throws InputError.
PlatformSpec load_platform_spec(const Value& value);

/// Reads each platform, schedule, matrix and trace once, however many points name it. Throws InputError.
class FileCache {
 public:
  std::shared_ptr<const PlatformSpec> platform(const Value& value);
  std::shared_ptr<const ScheduleFile> schedule(const Value& name);
  std::shared_ptr<const trace::Recording> recording(const Value& name, std::optional<int> ranks);
  std::shared_ptr<const SparseMatrix> matrix(const Value& name);

 private:
  std::map<std::string, std::shared_ptr<const PlatformSpec>> platforms_;
  std::map<std::string, std::shared_ptr<const ScheduleFile>> schedules_;
  std::map<std::pair<std::string, std::optional<int>>, std::shared_ptr<const trace::Recording>> recordings_;
  std::map<std::string, std::shared_ptr<const SparseMatrix>> matrices_;
};

}  // namespace collsim
