#pragma once

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "workloads/trace/rank_trace.hpp"

namespace collsim::trace {

/// Whole numbers, so that an event which ends as another begins is seen to.
using Nanoseconds = std::chrono::nanoseconds;

inline Seconds in_seconds(Nanoseconds time) { return Seconds(std::chrono::duration<double>(time).count()); }

/// The `args` of an event, as far as a replay uses them.
struct Arguments {
  std::optional<int64_t> correlation, device, stream, wait_on_stream, wait_on_record;
  std::optional<int64_t> in_elements, out_elements, group_size, first_rank, rank_stride, source, destination;
  std::string collective, dtype, group_name, group_ranks, in_split;
  std::array<std::optional<double>, 2> input_elements;  ///< of an operator's first two inputs
  std::string input_type;                               ///< of the first
};

using StreamId = std::pair<int64_t, int64_t>;  ///< the device, and the stream on it

struct GpuEvent {
  Nanoseconds begin{};
  Nanoseconds end{};
  StreamId stream;
  std::optional<int64_t> correlation;
  bool is_pageable_copy = false;
  std::unique_ptr<Arguments> communication;  ///< null unless it is a kernel of NCCL's
};

/// A call of the CUDA or HIP runtime.
struct HostCall {
  enum class Kind { other, stream_wait, async_copy, copy, device_sync, stream_sync, event_sync };

  Nanoseconds begin{};
  Nanoseconds end{};
  uint64_t thread = 0;
  int64_t correlation = 0;
  Kind kind = Kind::other;
};

/// One of the host's ranges around the launch of a collective.
struct HostRange {
  Nanoseconds begin{};
  Nanoseconds end{};
  uint64_t thread = 0;
  std::string name;
  Arguments arguments;
};

/// A `cuda_sync` event: what a call waited for.
struct SyncRecord {
  StreamId stream;
  StreamId awaited_stream;
  std::optional<int64_t> record;  ///< the correlation of the cudaEventRecord
};

struct StepRange {
  int64_t number = 0;
  Nanoseconds begin{};
  Nanoseconds end{};
};

/// What a PyTorch profiler's file holds that bears on a replay, in the file's order.
struct KinetoEvents {
  std::optional<int64_t> rank;
  std::optional<int64_t> world_size;
  std::map<std::string, std::vector<int64_t>> groups;  ///< `pg_config`
  Nanoseconds base_time{};
  Nanoseconds first_operator = Nanoseconds::max();
  std::vector<StepRange> steps;
  std::vector<GpuEvent> gpu_events;
  std::vector<HostCall> calls;
  std::vector<HostRange> ranges;
  std::map<int64_t, SyncRecord> syncs;  ///< by the call's correlation
};

/// Nothing if the text is JSON without `traceEvents`. Throws InputError.
std::optional<KinetoEvents> read_kineto_events(std::string text, const std::string& path);

}  // namespace collsim::trace
