#include "platform/import/fabric_inventory.hpp"

#include <fmt/core.h>

#include "platform/hostlist.hpp"

namespace collsim {

Value& FabricInventory::connect(const std::vector<std::string>& switches, const char* key,
                                const std::vector<std::string>& others, const Location& where) {
  Value& entry = cables.emplace_back(Value::map(where));
  entry.set("switch", Value::scalar(fold_hostlist(switches), where));
  if (!others.empty()) entry.set(key, Value::scalar(fold_hostlist(others), where));
  return entry;
}

Value& FabricInventory::plug(const std::string& leaf, const std::vector<std::string>& plugged,
                             const std::vector<int>& plugged_nics, const Location& where) {
  Value& entry = connect({leaf}, "hosts", plugged, where);
  Value list{.kind = Value::Kind::list, .where = where};
  for (const int nic : plugged_nics) list.items.push_back(Value::scalar(std::to_string(nic), where));
  if (!plugged_nics.empty()) entry.set("nics", list);
  return entry;
}

std::string in_gigabits(Rate rate) { return fmt::format("{:.6g}Gb/s", rate.value() * 8 / 1e9); }

}  // namespace collsim
