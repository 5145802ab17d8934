#pragma once

#include <map>
#include <set>

#include "core/units.hpp"
#include "core/value.hpp"

namespace collsim::logs {

/// Scenario keys by their dotted paths, and their values as they would be written.
using Facts = std::map<std::string, std::string>;

/// A row of a benchmark's table, and what its log says about the run.
struct Row {
  int line = 0;
  Bytes size;
  Seconds time;
  Facts facts;
  Facts setup;                 ///< of the library, as keys of a platform
  Facts defaults;              ///< the benchmark's habits, which the user may overrule
  bool size_is_block = false;  ///< of a gather, scatter, allgather or alltoall: what one rank gives another
  bool needs_one_pair = false;
  std::string ambiguity;  ///< why the collective is not among the facts
  std::string left_out;   ///< why the row cannot be simulated, if so

  std::set<std::string> ignored;   ///< settings that may have changed the time, and that no key can express
  std::set<std::string> gpus;      ///< as the log names them
  std::vector<std::string> hosts;  ///< in the order of their ranks, if the log lists them all
  std::string operation;           ///< of a reduction, unless it is the sum
  std::string selected;            ///< the algorithm that the library reported having run, if it did
  Facts settings;                  ///< and the parameters that it reported
  int run = 0;                     ///< the same for the rows of one table, and different within a log
  int active_ranks = 0;            ///< if only so many of the job's first ranks took part
  bool is_cyclic = false;          ///< consecutive ranks were on different nodes
  Facts cells;                     ///< of a table of training steps, by their titles

  bool is_simulated() const { return !selected.empty(); }
  /// Written by the user, and not by a benchmark.
  bool is_from_table() const { return !defaults.contains("benchmark"); }
};

struct Log {
  std::vector<Row> rows;
  std::vector<std::string> warnings;  ///< may repeat
};

}  // namespace collsim::logs
