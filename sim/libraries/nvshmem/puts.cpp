#include "libraries/nvshmem/puts.hpp"

#include <utility>

#include "core/powers.hpp"
#include "libraries/nvshmem/costs.hpp"
#include "libraries/nvshmem/parameters.hpp"

namespace collsim::nvshmem {
namespace {

int threads_in(const std::string& scope, int block) {
  return scope == "thread" ? 1 : scope == "warp" ? Puts::warp : block;
}

}  // namespace

Puts::Puts(Builder& builder, const Problem& problem, int block_threads)
    : b_(builder),
      slots_(problem.machine.slots),
      before_(builder.traits()),
      threads_(threads_in(problem.settings.word("scope"), block_threads)),
      all_mapped_(is_direct(problem.machine)),
      ordered_(!problem.software || problem.software->get<NvshmemSoftware>().ordered),
      settings_(problem.settings),
      posted_(builder.size()),
      awaited_(builder.size()) {}

void Puts::prepare(Transport transport, Format format, int threads, std::vector<Rank> group) {
  Traits traits = b_.traits();
  traits.transport = transport;
  traits.threads = threads > 0 ? threads : threads_;
  traits.wire_factor = format == Format::ll ? 2 : 1;
  traits.signal = format == Format::with_signal ? 8_B : 0_B;
  traits.group = std::move(group);
  if (traits != b_.traits()) b_.use(traits);
}

OpId Puts::put(Rank from, Rank to, const Span& source, const Span& target, Format format) {
  prepare(is_mapped(from, to) ? Transport::put : proxy_transport, format);
  return b_.add(Operation::copy(source, target));
}

void Puts::copy(const Span& source, const Span& target, Format format) {
  prepare(Transport::put, format);
  b_.copy(source, target);
}

void Puts::quiet(Rank rank, const std::vector<OpId>& puts) {
  b_.round("quiet");
  add_quiet(rank, puts, !all_mapped_);
}

// It is written as a signal to itself.
void Puts::add_quiet(Rank rank, const std::vector<OpId>& puts, bool by_proxy) {
  prepare(by_proxy ? proxy_transport : Transport::put, Format::with_signal);
  const OpId wait = b_.add(Operation::copy(b_.input(rank)[{}], b_.output(rank)[{}]));
  for (const OpId put : puts) b_.schedule().require(delivered(put), {wait, Step::send});
}

void Puts::sync() {
  const int pes = b_.size();
  const bool one_round = all_mapped_ && threads_ > warp && pes <= 32 && is_power_of_two(pes);
  const int64_t k = one_round ? std::max(2, pes) : settings_.number("barrier_radix");
  for (int64_t distance = 1; distance < pes; distance *= k) {
    b_.round("barrier");
    for (int j = 1; j < k && j * distance < pes; ++j) {
      // Unless every PE is mapped, even a signal within the node goes through the proxy.
      prepare(all_mapped_ ? Transport::put : proxy_transport, Format::with_signal);
      for (const Rank pe : b_.ranks()) b_.signal(pe, b_.next(pe, static_cast<int>(j * distance)));
    }
  }
}

void Puts::reduce(const Span& source, const Span& target) {
  prepare(Transport::put, Format::plain);
  b_.add(Operation::reduce(source, target, target));
}

void Puts::load_sum(const Span& source, const Span& target) {
  prepare(Transport::put, Format::plain, 0, b_.job_ranks());
  Operation load = Operation::copy(source, target);
  load.action = Action::switch_reduce;
  b_.add(load);
}

OpId Puts::add_posted(Rank from, Operation operation, Format format) {
  const OpId op = b_.add_unawaited(operation);
  posted_[from].push_back({op, format});
  return op;
}

void Puts::post(Rank from, Rank to, const Span& source, const Span& target, Format format, int threads) {
  prepare(is_mapped(from, to) ? Transport::put : proxy_transport, format, threads);
  const OpId op = add_posted(from, Operation::copy(source, target), format);
  if (format != Format::plain) awaited_[to].push_back(op);
}

void Puts::post_signal(Rank from, Rank to) {
  post(from, to, b_.input(from)[{}], b_.output(to)[{}], Format::with_signal);
}

void Puts::post_with_signals(std::string_view phase, const std::vector<Put>& puts) {
  const auto is_joined = [&](const Put& put) { return ordered_ || is_mapped(put.from, put.to); };
  b_.round(phase);
  for (const Put& put : puts)
    post(put.from, put.to, put.source, put.target, is_joined(put) ? Format::with_signal : Format::plain);
  if (std::ranges::all_of(puts, is_joined)) return;
  fence();
  b_.round("signal");
  for (const Put& put : puts)
    if (!is_joined(put)) post_signal(put.from, put.to);
}

void Puts::multicast(Rank from, const Span& source, const Span& target, Format format) {
  std::vector<Rank> group = b_.job_ranks();
  if (b_.same_memory(source, target)) std::erase(group, source.rank);
  prepare(Transport::put, format, 0, std::move(group));
  Operation operation = Operation::copy(source, target);
  operation.action = Action::multicast;
  const OpId op = add_posted(from, operation, format);
  if (format != Format::plain)
    for (std::vector<OpId>& awaited : awaited_) awaited.push_back(op);
}

void Puts::in_turn(std::string_view phase, int first, int end, const std::function<void(Rank, Rank)>& serve) {
  for (int distance = first; distance < end; ++distance) {
    b_.round(phase);
    for (const Rank pe : b_.ranks()) serve(pe, b_.next(pe, distance));
  }
}

void Puts::await_signals(std::string_view phase) {
  if (std::ranges::all_of(awaited_, &std::vector<OpId>::empty)) return;
  b_.round(phase);
  prepare(Transport::put, Format::plain);
  for (const Rank pe : b_.ranks()) {
    if (awaited_[pe].empty()) continue;
    const OpId wait = b_.add(Operation::on(b_.job_rank(pe), Action::wait));
    for (const OpId op : std::exchange(awaited_[pe], {})) b_.schedule().require(delivered(op), {wait, Step::send});
  }
}

// Only a network that keeps no order makes it ask the proxy.
void Puts::fence() {
  b_.round("fence");
  for (const Rank pe : b_.ranks()) {
    std::vector<OpId> plain;
    for (const Posted& put : posted_[pe])
      if (put.format == Format::plain) plain.push_back(put.op);
    if (!plain.empty()) add_quiet(pe, plain, !all_mapped_ && !ordered_);
    std::erase_if(posted_[pe], [](const Posted& put) { return put.format == Format::plain; });
  }
}

void Puts::quiet_all() {
  b_.round("quiet");
  for (const Rank pe : b_.ranks()) {
    std::vector<OpId> all;
    for (const Posted& put : std::exchange(posted_[pe], {})) all.push_back(put.op);
    add_quiet(pe, all, !all_mapped_);
  }
}

void Puts::barrier() {
  quiet_all();
  sync();
}

}  // namespace collsim::nvshmem
