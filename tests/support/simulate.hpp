#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <string>

#include "core/json.hpp"
#include "run/observation.hpp"
#include "run/result_json.hpp"
#include "run/simulate.hpp"
#include "sweep/requests.hpp"

namespace collsim::test {

/// The detailed results of `collsim run` with these arguments, which spaces outside brackets separate.
Json results_of(const std::string& arguments);

/// The first point of those arguments.
Request request_of(const std::string& arguments);

/// The one result; the test fails if the point does not finish.
Json result_of(const std::string& arguments);

double time_of(const std::string& arguments);

/// The message of what `action` throws; empty if it throws nothing.
std::string error_of(const std::function<void()>& action);

/// Why the arguments do not run, whether reading them or the first point fails; empty if they do.
std::string refusal_of(const std::string& arguments);

/// Equal to within a relative tolerance.
inline doctest::Approx close_to(double expected, double tolerance = 1e-9) {
  return doctest::Approx(expected).epsilon(tolerance).scale(1e-300);
}

}  // namespace collsim::test

#define CHECK_CONTAINS(text, part)                                                 \
  [&](const std::string& whole_text) {                                             \
    CHECK_MESSAGE(whole_text.find(part) != std::string::npos, "in: ", whole_text); \
  }(text)
