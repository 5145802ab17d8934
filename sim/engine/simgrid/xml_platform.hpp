#pragma once

#include "platform/spec.hpp"

namespace collsim {

/// Fills in `spec.foreign` from the SimGrid XML file that it names, and the compute rate if the spec has none.
/// SimGrid reads the file in a child process, since it aborts on much bad input. Throws InputError.
void load_simgrid_xml(PlatformSpec& spec);

}  // namespace collsim
