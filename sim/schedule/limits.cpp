#include "schedule/limits.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/progress.hpp"
#include "core/resources.hpp"

namespace collsim {
namespace {

ScheduleUse& current_use() {
  static ScheduleUse use;
  return use;
}

// What the leanest runs of each kind were measured to take, so that none is refused that would have fitted.
struct Footprint {
  double replayed = 120;
  double checked = 200;
  double timed = 210;
};

// The check of these follows no ranges of elements.
Footprint bytes_per_operation(Collective collective) {
  if (collective == Collective::summa) return {.replayed = 135, .checked = 155};
  if (collective == Collective::barrier) return {.checked = 140};
  return collective == Collective::custom ? Footprint{.checked = 120, .timed = 140} : Footprint();
}

bool fits(double bytes) {
  static const Bytes memory = total_memory();
  return bytes <= static_cast<double>(memory.value());
}

TooLarge lack_of_memory(double bytes, const std::string& other_remedy) {
  return {fmt::format("the run would need over {} of memory, and may have only {}",
                      to_string(Bytes(static_cast<int64_t>(bytes))), to_string(total_memory())),
          true, other_remedy};
}

std::string in_words(double number) {
  if (number >= 1e10) return fmt::format("{:.0f} billion", number / 1e9);
  return fmt::format("{:.{}f} million", number / 1e6, number < 1e7 ? 1 : 0);
}

void require_within_limit(double operations, const char* how_near) {
  const ScheduleUse& use = current_use();
  if (const auto most = static_cast<double>(use.most_operations); operations > most)
    throw TooLarge(
        fmt::format("the schedule would have {} {} operations, and the limit{} is {}", how_near, in_words(operations),
                    use.limited_for.empty() ? "" : " for " + use.limited_for, in_words(most)),
        false);
}

// An option is named as a remedy only if the run may fit without it.
void require_memory_for(double operations, Collective collective, bool is_whole) {
  const ScheduleUse& use = current_use();
  const Footprint each = bytes_per_operation(collective);
  const bool is_timed = !use.timed_for.empty();
  const double needed = operations * (is_timed ? each.timed : use.checked ? each.checked : each.replayed);
  if (fits(needed)) return;
  std::vector<std::string> changes;
  if (use.checked && !fits(operations * each.checked)) changes.emplace_back("with --no-check");
  if (is_timed) changes.push_back("without " + use.timed_for);
  const bool would_help = is_whole && fits(operations * each.replayed);
  throw lack_of_memory(needed, would_help ? "or try `collsim run` " + join(changes, " and ") : "");
}

}  // namespace

void TooLarge::fail(const std::string& remedy) const {
  const std::string message =
      fmt::format("{}; {}{}{}", what(), remedy, other_remedy_.empty() ? "" : "; ", other_remedy_);
  if (for_memory_) throw OutOfMemory(message);
  throw InputError(message);
}

ScheduleUseScope::ScheduleUseScope(ScheduleUse use) : outer_(std::exchange(current_use(), std::move(use))) {}

ScheduleUseScope::~ScheduleUseScope() { current_use() = std::move(outer_); }

void require_operations_allowed(double operations) { require_within_limit(operations, "about"); }

void require_operations_fit(double operations, Collective collective) {
  require_operations_allowed(operations);
  require_memory_for(operations, collective, true);
}

// Traits take as much memory as an operation does in all.
void require_schedule_fits(const Schedule& schedule) {
  report_progress("building the schedule");
  require_within_limit(static_cast<double>(schedule.operations.size()), "over");
  const size_t listed = schedule.precedence.listed ? schedule.operations.size() : 0;
  require_memory_for(static_cast<double>(listed + schedule.traits.size()), schedule.call.collective, false);
  require_memory(static_cast<double>(schedule.operations.stored_bytes()));
}

// Doubling would copy, and touch, as much memory again as the array ends up with. Capacity that is not used costs only
// addresses, so arrays grow faster, until even the addresses might be refused.
size_t grown_capacity(size_t items, size_t item_bytes) {
  static const auto most_bytes = static_cast<size_t>(std::min(2_GiB, total_memory() / 8).value());
  return std::max(2 * items, std::min(8 * items, most_bytes / item_bytes));
}

void require_memory(double bytes) {
  if (!fits(bytes)) throw lack_of_memory(bytes, "");
}

}  // namespace collsim
