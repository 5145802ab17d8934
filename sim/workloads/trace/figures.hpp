#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace collsim {

/// The lowest recorded rank's calls of one kind, group size and size. Times are means over those calls.
struct TraceCallFigures {
  std::string collective;  ///< or "send", or "receive"
  int group_size = 0;
  std::optional<Bytes> size;
  int64_t calls = 0;  ///< in all steps
  std::optional<Seconds> recorded_transfer;
  std::optional<Seconds> simulated_transfer;
};

/// Of a replayed trace; docs/traces.md defines the fields. From `recorded` on, they are means over the steps.
struct TraceFigures {
  std::string format;
  int recorded_ranks = 0;
  int steps = 0;
  bool keeps_transfers = false;  ///< as recorded, which leaves nothing to be predicted
  std::optional<Seconds> recorded;
  int64_t collectives = 0;  ///< these, as far as `unsimulated`, are of the lowest recorded rank
  std::optional<Bytes> collective_bytes;
  std::optional<Seconds> recorded_transfer;
  Seconds simulated_transfer;
  std::optional<Seconds> recorded_waiting;
  Seconds simulated_waiting;
  Seconds unsimulated;
  std::optional<int> straggler;  ///< the rank that the others wait for most
  std::optional<Seconds> wait_for_straggler;
  std::vector<TraceCallFigures> calls;  ///< those that take the most time in all come first
};

}  // namespace collsim
