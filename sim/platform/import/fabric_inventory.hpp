#pragma once

#include "platform/import/remarks.hpp"
#include "platform/spec.hpp"

namespace collsim {

/// The platform whose nodes an imported fabric joins.
struct BasePlatform {
  Value stated;  ///< the keys that the user gave, with or without `base`
  NodeSpec node;
};

BasePlatform read_base_platform(const Value& stated);

/// What a file tells of a fabric. What it does not tell is left unset.
struct FabricInventory : Remarks {
  std::vector<std::string> hosts;
  std::vector<Value> cables;  ///< the entries of `fabric.cables`, each pointing at the line that it comes from
  std::vector<std::vector<std::string>> domains;
  std::optional<int> nics;
  std::optional<Rate> nic_rate;

  /// Adds an entry whose `key` holds the `others`.
  Value& connect(const std::vector<std::string>& switches, const char* key, const std::vector<std::string>& others,
                 const Location& where);
  /// Adds one for those NICs of the hosts, or with none for all.
  Value& plug(const std::string& leaf, const std::vector<std::string>& plugged, const std::vector<int>& plugged_nics,
              const Location& where);
};

std::string in_gigabits(Rate rate);

/// The text of the platform file, to be kept at `output`. Throws an InputError that points into the `source`.
std::string fabric_file(FabricInventory inventory, const BasePlatform& base, const std::string& source,
                        const std::string& output);

}  // namespace collsim
