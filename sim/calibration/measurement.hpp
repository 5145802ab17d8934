#pragma once

#include <map>

#include "scenario/points.hpp"

namespace collsim {

/// One timed row of a log.
struct Measurement {
  Location where;
  Bytes size;    ///< as the log gives it
  Seconds time;  ///< of one call
  Point point;   ///< the run that reproduces it, timed as its benchmark times
};

/// What some logs hold.
struct Evidence {
  std::vector<Measurement> rows;
  std::map<std::string, int> left_out;  ///< how many rows, for each reason
};

/// Reads the arguments of `compare` and `calibrate`: logs, manifests and KEY=VALUE. Throws InputError.
Evidence read_evidence(const std::vector<std::string>& arguments);

}  // namespace collsim
