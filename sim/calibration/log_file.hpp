#pragma once

#include "libraries/logs/log.hpp"

namespace collsim::logs {

/// The tables of every library's benchmarks in the text, in their order; or else its CSV table. Throws InputError if
/// there is none.
Log read_log(std::string_view text, const std::string& file);

/// Adds the rows under a header that has a size and a time. Throws InputError on a bad row.
void read_csv(std::string_view text, const std::string& file, Log& log);

/// Adds the training steps under a header that has step_time_s. Throws InputError on a bad row.
void read_step_table(std::string_view text, const std::string& file, Log& log);

}  // namespace collsim::logs
