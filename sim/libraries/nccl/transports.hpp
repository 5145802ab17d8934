#pragma once

#include <algorithm>
#include <array>

#include "schedule/schedule.hpp"

namespace collsim::nccl {

/// NCCL's protocols, which put into a FIFO at the receiver, and add as they go.
inline constexpr Transport ll_transport{"ll", Transport::Kind::put};
inline constexpr Transport ll128_transport{"ll128", Transport::Kind::put};
inline constexpr Transport simple_transport{"simple", Transport::Kind::put};
inline constexpr Transport nvls_transport{"nvls", Transport::Kind::put};
/// The symmetric kernels have no FIFO: they load and store in each other's buffers.
inline constexpr Transport symmetric_transport{"symmetric", Transport::Kind::put};
inline constexpr std::array transports{ll_transport, ll128_transport, simple_transport, nvls_transport,
                                       symmetric_transport};

/// Its place among those; their number if it is none of them.
inline size_t index_of(const Transport& transport) {
  return std::ranges::find(transports, transport) - transports.begin();
}

inline bool is_own(const Transport& transport) { return index_of(transport) < transports.size(); }

}  // namespace collsim::nccl
