#pragma once

#include <string>
#include <vector>

#include "core/value.hpp"

namespace collsim {

constexpr size_t max_hostlist_names = 1 << 17;

/// The names in one of Slurm's host lists, such as `rack[1-2]n[01-03,07],gpu5`, or in a YAML list of those.
/// Throws InputError.
std::vector<std::string> expand_hostlist(const Value& list);

/// The host list of those names, in their order.
std::string fold_hostlist(const std::vector<std::string>& names);

/// The same for a message, and so cut short if it is long.
std::string brief_hostlist(const std::vector<std::string>& names);

/// The order of `sort -V`, in which cn9 comes before cn10.
bool natural_less(const std::string& a, const std::string& b);

}  // namespace collsim
