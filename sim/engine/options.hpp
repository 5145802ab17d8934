#pragma once

#include <array>

namespace collsim {

enum class EngineKind { automatic, simgrid, fast };

constexpr auto names_of(EngineKind /*tag*/) { return std::array{"auto", "simgrid", "fast"}; }

/// Whose finishing time counts.
enum class Timing { max, mean, root };

constexpr auto names_of(Timing /*tag*/) { return std::array{"max", "mean", "root"}; }

}  // namespace collsim
