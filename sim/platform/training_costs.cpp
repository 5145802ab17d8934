#include "platform/training_costs.hpp"

namespace collsim {

void TrainingCosts::declare(Keys& keys) {
  using enum Effect;
  const std::string section = "software.training.";
  keys.add(section + "efficiency", efficiency, as::fraction(), "The share of compute_rate that wide products reach",
           Prior{share, "0.1", "1", "0.75"});
  keys.add(section + "half_rate_width", half_rate_width, as::number(0, 1e5),
           "The hidden size at which products run at half of that", Prior{factor, "100", "7000", "600"});
  keys.add(section + "attention_slowdown", attention_slowdown, as::number(0.1, 100),
           "How many times longer a FLOP takes in attention than in a wide product", Prior{factor, "1", "20", "2.5"});
  keys.add(section + "forward_share", forward_share, as::number(0.01, 0.99),
           "The forward pass's share of the computing time of both passes", Prior{factor, "0.2", "0.4", "0.28"});
  keys.add(section + "overlap_loss", overlap_loss, as::number(0, 1),
           "The share of its speed that computing loses while a collective runs beside it",
           Prior{factor, "0.02", "0.7", "0.3"});
  keys.add(section + "tensor_exposure", tensor_exposure, as::number(0, 100),
           "How long a layer waits for a tensor-parallel collective, over that collective's time alone",
           Prior{factor, "0.05", "4", "0.6"});
  keys.add(section + "call_slowdown", call_slowdown, as::number(1, 100),
           "How many times longer a data-parallel collective or a pipeline's send takes in a step than alone",
           Prior{factor, "1", "30", "1.75"});
  keys.add(section + "layer_floor", layer_floor, as::time(),
           "The least time in which the host launches a layer's forward and backward pass",
           Prior{delay, "0.1ms", "50ms", "3ms"});
  keys.add(section + "step_overhead", step_overhead, as::time(), "Paid once a step, beside the optimizer's own work",
           Prior{delay, "0.1ms", "2s", "5ms"});
}

}  // namespace collsim
