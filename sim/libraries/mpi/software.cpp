#include "libraries/mpi/software.hpp"

namespace collsim {
namespace {

Release parse_openmpi_release(const Value& value) {
  const std::string text = as::text().parse(value);
  const std::optional<Release> release = release_in(text);
  if (!release || text.find_first_not_of("0123456789.") != text.npos || release->major < 4 || release->major > 5)
    value.fail_expecting("a version of Open MPI 4 or 5, such as 4.1 or 5.0.7");
  return *release;
}

}  // namespace

MpiSoftware MpiSoftware::applied_to(Collective collective) const {
  MpiSoftware applied = *this;
  if (!gpu_buffers || definition_of(collective).sums) {
    applied.gpu_overhead = Seconds();
    applied.gpu_read_rate = unlimited;
    return applied;
  }
  applied.latency = applied.node_latency = std::nullopt;
  applied.copy_rate = std::nullopt;
  applied.node_rate = gpu_rate;
  applied.network_rate = std::min(network_rate, gpu_rate);
  applied.touch_rate = applied.memory_bandwidth = unlimited;
  applied.cache = {};
  return applied;
}

Seconds MpiSoftware::staging_time(const Call& call, double delay_scale) const {
  if (!gpu_buffers || !call.definition().sums) return {};
  return staging_overhead * delay_scale + 2 * call.size() / staging_rate;
}

void MpiSoftware::declare(Keys& keys) {
  using enum Effect;
  const std::string mpi = "software.mpi.";
  const Type<Rate> any_rate = as::rate_or_unlimited();
  // A GPU's own figures say nothing of a library whose work one CPU core does, and are not for its logs to change.
  const auto for_host = [](Prior prior) {
    prior.starts_only_on_gpus = true;
    return prior;
  };
  const auto if_staged = [this](const Prior& prior) { return gpu_buffers ? std::optional(prior) : std::nullopt; };
  declare_overheads(keys, mpi, {delay, "10ns", "200us", "0.1us"}, {delay, "10ns", "50us", "0.1us"},
                    Prior{delay, "10ns", "50us", "0.1us"});
  keys.add(mpi + "inline_limit", inline_limit, as::size(), "The largest message that the CPU writes into the NIC");
  keys.add(mpi + "fetch_latency", fetch_latency, as::time(),
           "The time for the NIC to fetch an eager message above inline_limit", Prior{delay, "20ns", "10us", "0.6us"});
  keys.add(mpi + "eager_limit", eager_limit, as::size(),
           "The largest eager message: one that leaves without a handshake", Prior{threshold, "2KiB", "256KiB"});
  keys.add(mpi + "eager_rate", eager_rate, any_rate, "How fast each side copies an eager message through a buffer",
           Prior{rate, "0.1GB/s", "200GB/s", "8GB/s"});
  keys.add(mpi + "fragment", fragment, as::size(),
           "Beyond this much of an eager message, copying overlaps the transfer");
  keys.add(mpi + "rendezvous_overhead", rendezvous_overhead, as::time(),
           "The time for which a message above eager_limit occupies its sender", Prior{delay, "50ns", "100us", "1us"});
  keys.add(mpi + "rails", rails, as::integer(1, 64), "How many NICs a message above eager_limit is striped over");
  keys.add(mpi + "exchange_window", exchange_window, as::size(), "Beyond this, two messages that cross take turns",
           Prior{threshold, "512KiB", "1GiB", "8MiB"});
  keys.add(mpi + "node_rate", node_rate, any_rate, "A limit on each message within a node",
           for_host({rate, "0.2GB/s", "1TB/s", "10GB/s", 2}));
  keys.add(mpi + "network_rate", network_rate, any_rate, "A limit on each message between nodes",
           Prior{rate, "0.1GB/s", "500GB/s", "25GB/s", 1});
  keys.add(mpi + "piece_overhead", piece_overhead, as::time(),
           "The time to pack or unpack each piece of a scattered message", Prior{delay, "1ns", "2us", "20ns"});
  keys.add(mpi + "latency", latency, as::time(), "For host buffers, in place of `latency`",
           for_host({delay, "100ns", "1ms", "1us", 1}));
  keys.add(mpi + "node_latency", node_latency, as::time(), "For host buffers, in place of `node.latency`",
           for_host({delay, "20ns", "50us", "0.3us", 1}));
  keys.add(mpi + "copy_rate", copy_rate, any_rate, "For host buffers, in place of `copy_rate`",
           for_host({rate, "0.2GB/s", "10TB/s", "10GB/s", 2}));
  keys.add(mpi + "reduce_rate", reduce_rate, any_rate, "For host buffers, in place of `reduce_rate`",
           for_host({rate, "0.1GB/s", "10TB/s", "8GB/s", 2}));
  keys.add(mpi + "memory_bandwidth", memory_bandwidth, any_rate,
           "A limit on the copies and sums of a node's ranks together", Prior{rate, "2GB/s", "5TB/s", "100GB/s"});
  cache.declare(keys, mpi, "a node", {threshold, "1MiB", "512MiB", "32MiB"}, {share, "1", "8", "1.5"});
  keys.add(mpi + "mmap_threshold", mmap_threshold, as::size(), "From this size a temporary buffer is new in each call");
  keys.add(mpi + "touch_rate", touch_rate, any_rate, "How fast the pages of a new buffer are mapped and registered",
           Prior{rate, "0.2GB/s", "200GB/s", "5GB/s"});
  keys.add(mpi + "gpu_buffers", gpu_buffers, as::flag(), "Whether calls pass GPU memory, which reductions stage");
  keys.add(mpi + "gpu_overhead", gpu_overhead, as::time(),
           "The time for each side to copy an eager message out of or into a GPU",
           if_staged({delay, "100ns", "100us", "2us", 2}));
  keys.add(mpi + "gpu_rate", gpu_rate, any_rate, "A limit on each message between GPU buffers",
           if_staged({rate, "0.2GB/s", "1TB/s", "10GB/s", 2}));
  keys.add(mpi + "gpu_read_rate", gpu_read_rate, any_rate,
           "How fast the CPU reads an eager message out of a GPU, to pass it on within the node",
           if_staged({rate, "0.01GB/s", "50GB/s", "0.5GB/s", 2}));
  keys.add(mpi + "staging_overhead", staging_overhead, as::time(),
           "The fixed time for a reduction to move to the host and back", if_staged({delay, "1us", "1ms", "10us", 2}));
  keys.add(mpi + "staging_rate", staging_rate, any_rate,
           "How fast a reduction's data moves between GPU and host, each way",
           if_staged({rate, "0.2GB/s", "500GB/s", "10GB/s", 2}));
  keys.add("software.openmpi.version", openmpi_release, Type<Release>{"a version", parse_openmpi_release},
           "The Open MPI release whose choices are modelled; from 5.0 on they are node-aware");
}

}  // namespace collsim
