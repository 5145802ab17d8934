#pragma once

#include <optional>
#include <vector>

#include "run/measures.hpp"
#include "schedule/program.hpp"

namespace collsim {

/// A step that crosses the DCN, as xprof would see it on the device that transmits the most.
/// The step's entry is xprof's send. Its recv-done begins when some later step, or the program's end, has nothing
/// else left to wait for, and ends when the data is there.
struct DcnFigures {
  Rank rank = 0;
  Bytes transmitted;  ///< by that device, to other slices
  Seconds slack;      ///< from the send to the recv-done, less the stalls of other steps meanwhile
  Seconds stall;      ///< the length of the recv-done
  Seconds observed;   ///< from the send to the end of the recv-done
};

/// By step; nothing for one that stays within its slices. The replay must have timed its operations.
std::vector<std::optional<DcnFigures>> dcn_figures(const std::vector<StepIndex>& steps, const Observation& seen);

}  // namespace collsim
