#pragma once

#include <string>

namespace collsim::cli {

/// Keeps every other collsim from writing the file until this process ends, however it ends. Throws InputError if
/// another has the lock, or if the file's folder takes no new file.
void lock_output(const std::string& path);

/// What to print if Ctrl-C, SIGTERM or a hangup ends the process; empty for nothing.
void say_if_interrupted(const std::string& message);

}  // namespace collsim::cli
