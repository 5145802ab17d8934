#pragma once

#include <optional>
#include <string>

#include "workloads/trace/rank_trace.hpp"

namespace collsim::trace {

/// Reads a PyTorch profiler's file. Nothing if the text is JSON of another kind. Throws InputError.
std::optional<RankTrace> read_kineto(std::string text, const std::string& path);

}  // namespace collsim::trace
