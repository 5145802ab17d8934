#pragma once

#include <array>

#include "libraries/library.hpp"
#include "platform/platform.hpp"
#include "workloads/trace/recording.hpp"

namespace collsim::trace {

enum class Transfers { simulated, recorded };
constexpr auto names_of(Transfers /*tag*/) { return std::array{"simulated", "recorded"}; }

/// When ranks without a file come to a call: as late as the recording shows, or with the last recorded rank.
enum class MissingRanks { late, punctual };
constexpr auto names_of(MissingRanks /*tag*/) { return std::array{"late", "punctual"}; }

struct ReplayOptions {
  Transfers transfers = Transfers::simulated;
  MissingRanks missing_ranks = MissingRanks::late;
};

/// A program with the outline's steps, in which the library's own choices make the calls. Throws NotApplicable, or
/// TooLarge.
Schedule program_of(const Recording& recording, const ReplayOptions& options, Library library,
                    const Platform& platform);

}  // namespace collsim::trace
