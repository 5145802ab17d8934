#pragma once

#include <map>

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
  std::string doubt;     ///< why the collective is not among the facts
  std::string left_out;  ///< why the row cannot be simulated, if so

  /// Written by the user, and not by a benchmark.
  bool is_from_table() const { return !defaults.contains("benchmark"); }
};

struct Log {
  std::vector<Row> rows;
  std::vector<std::string> warnings;  ///< may repeat
};

/// The tables of every benchmark in the text, in their order. Throws InputError if there is none.
Log read_log(std::string_view text, const std::string& file);

}  // namespace collsim::logs
