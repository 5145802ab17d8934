#pragma once

#include "core/keys.hpp"

namespace collsim {

/// What a training framework makes of a machine: the keys under `software.training`. The defaults lose nothing.
struct TrainingCosts {
  double efficiency = 1;
  double half_rate_width = 0;
  double attention_slowdown = 1;
  double forward_share = 1.0 / 3;
  double overlap_loss = 0;
  double tensor_exposure = 1;
  double call_slowdown = 1;
  Seconds layer_floor;
  Seconds step_overhead;

  void declare(Keys& keys);
};

}  // namespace collsim
