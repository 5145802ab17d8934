#pragma once

#include "algorithms/algorithm.hpp"
#include "libraries/nccl/schedules/search.hpp"

// Each takes two ranks or more, and settings in which the protocol and the channels are resolved.
namespace collsim::nccl {

/// Allreduce, allgather and reduce-scatter.
void ring(Builder& b, const Problem& problem);
/// Broadcast and reduce, along the ring from or to the root.
void chain(Builder& b, const Problem& problem);
void tree(Builder& b, const Problem& problem);
/// Allreduce on one node, or on several whose fabric sums; allgather and reduce-scatter on one.
void nvls(Builder& b, const Problem& problem);
void nvls_tree(Builder& b, const Problem& problem);
void collnet_direct(Builder& b, const Problem& problem);
void collnet_chain(Builder& b, const Problem& problem);
void pat(Builder& b, const Problem& problem);
/// Alltoall, gather, scatter and sendrecv.
void send_recv(Builder& b, const Problem& problem);

/// What NCCL uses for each peer of grouped sends and receives.
int channels_per_peer(const Problem& problem, const Search& search);

}  // namespace collsim::nccl
