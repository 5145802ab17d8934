#pragma once

#include "run/textbook.hpp"

namespace collsim {

struct TextbookTime {
  Seconds from;      ///< if every message were as fast as the fastest
  Seconds to;        ///< or as slow as the slowest
  Seconds left_out;  ///< what the call spends on things that no formula has
};

struct TextbookFinding {
  std::string text;
  std::optional<TextbookTime> time;  ///< none for a formula that cannot be evaluated
};

/// An algorithm's formula, its value for this run, and why the run differs from it.
TextbookFinding textbook_finding(const TextbookCost& cost, const Observation& seen);

}  // namespace collsim
