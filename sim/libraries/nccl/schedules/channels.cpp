#include "libraries/nccl/schedules/channels.hpp"

#include <bit>

namespace collsim::nccl {
namespace {

constexpr int fifo_slots = 8;

// For each pair in turn, halves the chunk while the share has fewer chunks than the one, down to the other.
Bytes halved(Bytes chunk, Bytes share, std::initializer_list<std::pair<int, Bytes>> wanted_and_floors) {
  for (const auto& [wanted, floor] : wanted_and_floors)
    while (share / chunk < wanted && chunk > floor) chunk = chunk / 2;
  return chunk;
}

Bytes simple_tree_chunk(Bytes share, const Search& search) {
  const int depth = search.gpus - 2 + static_cast<int>(std::bit_width(static_cast<unsigned>(search.node_count())));
  if (!search.shrinks_tree_chunks) return 512_KiB;
  return halved(512_KiB, share, {{8 * depth, 128_KiB}, {4 * depth, 64_KiB}, {depth, 32_KiB}});
}

Bytes ll128_tree_chunk(Bytes share, const Search& search) {
  const double depth =
      static_cast<double>(std::bit_width(static_cast<unsigned>(search.node_count()))) + 0.1 * search.gpus;
  Bytes chunk = 576'000_B;
  for (const auto& [wanted, floor] : {std::pair(64, 128_KiB), std::pair(16, 32_KiB)})
    while (static_cast<double>(share / chunk) < wanted * depth / search.gpus && chunk > floor) chunk = chunk / 2;
  return 1920_B * (chunk / 1920_B);
}

Bytes largest_nvls_tree_chunk(const Search& search, const Machine& machine) {
  const bool two_nodes = search.node_count() == 2;
  if (search.generation < Gpu::blackwell) return search.node_count() >= 4 ? 64_KiB : 128_KiB;
  if (two_nodes && search.gpus <= 4) return 256_KiB;
  return !machine.node.nics_on_cpu || (two_nodes && search.gpus >= 16) ? 64_KiB : 128_KiB;
}

Bytes nvls_chunk(Bytes share, const Launch& launch) {
  using Limits = std::vector<std::pair<int, Bytes>>;
  const Search& search = launch.search;
  const bool is_tree = launch.method.pattern == Pattern::nvls_tree;
  Bytes chunk = is_tree ? largest_nvls_tree_chunk(search, launch.problem.machine) : 128_KiB;
  const double algorithm_bandwidth = search.nvls.paths * search.nvls.inter / 2;
  if (!is_tree && search.node_count() > 1 && algorithm_bandwidth < 150) chunk = 32_KiB;
  for (const auto& [chunks, smaller] :
       is_tree ? Limits{{4, 64_KiB}, {1, 32_KiB}} : Limits{{64, 64_KiB}, {8, 32_KiB}, {2, 16_KiB}})
    if (share < chunk * chunks * search.nvls.paths) chunk = std::min(chunk, smaller);
  return chunk;
}

Bytes collnet_direct_chunk(Bytes share, const Search& search) {
  const int heads = search.collnet.paths;
  return halved(512_KiB, share, {{128 * heads, 128_KiB}, {16 * heads, 32_KiB}});
}

Bytes collnet_chain_chunk(Bytes share, const Search& search) {
  return halved(256_KiB, share, {{64 * search.gpus, 128_KiB}, {8 * search.gpus, 64_KiB}, {search.gpus, 32_KiB}});
}

// A chain that is faster than its NIC gets half as many channels again.
int collnet_channels(const Search& search) {
  const bool grows =
      search.has_collnet && search.gpus > 1 && search.tree.intra > search.tree.inter && search.setup.max_channels == 0;
  return std::min(search.channel_limit, search.channels + (grows ? search.channels / 2 : 0));
}

int collnet_direct_channels(const Call& call, const Search& search) {
  int channels = collnet_channels(search);
  for (Bytes least = 320_KiB; channels > 1 && call.size() < least * channels * search.collnet.paths; --channels)
    if (channels == 24 || channels == 12 || channels == 6 || channels == 3) least = least / 2;
  return channels;
}

}  // namespace

int default_channels(Method method, const Call& call, const Search& search) {
  if (method.pattern == Pattern::collnet_direct) return collnet_direct_channels(call, search);
  if (method.pattern == Pattern::nvls && search.node_count() > 1)
    return std::min(collnet_channels(search), search.nvls_channels);
  if (method.pattern == Pattern::nvls || method.pattern == Pattern::nvls_tree) return search.nvls_channels;
  const Bytes ll_load = 8_B * search.block_threads * (method.pattern == Pattern::ring ? call.ranks : 1);
  const Bytes least_load =
      std::array{ll_load, 5_KiB, 64_B * search.block_threads}[static_cast<size_t>(method.protocol)];
  return static_cast<int>(std::clamp<int64_t>(call.size() / least_load, 1, collnet_channels(search)));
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
// receiving. Under CollNet's direct algorithm, it serves all the heads in both directions.
int Launch::threads_per_hop() const {
  const Call& call = problem.call;
  if (method.pattern == Pattern::tree || method.pattern == Pattern::collnet_chain)
    return nccl_block_threads / (search.gpus > 2 ? 2 : 1);
  if (method.pattern == Pattern::collnet_direct)
    return nccl_block_threads / (search.gpus > 2 ? 2 : 1) / search.collnet.paths;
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

  Bytes chunk = std::array{search.ll_slot, 576'000_B, 512_KiB}[static_cast<size_t>(method.protocol)];
  if (method.pattern == Pattern::tree && method.protocol == Protocol::ll128) chunk = ll128_tree_chunk(load, search);
  if (method.pattern == Pattern::tree && method.protocol == Protocol::simple) chunk = simple_tree_chunk(load, search);
  if (method.pattern == Pattern::nvls || method.pattern == Pattern::nvls_tree) chunk = nvls_chunk(load, *this);
  if (method.pattern == Pattern::collnet_direct) chunk = collnet_direct_chunk(load, search);
  if (method.pattern == Pattern::collnet_chain) chunk = collnet_chain_chunk(load, search);
  // Within a node, LL and LL128 pass on each batch of lines that a thread block handles at once.
  const bool by_batches = search.node_count() == 1 && method.protocol != Protocol::simple;
  const Bytes slice = by_batches ? std::min(chunk, nccl_batches[static_cast<size_t>(method.protocol)]) : chunk;
  return {chunk / call.element, slice / call.element, static_cast<int>(fifo_slots * (chunk / slice))};
}

}  // namespace collsim::nccl
