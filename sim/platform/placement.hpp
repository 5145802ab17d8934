#pragma once

#include "platform/job.hpp"
#include "platform/spec.hpp"

namespace collsim {

/// The devices of each node of a machine of fixed size; empty for one that grows.
std::vector<int> fixed_node_sizes(const PlatformSpec& spec);

/// The node and the device of each rank. Throws JobDoesNotFit, or an InputError that points into a placement list.
std::vector<Slot> place_ranks(const PlatformSpec& spec, const JobSize& job, uint64_t seed);

/// On a listed fabric, the hosts of `nodelist`, or else the most that a job can have.
std::optional<int> implied_nodes(const PlatformSpec& spec);

int count_nodes(const std::vector<Slot>& slots);

}  // namespace collsim
