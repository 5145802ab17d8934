#pragma once

#include <fmt/core.h>

#include <array>

#include "schedule/schedule.hpp"

// How a schedule's YAML form spells things; docs/schedules.md describes it.
namespace collsim {

constexpr auto names_of(Action /*tag*/) {
  return std::array{"copy", "reduce", "multicast", "switch-reduce", "compute", "wait", "circulate"};
}
constexpr auto names_of(Progress /*tag*/) { return std::array{"started", "released", "delivered"}; }
/// The key that lists what a step waits for.
constexpr auto names_of(Step /*tag*/) { return std::array{"after", "receive_after", "apply_after"}; }

/// "output 0:4"
inline std::string yaml_text(const Span& span) {
  return fmt::format("{} {}:{}", name_of(span.buffer), span.offset, span.range().end);
}

/// What a run of operations may advance.
inline constexpr std::array stride_keys{"from", "to", "source", "target", "addend"};

/// Whether rounds order the operations, as they do a builder's, or only the waits that are listed.
enum class Ordering { rounds, listed };
constexpr auto names_of(Ordering /*tag*/) { return std::array{"rounds", "listed"}; }

}  // namespace collsim
