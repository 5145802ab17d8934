#include "platform/software.hpp"

#include <algorithm>

namespace collsim {
namespace {

SiteChoice parse_site_choice(const Value& value) {
  auto choice = read_record<SiteChoice>(value);
  for (const std::string key : {"library", "collective", "algorithm"})
    if (!value.find(key)) value.fail("the choice needs '" + key + "'");
  choice.where = value.where;
  return choice;
}

}  // namespace

bool SiteChoice::covers(Library caller, const Call& call) const {
  const Bytes block = call.element * call.count;
  return caller == library && call.collective == collective && block >= from && (!to || block <= *to);
}

void SiteChoice::declare(Keys& keys) {
  keys.add("library", library, as::choice<Library>("library"), "Whose selector it overrules");
  keys.add("collective", collective, as::collective(), "For which collective");
  keys.add("from", from, as::size(), "The smallest size; of one block, where a buffer has one for each rank");
  keys.add("to", to, as::size(), "The largest size");
  keys.add("algorithm", algorithm, as::text(), "What runs there, if it can");
}

void Software::declare_overheads(Keys& keys, const std::string& section, const Prior& call, const Prior& send,
                                 const std::optional<Prior>& receive) {
  keys.add(section + "call_overhead", call_overhead, as::time(), "The time that each rank spends on entering a call",
           call);
  keys.add(section + "send_overhead", send_overhead, as::time(), "The time for which each message occupies its sender",
           send);
  keys.add(section + "receive_overhead", receive_overhead, as::time(),
           "The time for which each message occupies its receiver", receive);
}

double Cache::hits(const Call& call, double sharers) const {
  if (size == Bytes()) return 0;
  const Bytes buffers = call.element * (call.input_count(call.root) + call.output_count(call.root));
  const double load = sharers * static_cast<double>(buffers.value()) / static_cast<double>(size.value());
  return std::clamp(2 - load, 0.0, 1.0);
}

double Cache::time_factor(const Call& call, double sharers) const {
  const double share = hits(call, sharers);
  return share / speedup + (1 - share);
}

void Cache::declare(Keys& keys, const std::string& section, const std::string& whose, const Prior& size_prior,
                    const Prior& speedup_prior) {
  keys.add(section + "cache_size", size, as::size(), "The input and output that fit the cache of " + whose, size_prior);
  keys.add(section + "cache_speedup", speedup, as::number(0.1, 1000),
           "How many times faster copies and sums are on buffers within cache_size", speedup_prior);
}

void SoftwareStack::declare(Keys& keys) {
  keys.add("software.delay_scale", delay_scale, as::number(0, 1e6), "Multiplies every overhead and latency");
  keys.add("software.choices", choices, as::list_of(map_like<SiteChoice>(parse_site_choice)),
           "Where this site's library takes another algorithm on several nodes than its selector would");
  for (const auto& section : sections) section->declare(keys);
  training.declare(keys);
}

}  // namespace collsim
