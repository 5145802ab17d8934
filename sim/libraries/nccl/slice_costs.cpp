#include "libraries/nccl/slice_costs.hpp"

#include "libraries/library.hpp"
#include "libraries/nccl/software.hpp"
#include "platform/software.hpp"

namespace collsim {
namespace {

class SlicePricer {
 public:
  SlicePricer(const Platform& platform, const Traits& traits, Bytes slice)
      : platform_(platform), traits_(traits), slice_(slice) {}

  // Simple and NVLS fence each slice, and pass it on only when it is whole.
  SliceCosts fenced() const {
    constexpr size_t most_heads = 32;
    // NVLS copies a slice for each head into a staging buffer, or out of one.
    const auto heads = static_cast<int64_t>(std::min(most_heads, traits_.group.size()));
    const Seconds staging = slice_ * heads / nccl_.simple.channel_rate;
    return {overhead(), bytes() / costs_.efficiency, copying(), node_latency() + staging + unloading()};
  }

  // Under LL and LL128, a block waits for the flags of each batch, however empty; its rate covers those waits.
  SliceCosts flagged() const {
    const bool spans_network = platform_.nodes() > platform_.spec().node.domain;
    if (!is_ll() || traits_.threads == 0 || !spans_network) {
      const Seconds waits = overhead() + node_latency() * batches();
      return {waits, bytes() / costs_.efficiency, std::max(Seconds(), copying() - waits)};
    }
    // There a slice of LL is what the proxy ships, and the network's hops hold it to the block's rate. Within a node,
    // it trails the hop before by only one batch.
    const Seconds lag = std::min(slice_, nccl_batches[protocol_]) / costs_.channel_rate;
    return {overhead(), bytes() / costs_.efficiency, std::max(Seconds(), lag - node_latency()), node_latency()};
  }

  // The block fills a buffer, from which the NIC sends while the block fills the next. The flow takes the longer of
  // the two; the shorter is latency, unless LL lets the block fill the buffer as the data reaches it.
  SliceCosts networked(Rank sender) const {
    const double nic = platform_.spec().network.usable().value();
    const Seconds filling = overhead() + std::max(copying(), has_flags() ? node_latency() * batches() : Seconds());
    const Seconds shipping = slice_ / costs_.network_rate;
    const Seconds sending = std::max(shipping, nic > 0 ? Seconds(bytes() / nic) : Seconds());
    const bool is_eager = !nccl_.eager_limit || bytes() <= static_cast<double>(nccl_.eager_limit->value());
    const Seconds latency = (costs_.network_latency + (is_eager ? Seconds() : nccl_.rendezvous_latency)) * scale_;
    const Seconds gap =
        std::max(is_eager ? Seconds() : nccl_.rendezvous_gap, is_far(sender) ? nccl_.far_nic_gap : Seconds());
    return {.bytes = bytes(),
            .least_time = std::max(filling, shipping),
            .latency = latency + unloading() + (is_ll() ? Seconds() : std::min(filling, sending)),
            .nic_overhead = nccl_.message_overhead * scale_,
            .nic_gap = gap * scale_};
  }

  bool has_flags() const { return traits_.transport < Transport::simple; }

 private:
  bool is_ll() const { return traits_.transport == Transport::ll; }

  double bytes() const {
    const double with_flags = std::array{2.0, 128.0 / 120, 1.0, 1.0}[protocol_];
    return static_cast<double>(slice_.value()) * traits_.wire_factor * with_flags;
  }

  double batches() const {
    return static_cast<double>(std::max<int64_t>(1, ceil_div(slice_.value(), nccl_batches[protocol_].value())));
  }

  Seconds copying() const {
    const double share_of_block = traits_.threads > 0 ? 1.0 * traits_.threads / nccl_block_threads : 1;
    return slice_ / (costs_.channel_rate * share_of_block);
  }

  // A collective's kernel keeps a warp apart to post slices, and its copy out of a FIFO is the next hop's sending.
  bool is_plain_send() const { return traits_.threads == 0 && traits_.transport == Transport::simple; }
  Seconds unloading() const { return is_plain_send() ? copying() : Seconds(); }
  Seconds overhead() const {
    return (costs_.slice_overhead + (is_plain_send() ? nccl_.send_overhead : Seconds())) * scale_;
  }
  Seconds node_latency() const { return costs_.node_latency * scale_; }

  // LL's buffer is in host memory, where the proxy can read its flags, and so may lie across the sockets.
  bool is_far(Rank sender) const {
    const Machine& machine = platform_.machine();
    if (!is_ll() || traits_.rail == any_rail || !machine.node.nics_on_cpu) return false;
    const std::vector<int>& near = machine.nics_near(sender);
    return std::ranges::find(near, traits_.rail) == near.end();
  }

  const Platform& platform_;
  const Traits& traits_;
  Bytes slice_;
  const NcclSoftware& nccl_ = platform_.spec().software->get<NcclSoftware>();
  double scale_ = platform_.spec().software->delay_scale;
  size_t protocol_ = static_cast<size_t>(traits_.transport) - static_cast<size_t>(Transport::ll);
  const ProtocolCosts& costs_ = *std::array{&nccl_.ll, &nccl_.ll128, &nccl_.simple, &nccl_.nvls}[protocol_];
};

}  // namespace

SliceCosts slice_costs(const Platform& platform, const Operation& hop, const Traits& traits, Bytes slice) {
  const SlicePricer pricer(platform, traits, slice);
  const std::vector<Slot>& slots = platform.machine().slots;
  if (slots[hop.from].domain != slots[hop.to].domain) return pricer.networked(hop.from);
  return pricer.has_flags() ? pricer.flagged() : pricer.fenced();
}

Seconds launch_time(const Platform& platform, int channels) {
  const SoftwareStack& software = *platform.spec().software;
  const NcclSoftware& nccl = software.get<NcclSoftware>();
  return (nccl.launch_time + nccl.launch_time_per_channel * channels) * nccl.gpus_per_thread * software.delay_scale;
}

}  // namespace collsim
