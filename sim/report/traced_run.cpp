#include "report/traced_run.hpp"

#include <fmt/core.h>

#include "schedule/program.hpp"

namespace collsim {
namespace {

// About as many as take a few seconds to follow.
constexpr double most_repeated_operations = 2e6;

// The operations that writing out the loops would add. A request that is unusable says so when it is run.
double repeated_operations(const Request& request) {
  if (request.takes_algorithm()) return 0;
  const Result result = simulate(request, {.check = false, .replay = false, .keep = true});
  if (!result.is_done()) return 0;
  const Schedule& schedule = result.run->work->schedule;
  return schedule.is_program() ? operations_run(schedule.program) - static_cast<double>(schedule.operations.size()) : 0;
}

}  // namespace

TracedRun::TracedRun(const Request& request)
    : TracedRun(simulate(request, {.check = false, .time_only = true, .trace = true}).require_done().run) {}

bool has_long_loops(const Request& request) { return repeated_operations(request) > most_repeated_operations; }

void require_short_loops(const Request& request, const std::string& follower) {
  if (const double operations = repeated_operations(request); operations > most_repeated_operations)
    throw InputError(fmt::format(
        "{} follows every repeat of a loop, which here adds {:.1f} million operations, and the limit is {:.0f} "
        "million; use a smaller repeat, such as 3",
        follower, operations / 1e6, most_repeated_operations / 1e6));
}

}  // namespace collsim
