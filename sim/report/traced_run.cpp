#include "report/traced_run.hpp"

namespace collsim {

TracedRun::TracedRun(const Point& point) : run(prepare(point)), timing(point.scenario.effective_timing()) {
  run.conditions.iterations = 1;
  run.conditions.time_operations = true;
  timeline = replay(run.work.schedule, run.platform, run.conditions, point.scenario.engine).timeline;
  path = critical_path(seen());
}

}  // namespace collsim
