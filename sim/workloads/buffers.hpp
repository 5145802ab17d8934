#pragma once

#include "schedule/call.hpp"

namespace collsim::as {

/// The value of the `buffers` key.
Type<Layout> layout();

}  // namespace collsim::as
