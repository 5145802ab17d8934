#include "algorithms/patterns.hpp"

#include <utility>

namespace collsim::textbook {

Span source_of(const Builder& b, Rank from, Rank to) { return b.input(from)[b.call().sent_block(from, to)]; }
Span target_of(const Builder& b, Rank from, Rank to) { return b.output(to)[b.call().received_block(from, to)]; }

void send_block(Builder& b, Rank from, Rank to) { b.copy(source_of(b, from, to), target_of(b, from, to)); }

void copy_own_blocks(Builder& b) {
  b.round("copy");
  for (const Rank r : b.ranks()) send_block(b, r, r);
}

void copy_root_block(Builder& b) {
  b.round("copy");
  send_block(b, b.root(), b.root());
}

void copy_rotated(Builder& b, const Span& source, const Span& target, Count first) {
  const Count rest = source.count - first;
  b.copy(source[{first, source.count}], target[{0, rest}]);
  b.copy(source[{0, first}], target[{rest, source.count}]);
}

Blocks equal_blocks(const Builder& b) { return split_evenly(b.count() * b.size(), b.size()); }

void sum_round_ring(Builder& b, const std::function<Range(int block)>& part_of, int shift) {
  for (int step = 0; step < b.size() - 1; ++step) {
    b.round("reduce-scatter");
    for (const Rank r : b.ranks()) b.reduce(r, b.next(r), part_of(b.next(r, shift - step)));
  }
}

void sum_round_ring(Builder& b, const Blocks& blocks, int shift) {
  const auto whole = [&](int block) { return blocks[block]; };
  sum_round_ring(b, whole, shift);
  if (b.size() > 1) b.cut_into(blocks);
}

void share_round_ring(Builder& b, const Blocks& blocks, int shift) {
  for (int step = 0; step < b.size() - 1; ++step) {
    b.round("allgather");
    if (step == 0) b.cut_into(blocks);
    for (const Rank r : b.ranks()) b.copy(r, b.next(r), blocks.wrapped(r + shift - step));
  }
}

void exchange_groups(Builder& b, std::string_view phase, int distance,
                     const std::function<void(int from, int to, Range group)>& send) {
  const int p = b.size();
  const auto group_of = [&](int v) { return Range{v & -distance, std::min(p, (v & -distance) + distance)}; };
  b.round(phase);
  for (int v = 0; v < p; ++v)
    if ((v ^ distance) < p) send(v, v ^ distance, group_of(v));

  const int lower = (p - 1) & (-2 * distance);
  const int partnered = p - lower - distance;
  if (partnered <= 0 || partnered == distance) return;
  for (int hop = distance / 2; hop > 0; hop /= 2) {
    b.round(phase);
    for (int v = lower; v < lower + distance; ++v)
      if (const int place = v % (2 * hop); place < std::min(hop, partnered) && place + hop >= partnered)
        send(v, v + hop, group_of(lower + distance));
  }
}

std::optional<OpId> RequestWindow::post(Rank rank, OpId request) {
  if (width_ == 0) return std::nullopt;
  const size_t turn = posted_[rank]++;
  const OpId oldest = std::exchange(recent_[rank * width_ + turn % width_], request);
  return turn < width_ ? std::nullopt : std::optional(oldest);
}

}  // namespace collsim::textbook
