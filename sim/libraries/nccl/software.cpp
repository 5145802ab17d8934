#include "libraries/nccl/software.hpp"

#include <charconv>

namespace collsim {
namespace {

// "2.23" and "2.23.4" are both release 23.
int release_of(const Value& value) {
  const std::string text = as::text().parse(value);
  const char* const end = text.data() + text.size();
  int release = 0;
  if (text.starts_with("2.")) {
    const auto [rest, error] = std::from_chars(text.data() + 2, end, release);
    if (error == std::errc() && release >= 0 && (rest == end || *rest == '.')) return release;
  }
  value.fail_expecting("a version of NCCL 2, such as 2.23 or 2.23.4");
}

void declare_protocol(Keys& keys, const std::string& section, ProtocolCosts& costs) {
  keys.add(section + "node_latency", costs.node_latency, as::time(), "Added to each hop within an NVLink domain");
  keys.add(section + "network_latency", costs.network_latency, as::time(), "Added to each hop over the network");
  keys.add(section + "slice_overhead", costs.slice_overhead, as::time(), "Occupies a channel, for each slice");
  keys.add(section + "channel_rate", costs.channel_rate, as::rate_or_unlimited(), "The most that one channel moves");
  keys.add(section + "network_rate", costs.network_rate, as::rate_or_unlimited(),
           "The most that one channel moves over the network");
  keys.add(section + "efficiency", costs.efficiency, as::fraction(),
           "The share of a link within an NVLink domain that the protocol reaches");
}

}  // namespace

void NcclSoftware::declare(Keys& keys) {
  const std::string section = "software.nccl.";
  declare_overheads(keys, section);
  keys.add(section + "version", setup.release, Type<int>{"a version", release_of}, "Whose choices NCCL makes");
  keys.add(section + "cross_nic", setup.cross_nic, as::flag(),
           "Whether a ring may leave a node by another NIC than it entered by; false is NCCL_CROSS_NIC=0");
  keys.add(section + "prefer_cross_nic", setup.prefer_cross_nic, as::flag(),
           "Whether it does so even where a relay would serve; true is NCCL_CROSS_NIC=1");
  keys.add(section + "pxn", setup.pxn, as::flag(),
           "Whether a GPU may send through another GPU's NIC; false is NCCL_PXN_DISABLE=1");
  keys.add(section + "nvls.enabled", setup.nvls, as::flag(), "Whether NCCL may use NVLS; false is NCCL_NVLS_ENABLE=0");
  keys.add(section + "min_channels", setup.min_channels, as::integer(0, 1024), "NCCL_MIN_NCHANNELS; 0 is unset");
  keys.add(section + "max_channels", setup.max_channels, as::integer(0, 1024), "NCCL_MAX_NCHANNELS; 0 is unset");
  keys.add(section + "declared_latency", setup.declared_latency, as::time(),
           "What the network plugin tells NCCL; it sways NCCL's choice, not the time");
  keys.add(section + "gpus_per_thread", gpus_per_thread, as::integer(1, 1024),
           "How many GPUs one host thread launches on, as with nccl-tests -g");
  keys.add(section + "launch_time", launch_time, as::time(), "For the host to queue one GPU's kernel");
  keys.add(section + "launch_time_per_channel", launch_time_per_channel, as::time(), "Added to that, for each channel");
  keys.add(section + "message_overhead", message_overhead, as::time(), "Occupies a NIC, beside each message's bytes");
  keys.add(section + "eager_limit", eager_limit, as::size(), "The largest message that the network takes at once");
  keys.add(section + "rendezvous_latency", rendezvous_latency, as::time(), "Added to each larger message");
  keys.add(section + "rendezvous_gap", rendezvous_gap, as::time(), "The least time that a NIC spends on one");
  keys.add(section + "far_nic_gap", far_nic_gap, as::time(),
           "The same for LL, from a GPU on another socket than the NIC");
  declare_protocol(keys, section + "ll.", ll);
  declare_protocol(keys, section + "ll128.", ll128);
  declare_protocol(keys, section + "simple.", simple);
  declare_protocol(keys, section + "nvls.", nvls);
}

}  // namespace collsim
