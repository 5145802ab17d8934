#pragma once

#include "core/json.hpp"
#include "report/traced_run.hpp"

namespace collsim {

/// Why a point takes the time that its result reports, with the fields that docs/explain.md lists.
Json explanation(const TracedRun& traced, const Json& result, const std::string& name);

/// Which term decides between the two fastest of an array of explanations; null if there is only one.
Json deciding_term(const Json& explanations);

}  // namespace collsim
