#include "libraries/nccl/schedules/channels.hpp"

#include <bit>

namespace collsim::nccl {
namespace {

constexpr int fifo_slots = 8;

// Until 2.18, a deep tree took smaller chunks, to fill sooner.
Bytes simple_tree_chunk(Bytes share, const Search& search) {
  const int depth = search.gpus - 2 + static_cast<int>(std::bit_width(static_cast<unsigned>(search.node_count())));
  Bytes chunk = 512_KiB;
  if (search.setup.release > 18) return chunk;
  for (const auto& [wanted, floor] : {std::pair(8, 128_KiB), std::pair(4, 64_KiB), std::pair(1, 32_KiB)})
    while (share / chunk < wanted * depth && chunk > floor) chunk = chunk / 2;
  return chunk;
}

Bytes ll128_tree_chunk(Bytes share, const Search& search) {
  const double depth =
      static_cast<double>(std::bit_width(static_cast<unsigned>(search.node_count()))) + 0.1 * search.gpus;
  Bytes chunk = 576'000_B;
  for (const auto& [wanted, floor] : {std::pair(64, 128_KiB), std::pair(16, 32_KiB)})
    while (static_cast<double>(share / chunk) < wanted * depth / search.gpus && chunk > floor) chunk = chunk / 2;
  return 1920_B * (chunk / 1920_B);
}

Bytes nvls_chunk(Bytes share, const Search& search) {
  using Limits = std::vector<std::pair<int, Bytes>>;
  const bool one_node = search.node_count() == 1;
  Bytes chunk = search.node_count() >= 4 ? 64_KiB : 128_KiB;
  for (const auto& [chunks, smaller] :
       one_node ? Limits{{64, 64_KiB}, {8, 32_KiB}, {2, 16_KiB}} : Limits{{4, 64_KiB}, {1, 32_KiB}})
    if (share < chunk * chunks * search.nvls.paths) chunk = std::min(chunk, smaller);
  return chunk;
}

}  // namespace

int default_channels(Method method, const Call& call, const Search& search) {
  if (method.pattern == Pattern::nvls || method.pattern == Pattern::nvls_tree) return search.nvls_channels;
  const Bytes ll_load = method.pattern == Pattern::ring ? 4_KiB * call.ranks : 4_KiB;
  const Bytes least_load = std::array{ll_load, 5_KiB, 32_KiB}[static_cast<size_t>(method.protocol)];
  return static_cast<int>(std::clamp<int64_t>(call.size() / least_load, 1, search.channels));
}

std::vector<Range> channel_shares(Protocol protocol, const Call& call, int channels) {
  const Bytes of_size =
      (call.collective == Collective::allreduce ? 16_KiB : 32_KiB) / (protocol == Protocol::ll ? 4 : 1);
  const Count cell = 16_B * ceil_div(of_size.value(), 16 * blocks_in_size(call.collective, call.ranks)) / call.element;
  const Count each = cell * std::max<Count>(1, ceil_div(ceil_div(call.count, cell), channels));
  std::vector<Range> shares;
  for (Count begin = 0; begin < call.count || shares.empty(); begin += each)
    shares.push_back({begin, std::min(call.count, begin + each)});
  return shares;
}

Transport transport_of(Protocol protocol) { return transports[static_cast<size_t>(protocol)]; }

Launch::Launch(const Problem& asked, Pattern pattern)
    : problem(asked),
      search(asked),
      method{pattern, as::choice<Protocol>("protocol").parse(Value::scalar(asked.settings.word("protocol")))},
      streamed(asked.settings.word("replay") == "stream"),
      channels(static_cast<int>(asked.settings.number("channels"))) {}

std::vector<Bundle> Launch::bundles(const std::vector<int>& routes) const {
  const std::vector<Range> shares = channel_shares(method.protocol, problem.call, channels);
  std::vector<Bundle> all;
  for (size_t channel = 0; channel < shares.size(); ++channel) {
    const Bundle own{routes[channel % routes.size()], shares[channel]};
    const auto alike = std::ranges::find_if(all, [&](const Bundle& other) {
      return streamed && other.route == own.route && other.share.size() == own.share.size();
    });
    if (alike == all.end())
      all.push_back(own);
    else
      ++alike->channels;
  }
  Count begin = 0;
  for (Bundle& bundle : all) {
    bundle.share = Range{0, bundle.share.size()}.shifted(begin);
    begin += bundle.share.size() * bundle.channels;
  }
  return all;
}

// In the middle of a tree's chain, a block sends both up and down. In a ring, it spends one step of each loop on only
// receiving.
int Launch::threads_per_hop() const {
  const Call& call = problem.call;
  if (method.pattern == Pattern::tree) return nccl_block_threads / (search.gpus > 2 ? 2 : 1);
  if (!circles()) return nccl_block_threads;
  const int sends = (call.collective == Collective::allreduce ? 2 : 1) * (call.ranks - 1);
  return nccl_block_threads - nccl_block_threads / (sends + 1);
}

bool Launch::circles() const {
  const Collective collective = problem.call.collective;
  return method.pattern == Pattern::ring && collective != Collective::broadcast && collective != Collective::reduce;
}

Chunking Launch::chunking(const Bundle& bundle) const {
  const Call& call = problem.call;
  const Bytes load = call.element * bundle.share.size() * blocks_in_size(call.collective, call.ranks);
  if (circles() && method.protocol == Protocol::simple)
    return {2_MiB / call.element, 1_MiB / call.element, fifo_slots / 2};

  Bytes chunk = std::array{32_KiB, 576'000_B, 512_KiB}[static_cast<size_t>(method.protocol)];
  if (method.pattern == Pattern::tree && method.protocol == Protocol::ll128) chunk = ll128_tree_chunk(load, search);
  if (method.pattern == Pattern::tree && method.protocol == Protocol::simple) chunk = simple_tree_chunk(load, search);
  if (method.pattern == Pattern::nvls || method.pattern == Pattern::nvls_tree) chunk = nvls_chunk(load, search);
  // Within a node, LL and LL128 pass on each batch of lines that a thread block handles at once.
  const bool by_batches = search.node_count() == 1 && method.protocol != Protocol::simple;
  const Bytes slice = by_batches ? std::min(chunk, nccl_batches[static_cast<size_t>(method.protocol)]) : chunk;
  return {chunk / call.element, slice / call.element, static_cast<int>(fifo_slots * (chunk / slice))};
}

}  // namespace collsim::nccl
