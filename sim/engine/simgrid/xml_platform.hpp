#pragma once

#include "platform/spec.hpp"

namespace collsim {

/// Fills in `spec.foreign` from the SimGrid XML file that it names, and the compute rate if the spec has none. A file
/// that collsim exported also replaces what the base says of the hardware. Throws InputError.
void load_simgrid_xml(PlatformSpec& spec);

}  // namespace collsim
