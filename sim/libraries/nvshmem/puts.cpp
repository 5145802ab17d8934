#include "libraries/nvshmem/puts.hpp"

#include <bit>

#include "libraries/nvshmem/costs.hpp"

namespace collsim::nvshmem {
namespace {

constexpr int warp = 32;

int threads_in(const std::string& scope, int block) { return scope == "thread" ? 1 : scope == "warp" ? warp : block; }

}  // namespace

Puts::Puts(Builder& builder, const Problem& problem, int block_threads)
    : b_(builder),
      slots_(problem.machine.slots),
      before_(builder.traits()),
      threads_(threads_in(problem.settings.word("scope"), block_threads)),
      all_mapped_(std::ranges::all_of(builder.ranks(), [&](Rank pe) { return is_mapped(0, pe); })) {}

void Puts::prepare(Transport transport, Format format) {
  Traits traits = b_.traits();
  const auto manner = [](const Traits& t) { return std::tuple(t.transport, t.threads, t.wire_factor, t.signal); };
  traits.transport = transport;
  traits.threads = threads_;
  traits.wire_factor = format == Format::ll ? 2 : 1;
  traits.signal = format == Format::with_signal ? 8_B : 0_B;
  if (manner(traits) != manner(b_.traits())) b_.use(traits);
}

OpId Puts::put(Rank from, Rank to, const Span& source, const Span& target, Format format) {
  prepare(is_mapped(from, to) ? Transport::put : proxy_transport, format);
  return b_.add(Operation::copy(source, target));
}

void Puts::copy(const Span& source, const Span& target, Format format) {
  prepare(Transport::put, format);
  b_.copy(source, target);
}

// It is written as a signal to itself.
void Puts::quiet(Rank rank, const std::vector<OpId>& puts) {
  b_.round("quiet");
  prepare(all_mapped_ ? Transport::put : proxy_transport, Format::with_signal);
  const OpId wait = b_.add(Operation::copy(b_.input(rank)[{}], b_.output(rank)[{}]));
  for (const OpId put : puts) b_.schedule().require(delivered(put), {wait, Step::send});
}

void Puts::barrier(int radix) {
  const int pes = b_.size();
  const bool one_round = all_mapped_ && threads_ > warp && pes <= 32 && std::has_single_bit(static_cast<unsigned>(pes));
  const int64_t k = one_round ? std::max(2, pes) : radix;
  for (int64_t distance = 1; distance < pes; distance *= k) {
    b_.round("barrier");
    for (int j = 1; j < k && j * distance < pes; ++j) {
      // Unless every PE is mapped, even a signal within the node goes through the proxy.
      prepare(all_mapped_ ? Transport::put : proxy_transport, Format::with_signal);
      for (const Rank pe : b_.ranks()) b_.signal(pe, b_.next(pe, static_cast<int>(j * distance)));
    }
  }
}

}  // namespace collsim::nvshmem
