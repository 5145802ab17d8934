#pragma once

#include "core/json.hpp"
#include "schedule/schedule.hpp"

namespace collsim {

/// What the page's player needs to step through a schedule (the type Player in page/types.js), or a string that
/// says why there is none.
Json player_data(const Schedule& schedule);

}  // namespace collsim
