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

struct ProtocolPriors {
  std::optional<Prior> node_latency;
  std::optional<Prior> network_latency;
  std::optional<Prior> slice_overhead;
  std::optional<Prior> channel_rate;
  std::optional<Prior> network_rate;
  std::optional<Prior> efficiency;
};

void declare_protocol(Keys& keys, const std::string& section, ProtocolCosts& costs, const ProtocolPriors& priors) {
  keys.add(section + "node_latency", costs.node_latency, as::time(), "Added to each hop within an NVLink domain",
           priors.node_latency);
  keys.add(section + "network_latency", costs.network_latency, as::time(), "Added to each hop over the network",
           priors.network_latency);
  keys.add(section + "slice_overhead", costs.slice_overhead, as::time(),
           "The time for which each slice occupies a channel", priors.slice_overhead);
  keys.add(section + "channel_rate", costs.channel_rate, as::rate_or_unlimited(), "The most that one channel moves",
           priors.channel_rate);
  keys.add(section + "network_rate", costs.network_rate, as::rate_or_unlimited(),
           "The most that one channel moves over the network", priors.network_rate);
  keys.add(section + "efficiency", costs.efficiency, as::fraction(),
           "The share of a link within an NVLink domain that the protocol reaches", priors.efficiency);
}

}  // namespace

void NcclSoftware::declare(Keys& keys) {
  using enum Effect;
  const std::string section = "software.nccl.";
  declare_overheads(keys, section, {delay, "1us", "200us", "6us", -1}, {delay, "100ns", "50us", "2us"});
  keys.add(section + "version", setup.release, Type<int>{"a version", release_of},
           "The NCCL release whose choices of algorithm are modelled; 2.30 by default");
  keys.add(section + "cross_nic", setup.cross_nic, as::flag(),
           "Whether a ring may leave a node by another NIC than it entered by; false is NCCL_CROSS_NIC=0");
  keys.add(section + "prefer_cross_nic", setup.prefer_cross_nic, as::flag(),
           "Whether it does so even where a relay would serve; true is NCCL_CROSS_NIC=1");
  keys.add(section + "pxn", setup.pxn, as::flag(),
           "Whether a GPU may send through another GPU's NIC; false is NCCL_PXN_DISABLE=1");
  keys.add(section + "nvls.enabled", setup.nvls, as::flag(), "Whether NCCL may use NVLS; false is NCCL_NVLS_ENABLE=0");
  keys.add(section + "symmetric.enabled", setup.symmetric, as::flag(),
           "Whether the buffers are registered as symmetric windows, as with nccl-tests -R 2");
  keys.add(section + "msccl", setup.msccl, as::flag(),
           "Whether RCCL may use its all-pairs algorithms; false is RCCL_MSCCL_ENABLE=0");
  keys.add(section + "tuner", setup.tuner, as::choice<NcclTuner>("tuner"), "A plugin that chooses before NCCL does");
  keys.add(section + "min_channels", setup.min_channels, as::integer(0, 1024), "NCCL_MIN_NCHANNELS; 0 is unset");
  keys.add(section + "max_channels", setup.max_channels, as::integer(0, 1024), "NCCL_MAX_NCHANNELS; 0 is unset");
  keys.add(section + "declared_latency", setup.declared_latency, as::time(),
           "What the network plugin tells NCCL; it sways NCCL's choice, not the time");
  keys.add(section + "gpus_per_thread", gpus_per_thread, as::integer(1, 1024),
           "How many GPUs one host thread launches on, as with nccl-tests -g");
  keys.add(section + "launch_time", launch_time, as::time(), "The time for the host to queue one GPU's kernel",
           Prior{delay, "1us", "200us", "4us", -1});
  keys.add(section + "launch_time_per_channel", launch_time_per_channel, as::time(),
           "Added to launch_time for each channel", Prior{delay, "5ns", "5us", "0.1us", -1});
  keys.add(section + "launch_time_per_peer", launch_time_per_peer, as::time(),
           "Added to launch_time for each peer of an alltoall", Prior{delay, "20ns", "20us", "0.3us", -1});
  keys.add(section + "proxy_time_per_peer", proxy_time_per_peer, as::time(),
           "The least that an alltoall takes, for each peer across the network", Prior{delay, "20ns", "50us"});
  keys.add(section + "message_overhead", message_overhead, as::time(),
           "The time for which each message occupies a NIC, beside its bytes", Prior{delay, "10ns", "50us", "0.2us"});
  keys.add(section + "eager_limit", eager_limit, as::size(), "The largest message that the network takes at once",
           Prior{threshold, "256B", "1MiB"});
  keys.add(section + "rendezvous_latency", rendezvous_latency, as::time(), "Added to each message above eager_limit",
           Prior{delay, "200ns", "200us"});
  keys.add(section + "rendezvous_gap", rendezvous_gap, as::time(),
           "The least time that a NIC spends on a message above eager_limit", Prior{delay, "100ns", "50us"});
  keys.add(section + "far_nic_gap", far_nic_gap, as::time(),
           "The least time that a NIC spends on an LL message from a GPU on another socket",
           Prior{delay, "100ns", "100us"});
  declare_protocol(keys, section + "ll.", ll,
                   {.node_latency = Prior{delay, "20ns", "20us", "0.1us"},
                    .network_latency = Prior{delay, "50ns", "100us", "1us"},
                    .channel_rate = Prior{rate, "0.1GB/s", "50GB/s", "5GB/s"},
                    .network_rate = Prior{rate, "0.05GB/s", "50GB/s", "1.5GB/s"}});
  declare_protocol(keys, section + "ll128.", ll128,
                   {.node_latency = Prior{delay, "50ns", "20us", "1.5us"},
                    .network_latency = Prior{delay, "100ns", "100us", "2us"},
                    .channel_rate = Prior{rate, "1GB/s", "100GB/s", "20GB/s"}});
  declare_protocol(keys, section + "simple.", simple,
                   {.node_latency = Prior{delay, "100ns", "50us", "1us"},
                    .network_latency = Prior{delay, "500ns", "200us", "10us"},
                    .slice_overhead = Prior{delay, "100ns", "50us", "2us"},
                    .channel_rate = Prior{rate, "1GB/s", "100GB/s", "25GB/s"},
                    .network_rate = Prior{rate, "0.1GB/s", "100GB/s", "25GB/s"}});
  declare_protocol(keys, section + "nvls.", nvls,
                   {.node_latency = Prior{delay, "500ns", "50us", "8us"},
                    .slice_overhead = Prior{delay, "50ns", "50us", "0.5us"},
                    .efficiency = Prior{share, "0.2", "1", "1"}});
  keys.add(section + "symmetric.node_latency", symmetric.node_latency, as::time(),
           "Added to each stage of a symmetric kernel", Prior{delay, "50ns", "50us"});
  keys.add(section + "symmetric.channel_rate", symmetric.channel_rate, as::rate_or_unlimited(),
           "The most that one of its thread blocks moves", Prior{rate, "5GB/s", "200GB/s"});
}

}  // namespace collsim
