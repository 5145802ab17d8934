#pragma once

#include <new>
#include <string>

#include "schedule/schedule.hpp"

namespace collsim {

/// The input is sound, but needs more memory than this process may have. Another computer may run it.
class OutOfMemory : public InputError {
 public:
  using InputError::InputError;
};

/// Work is past a limit, or cannot fit in memory. Only a caller knows what made it so large: see with_remedy().
class TooLarge : public InputError {
 public:
  TooLarge(const std::string& cause, bool is_for_memory, std::string other_remedy = "")
      : InputError(cause), for_memory_(is_for_memory), other_remedy_(std::move(other_remedy)) {}

  /// Throws an OutOfMemory or a plain InputError, which ends with the remedies.
  [[noreturn]] void fail(const std::string& remedy) const;

 private:
  bool for_memory_;
  std::string other_remedy_;
};

/// What will be done with a schedule, which decides how large it may be.
struct ScheduleUse {
  bool checked = false;
  std::string timed_for;  ///< the option, if any, that has every operation timed
  size_t most_operations = max_operations;
  std::string limited_for;  ///< what sets a lower limit than the usual one: "a trace"
};

/// States the use of all schedules that this process builds while the object lives.
class ScheduleUseScope {
 public:
  explicit ScheduleUseScope(ScheduleUse use);
  ScheduleUseScope(const ScheduleUseScope&) = delete;
  ScheduleUseScope& operator=(const ScheduleUseScope&) = delete;
  ~ScheduleUseScope();

 private:
  ScheduleUse outer_;
};

/// For an algorithm that can tell its size before it is built. Throws TooLarge if that many operations are past the
/// limit, or cannot fit in this computer's memory. The collective decides what their check takes.
void require_operations_fit(double operations, Collective collective = Collective::allreduce);

/// The same for a schedule in rounds, which takes hardly any memory until its dependencies are listed.
void require_operations_allowed(double operations);

/// Throws TooLarge if the process may not have that many bytes.
void require_memory(double bytes);

/// Calls `work`. If that is too large or runs out of memory, the error ends with `remedy`.
template <class Function>
auto with_remedy(const std::string& remedy, Function work) {
  try {
    return work();
  } catch (const TooLarge& error) {
    error.fail(remedy);
  } catch (const std::bad_alloc&) {
    throw OutOfMemory("out of memory; " + remedy);
  }
}

}  // namespace collsim
