#pragma once

#include <set>

#include "calibration/logs/lines.hpp"
#include "calibration/logs/log.hpp"

namespace collsim::logs {

/// A row of nccl-tests, as far as it tells which test printed it.
struct NcclRow {
  int line = 0;
  Bytes size;
  int64_t count = 0;
  std::string dtype;
  Bytes element;
  bool sums = false;  ///< it names an operation
  std::optional<int64_t> root;
  Seconds time;  ///< out of place, like the next three
  double algbw = 0;
  double busbw = 0;
  std::string wrong;
  std::string wrong_in_place;
  bool is_sound = false;
};

/// One run of an nccl-tests program.
struct NcclRun {
  std::string program;  ///< as the run names itself, without "_perf"
  std::string command;  ///< the same from a line before it, which may be about another run
  Facts facts;
  Facts setup;
  Facts variables;  ///< NCCL's, without "NCCL_"
  std::map<int64_t, std::string> hosts;
  bool hosts_are_alike = false;  ///< several go by one name, as containers may
  int64_t last_device = -1;
  std::set<std::string> groups;
  std::vector<std::string> titles;
  std::map<Bytes, Facts> choices;  ///< ALGO and PROTO, where NCCL logged them for a size
  std::vector<NcclRow> rows;
};

/// Works out what the run does not state, and adds its rows.
void add_nccl_run(const NcclRun& run, Log& log);

}  // namespace collsim::logs
