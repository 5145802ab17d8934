#pragma once

#include <vector>

#include "core/units.hpp"

namespace collsim {

/// The life of one operation.
struct OperationTimes {
  Seconds ready;      ///< its sender was free to issue it
  Seconds started;    ///< the sender's overhead was paid
  Seconds flowing;    ///< its latency was paid
  Seconds arrived;    ///< its flow had ended
  Seconds released;   ///< its source was free
  Seconds delivered;  ///< its target was written
};

/// What a replay observed. Times count from the moment at which a punctual rank enters the first call.
struct Timeline {
  std::vector<Seconds> finish;             ///< of the last call, by rank
  Seconds delivery;                        ///< when the last data of the last call was written
  std::vector<Bytes> tier_bytes;           ///< the payload of one call, by tier
  std::vector<double> link_bytes;          ///< what one call puts on the wire, by link
  std::vector<OperationTimes> operations;  ///< of the first call, if they were asked for
};

}  // namespace collsim
