#include "platform/spec.hpp"

#include <fmt/core.h>

#include "core/files.hpp"
#include "core/yaml.hpp"

namespace collsim {
namespace {

constexpr int max_bases = 32;

void declare_link(Keys& keys, const std::string& section, LinkSpec& link, const std::string& what) {
  keys.add(section + "tier", link.tier, as::text(), "What results call traffic through " + what);
  keys.add(section + "bandwidth", link.bandwidth, as::rate(), "The nominal rate of a link to " + what + ", each way");
  keys.add(section + "efficiency", link.efficiency, as::fraction(), "The share of that rate which carries data");
  keys.add(section + "latency", link.latency, as::time(), "From device to device through " + what);
}

Value with_bases_applied(const Value& value, int depth) {
  if (depth > max_bases) value.fail(fmt::format("'base' leads through more than {} files; is it a cycle?", max_bases));
  if (value.is_scalar()) {
    const Value file = load_named(value, "platform");
    if (!file.is_map()) file.fail("a platform file is a map of keys, such as 'base: dgx-h100'");
    return with_bases_applied(file, depth + 1);
  }
  if (!value.is_map()) value.fail_expecting("a platform's name, a path, or a map of keys");
  Value own = nest_dotted_keys(value);
  const Value* base = own.find("base");
  if (!base) return own;
  Value merged = with_bases_applied(*base, depth);
  own.erase("base");
  merged.merge(own);
  return merged;
}

}  // namespace

void PlatformSpec::declare(Keys& keys) {
  add_format_key(keys);
  keys.add("base", std::ignore, as::text(), "The platform whose values this one starts from: a name or a path");
  keys.add("description", description, as::text(), "One line for `collsim list platforms`");
  declare_link(keys, "", network, "the network");
  keys.add("copy_rate", device.copy_rate, as::rate_or_unlimited(), "How fast a device copies within its memory");
  keys.add("reduce_rate", device.reduce_rate, as::rate_or_unlimited(), "How fast a device adds received data");
  keys.add("compute_rate", device.compute_rate, as::flop_rate(), "How fast a device computes");
  keys.add("node.devices", node.devices, as::integer(1, 4096), "GPUs, or CPU cores that run a rank");
  keys.add("node.nics", node.nics, as::integer(1, 64), "Network ports, shared evenly by the devices");
  keys.add("node.gpu", node.gpu, as::choice<Gpu>("GPU generation"), "NCCL chooses by it");
  keys.add("node.cpu", node.cpu, as::choice<Cpu>("CPU maker"), "NCCL chooses by it");
  keys.add("node.multicast", node.multicast, as::flag(), "Whether the node's switch multicasts and reduces");
  declare_link(keys, "node.", node.link, "the node's switch");
  software.declare(keys);
}

PlatformSpec read_platform(const Value& value) {
  PlatformSpec spec;
  Keys keys;
  spec.declare(keys);
  keys.read(with_bases_applied(value, 0));
  const Value* base = value.is_map() ? value.find("base") : &value;
  spec.name = base ? base->text : "custom";
  if (spec.network.bandwidth == Rate()) value.fail("the platform needs a 'bandwidth', or a 'base' that has one");
  if (spec.node.devices > 1 && spec.node.link.bandwidth == Rate())
    value.fail("a node with several devices needs 'node.bandwidth'");
  return spec;
}

}  // namespace collsim
