#include "platform/training_costs.hpp"

namespace collsim {

void TrainingCosts::declare(Keys& keys) {
  using enum Effect;
  const std::string section = "software.training.";
  keys.add(section + "efficiency", efficiency, as::fraction(), "The share of compute_rate that wide products reach",
           Prior{share, "0.02", "1", "0.7"});
  keys.add(section + "half_rate_width", half_rate_width, as::number(0, 1e5),
           "The hidden size at which products run at half of that", Prior{factor, "10", "7000", "600"});
  keys.add(section + "attention_slowdown", attention_slowdown, as::number(0.1, 100),
           "How many times longer a FLOP takes in attention than in a wide product", Prior{factor, "1", "20", "2.5"});
  keys.add(section + "overlap_slowdown", overlap_slowdown, as::number(1, 3),
           "How many times longer computing takes while a collective runs beside it", Prior{factor, "1", "1.5", "1.1"});
  keys.add(section + "tensor_exposure", tensor_exposure, as::number(0, 100),
           "How long a layer waits for a tensor-parallel collective, over that collective's time alone",
           Prior{factor, "0.05", "4", "0.6"});
  keys.add(section + "data_slowdown", data_slowdown, as::number(1, 100),
           "How many times longer a data-parallel collective takes in a step than alone", Prior{factor, "1", "8", "1"});
  keys.add(section + "layer_floor", layer_floor, as::time(),
           "The least time in which the host launches a layer's forward and backward pass",
           Prior{delay, "0.1ms", "50ms", "3ms"});
  keys.add(section + "step_overhead", step_overhead, as::time(), "Paid once a step, beside the optimizer's own work",
           Prior{delay, "0.1ms", "2s", "5ms"});
}

}  // namespace collsim
