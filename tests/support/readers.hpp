#pragma once

#include <string>

namespace collsim::test {

/// Reads a file with the reader of that name, a folder of tests/fuzz/samples, and uses what it read if that is quick.
/// Returns whether all went through; false for a refusal that a user could act on. Any other failure is thrown.
bool exercise(const std::string& reader, const std::string& path);

}  // namespace collsim::test
