#pragma once

#include "report/study.hpp"

namespace collsim {

/// Why a point takes the time that its result reports, with the fields that docs/explain.md lists.
Json explanation(const Study& study, const Json& result, const std::string& name);

/// Which term decides between the two fastest of an array of explanations; empty if there is only one.
std::string deciding_term(const Json& explanations);

/// "allreduce of 1 MiB on 8 ranks of ideal"
std::string question_of(const Json& result);

/// The array `cases` of `collsim explain`, for a terminal.
std::string explanation_text(const Json& cases);

}  // namespace collsim
