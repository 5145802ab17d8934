#pragma once

#include <memory>
#include <vector>

#include "engine/engine.hpp"

namespace collsim {

/// The same flow model as SimGrid's, solved once for all that happens at one time, and only where rates can change.
/// `capacities` must outlive it.
std::unique_ptr<Engine> make_fast_engine(const std::vector<Rate>& capacities);

}  // namespace collsim
