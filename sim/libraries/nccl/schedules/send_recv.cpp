#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "algorithms/patterns.hpp"
#include "libraries/nccl/schedules/kernel.hpp"
#include "libraries/nccl/schedules/schedules.hpp"
#include "platform/network.hpp"
#include "schedule/limits.hpp"

namespace collsim::nccl {
namespace {

constexpr int rounds_at_once_on_channel = 8;

int power_of_two_from(int least) { return static_cast<int>(std::bit_ceil(static_cast<unsigned>(least))); }

// Ranks form groups. A rank goes through the groups at triangular offsets, and through each group from its own place.
class PeerOrder {
 public:
  explicit PeerOrder(const Search& search) : group_(search.node_count() == 1 ? search.gpus : 8) {
    for (const Node& node : search.nodes) {
      group_ = std::gcd(group_, static_cast<int>(node.ranks.size()));
      ranks_.insert(ranks_.end(), node.ranks.begin(), node.ranks.end());
    }
    const int groups = static_cast<int>(ranks_.size()) / group_;
    const int64_t period = power_of_two_from(groups);
    for (int64_t x = 0; x < period; ++x)
      if (const int64_t offset = x * (x + 1) / 2 % period; offset < groups)
        offsets_.push_back(static_cast<int>(offset));
  }

  Rank rank_at(int place) const { return ranks_[place]; }
  Rank peer(int place, int round) const {
    const size_t group = (place / group_ + offsets_[round / group_]) % offsets_.size();
    return ranks_[group * group_ + (place + round) % group_];
  }

 private:
  int group_;
  std::vector<Rank> ranks_;
  std::vector<int> offsets_;
};

bool sends_to(const Builder& b, Rank from, Rank to) {
  switch (b.call().collective) {
    case Collective::gather:
    case Collective::gatherv: return to == b.root();
    case Collective::scatter:
    case Collective::scatterv: return from == b.root();
    case Collective::sendrecv: return to == b.next(from);
    case Collective::send: return from == b.root() && to == b.next(from);
    default: return true;
  }
}

// The blocks that send also copy a rank's own part, and send nothing meanwhile. In place, there is nothing to copy.
std::optional<OpId> copy_own_block(Builder& b, const Span& source, const Span& target) {
  const size_t before = b.schedule().operations.size();
  b.copy(source, target);
  const size_t after = b.schedule().operations.size();
  return after > before ? std::optional(static_cast<OpId>(after - 1)) : std::nullopt;
}

// With PXN, a message crosses to the rail of its target before it leaves the node.
int rail_towards(const Machine& machine, Rank to) {
  const int device = machine.slots[to].device;
  const std::vector<int>& nics = machine.nics_near(to);
  return nics.empty() ? device % machine.node_of(to).nics : nics[device % nics.size()];
}

// A send that is not large takes no more than leaves every peer channels of its own.
int fewest_channels(const Problem& problem, const Search& search) {
  auto channels = static_cast<int>(problem.settings.number("channels"));
  while (channels > 1 && int64_t{channels} * problem.call.ranks > power_of_two_from(search.channels)) channels /= 2;
  return channels;
}

// How NCCL cuts a send: into parts, one a channel, and those into chunks.
class SendSplitter {
 public:
  SendSplitter(const Kernel& kernel, const Problem& problem, const Search& search)
      : kernel_(kernel),
        protocol_(problem.settings.word("protocol")),
        one_node_(search.node_count() == 1),
        most_(static_cast<int>(problem.settings.number("channels"))),
        least_(fewest_channels(problem, search)) {}

  uint32_t traits_for(Bytes size, bool inside, int rail, int stream) {
    const Bytes step = one_node_ ? 512_KiB : 128_KiB;
    int channels = static_cast<int>(std::min<int64_t>(least_, parts_of(size, step / (one_node_ ? 8 : 2))));
    while (size > step * (one_node_ ? 32 : 1) * channels && 2 * channels <= most_) channels *= 2;
    const bool by_ll = protocol_ == "ll" || (protocol_ == "auto" && inside && size <= 16_KiB * channels);
    const Bytes chunk = by_ll ? 32_KiB : inside || size >= step * 8 ? step : size >= step ? step / 2 : step / 4;
    const int64_t messages = channels * parts_of(size, chunk * channels);

    const auto [entry, is_new] = known_.try_emplace({by_ll, channels, messages, rail, stream});
    if (is_new) {
      Traits traits = kernel_.traits(by_ll ? ll_transport : simple_transport);
      traits.channels = channels;
      traits.messages = messages;
      traits.rail = rail;
      traits.stream = stream;
      entry->second = kernel_.schedule().add(std::move(traits));
    }
    return entry->second;
  }

