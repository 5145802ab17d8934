#include "report/traced_run.hpp"

namespace collsim {

TracedRun::TracedRun(const Request& request)
    : TracedRun(simulate(request, {.check = false, .time_only = true, .trace = true}).require_done().run) {}

}  // namespace collsim
