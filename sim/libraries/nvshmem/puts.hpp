#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim::nvshmem {

struct Put {
  Rank from = 0;
  Rank to = 0;
  Span source;
  Span target;
};

/// One-sided operations as the threads of a call make them. The builder's traits are restored when it goes.
class Puts {
 public:
  /// The blocks that perftest launches for its collectives and for its puts.
  static constexpr int collective_block = 256;
  static constexpr int full_block = 1024;
  static constexpr int warp = 32;

  Puts(Builder& builder, const Problem& problem, int block_threads = collective_block);
  Puts(const Puts&) = delete;
  Puts& operator=(const Puts&) = delete;
  ~Puts() { b_.use(before_); }

  /// Whether `from` can store into the memory of `to`; if not, its puts go through the proxy.
  bool is_mapped(Rank from, Rank to) const { return slots_[from].domain == slots_[to].domain; }

  /// Whether the network keeps a signal behind its put.
  bool is_ordered() const { return ordered_; }
  int threads() const { return threads_; }

  enum class Format {
    plain,
    ll,           ///< a flag beside every 4 bytes
    with_signal,  ///< followed by 8 bytes that say it is there
  };

  /// A put that its target waits for in this round.
  OpId put(Rank from, Rank to, const Span& source, const Span& target, Format format);
  /// A copy by the same threads within one PE; nothing if the spans are the same memory.
  void copy(const Span& source, const Span& target, Format format = Format::plain);
  /// A round in which `rank` waits until these puts of its own have landed, and fences.
  void quiet(Rank rank, const std::vector<OpId>& puts);
  /// A dissemination barrier of all PEs, of the problem's `barrier_radix`.
  void sync();
  /// target += source, within one PE.
  void reduce(const Span& source, const Span& target);
  /// Loads the sum of every PE's `source` from the switch.
  void load_sum(const Span& source, const Span& target);

  // For calls in which all PEs put. A target goes on with its own puts, until await_signals() or barrier().

  /// By `threads` of the call's threads; 0 for all.
  void post(Rank from, Rank to, const Span& source, const Span& target, Format format, int threads = 0);
  void post_signal(Rank from, Rank to);
  /// Network puts whose signals could overtake them are signalled after a quiet.
  void post_with_signals(std::string_view phase, const std::vector<Put>& puts);
  /// Through the switch, into every PE's `target`.
  void multicast(Rank from, const Span& source, const Span& target, Format format);
  /// A round for each distance from `first` to before `end`, in which each PE serves the peer that far above it.
  void in_turn(std::string_view phase, int first, int end, const std::function<void(Rank pe, Rank peer)>& serve);
  /// Each PE waits for what was posted to it with a signal or as LL.
  void await_signals(std::string_view phase);
  /// Keeps later signals behind the plain puts that were posted.
  void fence();
  /// Each PE waits for all that it has posted.
  void quiet_all();
  /// That, and then sync().
  void barrier();

 private:
  struct Posted {
    OpId op = 0;
    Format format = Format::plain;
  };

  void prepare(Transport transport, Format format, int threads = 0, std::vector<Rank> group = {});
  void add_quiet(Rank rank, const std::vector<OpId>& puts, bool by_proxy);
  OpId add_posted(Rank from, Operation operation, Format format);

  Builder& b_;
  const std::vector<Slot>& slots_;
  Traits before_;
  int threads_;
  bool all_mapped_;
  bool ordered_;
  const Settings& settings_;
  std::vector<std::vector<Posted>> posted_;  ///< by sender, since its last quiet
  std::vector<std::vector<OpId>> awaited_;   ///< by target
};

}  // namespace collsim::nvshmem
