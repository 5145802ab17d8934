#include "platform/software.hpp"

#include <algorithm>

namespace collsim {

void Software::declare_overheads(Keys& keys, const std::string& section, const Prior& call, const Prior& send,
                                 const std::optional<Prior>& receive) {
  keys.add(section + "call_overhead", call_overhead, as::time(), "Paid by each rank on entering a call", call);
  keys.add(section + "send_overhead", send_overhead, as::time(), "Occupies the sender, for each message", send);
  keys.add(section + "receive_overhead", receive_overhead, as::time(), "Occupies the receiver, for each message",
           receive);
}

double Cache::time_factor(const Call& call, double sharers) const {
  if (size == Bytes()) return 1;
  const Bytes buffers = call.element * (call.input_count(call.root) + call.output_count(call.root));
  const double load = sharers * static_cast<double>(buffers.value()) / static_cast<double>(size.value());
  const double hits = std::clamp(2 - load, 0.0, 1.0);
  return hits / speedup + (1 - hits);
}

void Cache::declare(Keys& keys, const std::string& section, const std::string& whose, const Prior& size_prior,
                    const Prior& speedup_prior) {
  keys.add(section + "cache_size", size, as::size(), "The input and output that fit the cache of " + whose, size_prior);
  keys.add(section + "cache_speedup", speedup, as::number(0.1, 1000), "How much faster work on them then is",
           speedup_prior);
}

void SoftwareStack::declare(Keys& keys) {
  keys.add("software.delay_scale", delay_scale, as::number(0, 1e6), "Multiplies every overhead and latency");
  for (const auto& section : sections) section->declare(keys);
}

}  // namespace collsim
