#pragma once

#include "core/json.hpp"
#include "workloads/result.hpp"

namespace collsim {

/// A result as docs/results.md gives it. This is also how one crosses between processes, journals and shards.
Json to_json(const Result& result);
Json to_json(const std::vector<Result>& results);
Json to_json(const Settings& settings);
Json to_json(const LinkUse& link);

/// Loses nothing that to_json() wrote. Throws InputError if it is no result.
Result result_from_json(const Json& json);

}  // namespace collsim
