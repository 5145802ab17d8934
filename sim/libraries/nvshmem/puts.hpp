#pragma once

#include "algorithms/algorithm.hpp"

namespace collsim::nvshmem {

/// One-sided operations as the threads of a call make them. The builder's traits are restored when it goes.
class Puts {
 public:
  /// The blocks that perftest launches for its collectives and for its puts.
  static constexpr int collective_block = 256;
  static constexpr int full_block = 1024;

  Puts(Builder& builder, const Problem& problem, int block_threads = collective_block);
  Puts(const Puts&) = delete;
  Puts& operator=(const Puts&) = delete;
  ~Puts() { b_.use(before_); }

  /// Whether `from` can store into the memory of `to`; if not, its puts go through the proxy.
  bool is_mapped(Rank from, Rank to) const { return slots_[from].domain == slots_[to].domain; }

  int threads() const { return threads_; }

  enum class Format {
    plain,
    ll,           ///< a flag beside every 4 bytes
    with_signal,  ///< followed by 8 bytes that say it is there
  };

  OpId put(Rank from, Rank to, const Span& source, const Span& target, Format format);
  /// A copy by the same threads within one PE; nothing if the spans are the same memory.
  void copy(const Span& source, const Span& target, Format format = Format::plain);
  /// A round in which `rank` waits until these puts of its own have landed, and fences.
  void quiet(Rank rank, const std::vector<OpId>& puts);
  /// A dissemination barrier of all PEs.
  void barrier(int radix);

 private:
  void prepare(Transport transport, Format format);

  Builder& b_;
  const std::vector<Slot>& slots_;
  Traits before_;
  int threads_;
  bool all_mapped_;
};

}  // namespace collsim::nvshmem
