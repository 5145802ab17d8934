#pragma once

#include "schedule/formats/file.hpp"

namespace collsim {

constexpr int most_schedule_values = 3'000'000;

/// Reads the form that schedule_yaml() writes. Throws InputError.
ScheduleFile read_schedule_yaml(const std::string& text, const std::string& path,
                                std::span<const Transport> transports);

}  // namespace collsim
