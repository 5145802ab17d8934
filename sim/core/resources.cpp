#include "core/resources.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <optional>

namespace collsim {
namespace {

namespace fs = std::filesystem;

// The number after the word `name`, or without a name the number with which the file begins.
std::optional<int64_t> number_in(const fs::path& path, const std::string& name = "") {
  std::ifstream file(path);
  for (std::string word; word != name && file >> word;) continue;
  int64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

// The files of one version of control groups.
struct Controller {
  const char* marker;  ///< what stands before the group's path in /proc/self/cgroup
  const char* root;
  const char* limit;
  const char* in_use;  ///< in memory.stat; unlike the group's total, it leaves out the file cache
};
constexpr std::array controllers{
    Controller{"::/", "/sys/fs/cgroup", "memory.max", "anon"},
    Controller{":memory:/", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"}};

// A limit may stand at any level above the process's own group.
Bytes memory_in(const Controller& controller, fs::path group, bool less_use) {
  Bytes least{std::numeric_limits<int64_t>::max()};
  for (;; group = group.parent_path()) {
    const fs::path folder = controller.root / group;
    if (const auto limit = number_in(folder / controller.limit))
      least = std::min(
          least, Bytes(*limit - (less_use ? number_in(folder / "memory.stat", controller.in_use).value_or(0) : 0)));
    if (!group.has_relative_path()) return least;
  }
}

Bytes memory_within_groups(const char* meminfo_field, bool less_use) {
  Bytes least = 1_KiB * number_in("/proc/meminfo", meminfo_field).value_or(int64_t{1} << 40);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);)
    for (const Controller& controller : controllers)
      if (const size_t at = line.find(controller.marker); at != line.npos)
        least = std::min(least, memory_in(controller, line.substr(line.find('/', at) + 1), less_use));
  return least;
}

}  // namespace

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Bytes available_memory() { return memory_within_groups("MemAvailable:", true); }

Bytes total_memory() {
  const Bytes total = memory_within_groups("MemTotal:", false);
  rlimit addresses{RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  return Bytes(static_cast<int64_t>(std::min<rlim_t>(total.value(), addresses.rlim_cur)));
}

void volunteer_for_oom_killer() { std::ofstream("/proc/self/oom_score_adj") << 1000; }

}  // namespace collsim
