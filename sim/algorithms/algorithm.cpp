#include "algorithms/algorithm.hpp"

#include <fmt/core.h>

namespace collsim {

Problem Problem::among(const std::vector<Rank>& members, const Call& part) const {
  Problem problem{part, library, {{}, machine.node, machine.torus, machine.wraps, machine.unlike_nodes}, software};
  problem.machine.fabric_reduces = machine.fabric_reduces;
  for (const Rank member : members) problem.machine.slots.push_back(machine.slots[member]);
  problem.machine.network = machine.network;
  if (machine.network)
    for (const Rank member : members) problem.machine.devices.push_back(machine.devices[member]);
  return problem;
}

const Parameter* Algorithm::parameter(std::string_view parameter_name) const {
  for (const Parameter& candidate : parameters)
    if (same_name(candidate.name, parameter_name)) return &candidate;
  return nullptr;
}

bool Algorithm::belongs_to(Library library) const { return std::ranges::find(libraries, library) != libraries.end(); }

std::string unknown_parameter(const std::string& name, const Algorithm& algorithm) {
  std::vector<std::string> names;
  names.reserve(algorithm.parameters.size());
  for (const Parameter& parameter : algorithm.parameters) names.push_back(parameter.name);
  return fmt::format("unknown parameter '{}' for {}; {}", name, algorithm.name, suggestion(name, names));
}

Condition separate_buffers() {
  return {"separate input and output buffers", [](const Problem& problem) { return !problem.call.in_place(); }};
}

Condition even_blocks() {
  return {"blocks of one size", [](const Problem& problem) { return !problem.call.uneven; }};
}

}  // namespace collsim
