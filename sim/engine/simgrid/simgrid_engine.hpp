#pragma once

#include <memory>
#include <vector>

#include "engine/engine.hpp"

namespace collsim {

/// SimGrid's CM02 model, without what it has for TCP. SimGrid's state is global and cannot be reset, so a process
/// may make only one: do so in a Child. `capacities` must outlive it.
std::unique_ptr<Engine> make_simgrid_engine(const std::vector<Rate>& capacities);

}  // namespace collsim
