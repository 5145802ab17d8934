#pragma once

#include "platform/software.hpp"

namespace collsim {

/// What a hop costs under one of NCCL's protocols, beyond the route's own latency and rates.
struct ProtocolCosts {
  Seconds node_latency;
  Seconds network_latency;
  Rate channel_rate = unlimited;  ///< of payload, through one thread block
  double efficiency = 1;          ///< beyond the protocol's flags
};

struct NcclSoftware : Software {
  ProtocolCosts ll;
  ProtocolCosts ll128;
  ProtocolCosts simple;
  ProtocolCosts nvls;
  Seconds declared_latency;

  void declare(Keys& keys);
};

}  // namespace collsim
