#pragma once

#include "algorithms/algorithm.hpp"
#include "libraries/nccl/schedules/method.hpp"
#include "libraries/nccl/schedules/search.hpp"
#include "libraries/nccl/transports.hpp"

namespace collsim::nccl {

/// The most channels that NCCL gives a call of this size.
int default_channels(Method method, const Call& call, const Search& search);

/// Each channel's part of `count`, in whole cells. There are at most `channels` of them, and at least one.
std::vector<Range> channel_shares(Protocol protocol, const Call& call, int channels);

Transport transport_of(Protocol protocol);

/// How a channel cuts its share.
struct Chunking {
  Count chunk = 0;  ///< what a step moves
  Count slice = 0;  ///< what must arrive before any of it is passed on
  int window = 8;   ///< slices that fit the FIFO of a connection
};

/// Channels that differ only in which data they carry, and so are replayed as one. Which data that is changes no time,
/// so a bundle is given one range of the vector, in which each element of a channel's share stands for one of each.
struct Bundle {
  int route = 0;  ///< which ring or tree they take
  Range share;    ///< as long as one channel's, from where the bundle's range starts
  int channels = 1;

  /// What all of the channels carry where one carries that part of `share`.
  Range widened(Range part) const {
    return {share.begin + (part.begin - share.begin) * channels, share.begin + (part.end - share.begin) * channels};
  }
};

/// A bundle with no more operations than this is replayed slice by slice even as a stream. It is in short pipelines
/// that the order of single slices matters most.
constexpr int64_t most_operations_unfolded = 1024;

/// A call as NCCL runs it, and the form in which its schedule is wanted.
struct Launch {
  Launch(const Problem& asked, Pattern pattern);

  /// `routes` has one entry for each channel, or repeats.
  std::vector<Bundle> bundles(const std::vector<int>& routes) const;
  Chunking chunking(const Bundle& bundle) const;
  /// How many threads' worth of its block a channel has for each hop.
  int threads_per_hop() const;
  /// Whether its data goes all the way round a ring.
  bool circles() const;

  const Problem& problem;
  const Search search;
  const Method method;
  const bool streamed;
  const int channels;
};

}  // namespace collsim::nccl
