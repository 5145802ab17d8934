#include "libraries/nccl/hop_costs.hpp"

#include <utility>

#include "libraries/library.hpp"
#include "libraries/nccl/software.hpp"
#include "platform/software.hpp"
#include "schedule/streams.hpp"

namespace collsim {
namespace {

class SlicePricer {
 public:
  SlicePricer(const Platform& platform, const NcclSoftware& nccl, const Traits& traits, Bytes slice, bool spans_network)
      : platform_(platform), nccl_(nccl), traits_(traits), slice_(slice), spans_network_(spans_network) {}

  // Simple and NVLS fence each slice, and pass it on only when it is whole.
  SliceCosts fenced() const {
    constexpr size_t most_heads = 32;
    // NVLS copies a slice for each head into a staging buffer, or out of one.
    const auto heads = static_cast<int64_t>(std::min(most_heads, traits_.group.size()));
    const Seconds staging =
        traits_.transport == nccl::nvls_transport ? slice_ * heads / nccl_.simple.channel_rate : Seconds();
    return {overhead(), bytes() / (heads > 0 ? nccl_.nvls : costs_).efficiency, copying(),
            node_latency() + staging + unloading()};
  }

  // Under LL and LL128, a block waits for the flags of each batch, however empty; its rate covers those waits.
  SliceCosts flagged() const {
    if (!is_ll() || traits_.threads == 0 || !spans_network_) {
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

  bool has_flags() const { return is_ll() || traits_.transport == nccl::ll128_transport; }

 private:
  bool is_ll() const { return traits_.transport == nccl::ll_transport; }

  double bytes() const {
    const double with_flags = std::array{2.0, 128.0 / 120, 1.0, 1.0, 1.0}[protocol_];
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
  bool is_plain_send() const { return traits_.threads == 0 && traits_.transport == nccl::simple_transport; }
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
  const NcclSoftware& nccl_;
  const Traits& traits_;
  Bytes slice_;
  bool spans_network_;  ///< the job does
  double scale_ = platform_.spec().software->delay_scale;
  size_t protocol_ = nccl::index_of(traits_.transport);
  const ProtocolCosts& costs_ =
      *std::array{&nccl_.ll, &nccl_.ll128, &nccl_.simple, &nccl_.nvls, &nccl_.symmetric}[protocol_];
};

}  // namespace

SliceCosts HopPricer::slice_costs(const Operation& op, Bytes slice) const {
  const SlicePricer pricer(platform_, nccl_, schedule_.traits_of(op), slice, spans_network_);
  const std::vector<Slot>& slots = platform_.machine().slots;
  if (slots[op.from].domain != slots[op.to].domain || schedule_.traits_of(op).is_in_fabric())
    return pricer.networked(op.from);
  return pricer.has_flags() ? pricer.flagged() : pricer.fenced();
}

const HopCosts& HopPricer::hop_costs(const Operation& op) {
  const Traits& traits = schedule_.traits_of(op);
  HopCosts& hop = latest_;
  const Key key{op.from, op.to, op.traits, op.count, op.action};
  if (std::exchange(latest_key_, key) == key) return hop;
  find_route(schedule_, platform_, op, hop.route);
  constexpr Bytes largest_slice = 1_MiB;
  constexpr int window = 8;
  const Bytes payload = schedule_.payload(op);
  const int64_t share = ceil_div(payload.value(), traits.channels);
  const int64_t slices = std::max(ceil_div(traits.messages, traits.channels), ceil_div(share, largest_slice.value()));
  const Bytes slice(ceil_div(share, slices));
  const SliceCosts costs = slice_costs(op, slice);
  // The slice was rounded up to whole bytes.
  const double count = payload == Bytes() ? 1.0 * traits.channels
                                          : static_cast<double>(payload.value()) / static_cast<double>(slice.value());
  hop.route.latency = hop.route.latency * platform_.spec().software->delay_scale + costs.latency;
  hop.pause = costs.pause * static_cast<double>(slices);
  hop.bytes = costs.bytes * count + static_cast<double>(traits.signal.value());
  hop.expansion = payload > Bytes() ? costs.bytes / static_cast<double>(slice.value()) : traits.wire_factor;
  hop.cap = unlimited;
  hop.nic_bytes = 0;

  Seconds each = costs.least_time;
  if ((traits.stream == no_stream || is_in_exchange(schedule_, op)) && slices > window)
    each = std::max(each, (each + hop.route.latency) / window);
  if (each > Seconds() && costs.bytes > 0) hop.cap = Rate(costs.bytes * traits.channels / each.value());
  if (!costs.delays_nics() || hop.route.resources.empty()) return hop;

  hop.nics = platform_.network().nic_links(hop.route);
  const Rate nic = std::min(platform_.capacities()[hop.nics[0]], platform_.capacities()[hop.nics[1]]);
  const Seconds occupied = costs.nic_time(nic) * count;
  hop.nic_bytes = nic.value() * occupied.value();
  if (hop.bytes > 0) hop.cap = std::min(hop.cap, Rate(hop.bytes / occupied.value()));
  return hop;
}

}  // namespace collsim