 private:
  static int64_t parts_of(Bytes whole, Bytes part) { return ceil_div(whole.value(), part.value()); }

  const Kernel& kernel_;
  std::string protocol_;
  bool one_node_;
  int most_;
  int least_;
  std::map<std::tuple<bool, int, int64_t, int, int>, uint32_t> known_;
};

// A rank's sends, of which only so many are in flight. Each takes the place of one that has been delivered.
class SendWindow {
 public:
  SendWindow(const Kernel& kernel, Rank rank, size_t width) : kernel_(kernel), rank_(rank), width_(width) {}

  void add(OpId op, std::optional<OpId> own_copy) {
    const Gate gate{op, Step::send};
    if (sent_.size() < width_) {
      kernel_.after_entry(rank_, gate);
      if (own_copy) schedule_.require(delivered(*own_copy), gate);
    } else {
      schedule_.require(delivered(sent_[sent_.size() - width_]), gate);
    }
    sent_.push_back(op);
  }

  size_t size() const { return sent_.size(); }

  void finish() const {
    for (const OpId op : std::span(sent_).last(std::min(width_, sent_.size())))
      kernel_.before_exit(rank_, released(op));
  }

 private:
  const Kernel& kernel_;
  Schedule& schedule_ = kernel_.schedule();
  Rank rank_;
  size_t width_;
  std::vector<OpId> sent_;
};

}  // namespace

int channels_per_peer(const Problem& problem, const Search& search) {
  const int total = power_of_two_from(search.channels);
  if (search.node_count() == 1) return total;
  const NodeOutline& node = problem.machine.node;
  const auto by_rate = static_cast<int>(std::min(64.0, std::ceil(node.nic_rate / gigabytes_per_second(14))));
  int channels = power_of_two_from(std::max(static_cast<int>(node.nearest_nics[0].size()), by_rate));
  while (channels > 1 && channels * ceil_div(problem.call.ranks, rounds_at_once_on_channel) > total) channels /= 2;
  return channels;
}

void send_recv(Builder& b, const Problem& problem) {
  if (!b.call().definition().has_root() && b.call().collective != Collective::sendrecv)
    require_operations_fit(1.0 * b.size() * b.size());
  const Machine& machine = problem.machine;
  const Search search(problem);
  const PeerOrder order(search);
  const auto channels = static_cast<int>(problem.settings.number("channels"));
  const size_t window = rounds_at_once_on_channel * std::max(1, power_of_two_from(search.channels) / channels);
  const bool relays = search.gpus > 1 && search.setup.relays();
  const int peers =
      b.call().collective == Collective::sendrecv || b.call().collective == Collective::send ? 2 : b.size();

  const Kernel kernel(b, "exchange",
                      std::min(power_of_two_from(search.channels), peers * fewest_channels(problem, search)));
  Schedule& schedule = b.schedule();
  const bool is_streamed = b.call().collective == Collective::alltoall && !b.call().uneven &&
                           problem.settings.word("replay") == "stream" && peers - size_t{1} > window;
  const int stream = is_streamed ? schedule.add(Stream{.is_exchange = true}) : no_stream;
  SendSplitter splitter(kernel, problem, search);
  for (int place = 0; place < b.size(); ++place) {
    const Rank from = order.rank_at(place);
    SendWindow sends(kernel, b.job_rank(from), window);
    std::optional<OpId> own_copy;
    for (int round = 0; round < b.size(); ++round) {
      const Rank to = order.peer(place, round);
      if (!sends_to(b, from, to)) continue;
      const Span source = textbook::source_of(b, from, to);
      const Span target = textbook::target_of(b, from, to);
      if (from == to) own_copy = copy_own_block(b, source, target);
      if (from == to || source.count == 0) continue;

      const bool inside = machine.slots[from].domain == machine.slots[to].domain;
      const bool has_follower = sends.size() + window < peers - size_t{1};
      Operation operation = Operation::copy(source, target);
      operation.traits = splitter.traits_for(b.call().element * source.count, inside,
                                             inside || !relays ? any_rail : rail_towards(machine, to),
                                             has_follower && !inside ? stream : no_stream);
      const OpId op = schedule.add(operation);
      kernel.after_entry(target.rank, {op, Step::apply});
      kernel.before_exit(target.rank, delivered(op));
      sends.add(op, own_copy);
    }
    sends.finish();
  }
}

}  // namespace collsim::nccl
