#pragma once

#include <memory>
#include <vector>

#include "engine/engine.hpp"

namespace collsim {

class RestartableEngine : public Engine {
 public:
  /// Sets the clock back to 0, when nothing is left to end.
  virtual void restart() = 0;
};

/// The same flow model as SimGrid's, solved once for all that happens at one time, and only where rates can change.
/// `capacities` must outlive it.
std::unique_ptr<RestartableEngine> make_fast_engine(const std::vector<Rate>& capacities);

}  // namespace collsim
