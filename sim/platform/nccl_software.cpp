#include "platform/nccl_software.hpp"

namespace collsim {
namespace {

void declare_protocol(Keys& keys, const std::string& section, ProtocolCosts& costs) {
  keys.add(section + "node_latency", costs.node_latency, as::time(), "Added to each hop within an NVLink domain");
  keys.add(section + "network_latency", costs.network_latency, as::time(), "Added to each hop over the network");
  keys.add(section + "channel_rate", costs.channel_rate, as::rate_or_unlimited(), "The most that one channel moves");
  keys.add(section + "efficiency", costs.efficiency, as::fraction(), "The share of a link that the protocol reaches");
}

}  // namespace

void NcclSoftware::declare(Keys& keys) {
  declare_overheads(keys, "software.nccl.");
  declare_protocol(keys, "software.nccl.ll.", ll);
  declare_protocol(keys, "software.nccl.ll128.", ll128);
  declare_protocol(keys, "software.nccl.simple.", simple);
  declare_protocol(keys, "software.nccl.nvls.", nvls);
  keys.add("software.nccl.declared_latency", declared_latency, as::time(),
           "What the network plugin tells NCCL; it sways NCCL's choice, not the time");
}

}  // namespace collsim
