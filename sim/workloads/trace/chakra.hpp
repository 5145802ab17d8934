#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "workloads/trace/rank_trace.hpp"

namespace collsim::trace {

/// Gives the path of the JSON file that lists the groups' ranks, if there is one.
using GroupFileFinder = std::function<std::optional<std::string>()>;

/// Reads a Chakra execution trace. Only its name tells the `rank`. Throws InputError.
RankTrace read_chakra(std::string_view bytes, const std::string& path, std::optional<Rank> rank,
                      const GroupFileFinder& find_group_file);

}  // namespace collsim::trace
