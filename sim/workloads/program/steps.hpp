#pragma once

#include "workloads/request.hpp"

namespace collsim {

/// One of a scenario's `steps`, with its names looked up. A loop's own steps follow it.
struct StepSpec {
  std::string name;
  std::vector<int> after;  ///< earlier steps of its list
  int loop = -1;           ///< the innermost one that it is in
  int repeat = 0;          ///< of a loop, else 0
  Value group = Value::scalar("all");
  std::optional<Value> at;
  std::optional<Seconds> compute;
  std::optional<double> flops;
  Request call;  ///< the keys that describe its collective, if it has one
};

/// The value of a `steps` key, which read_steps() reads.
Type<std::vector<Value>> steps_type();
Type<int> repeat_type();

/// A step that gives no size, algorithm or library takes the request's. If that names no library, it is given the
/// first that an algorithm's name implies. With `repeat`, the steps are one loop. Throws InputError.
std::vector<StepSpec> read_steps(const Value& steps, std::optional<int> repeat, Request& request);

}  // namespace collsim
