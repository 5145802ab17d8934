#pragma once

#include <array>
#include <optional>

#include "core/keys.hpp"
#include "engine/replay.hpp"
#include "engine/timing.hpp"
#include "libraries/library.hpp"
#include "platform/platform.hpp"
#include "schedule/product.hpp"
#include "schedule/uneven.hpp"
#include "workloads/program/groups.hpp"

namespace collsim {

enum class DataType { float32, float64, float16, bfloat16, float8, int8, int32, int64 };
constexpr auto names_of(DataType /*tag*/) {
  return std::array{"float32", "float64", "float16", "bfloat16", "float8", "int8", "int32", "int64"};
}

namespace as {
/// Also takes the names that NCCL and the frameworks use.
Type<DataType> data_type();
}  // namespace as

enum class Benchmark { nccl_tests, osu, nvshmem_perftest };
constexpr auto names_of(Benchmark /*tag*/) { return std::array{"nccl-tests", "osu", "nvshmem-perftest"}; }

struct Arrival {
  Seconds jitter;
  std::optional<Rank> late_rank;
  std::optional<Seconds> by;
};

/// The keys of a scenario, with one value each: a point of a sweep, as written.
struct Scenario {
  Value platform = Value::scalar("ideal");
  JobSize job;
  std::optional<Library> library;
  std::optional<Collective> collective;
  Value algorithm;
  std::optional<Bytes> size;
  std::optional<Count> count;
  DataType dtype = DataType::float32;
  Rank root = 0;
  int64_t seed = 0;
  EngineKind engine = EngineKind::automatic;
  Layout buffers;
  Arrival arrival;
  std::optional<Benchmark> benchmark;
  std::optional<int> iterations;
  std::optional<Timing> timing;
  ProductSpec summa;
  UnevenTraffic alltoall;
  std::optional<Value> schedule;
  std::optional<std::vector<Value>> steps;
  Mesh mesh;
  Value written;  ///< for errors that point at a key

  void declare(Keys& keys);

  Bytes element() const;
  /// These three throw InputError where the keys do not suit that many ranks.
  Call call(int ranks) const { return call(ranks, element()); }
  Call call(int ranks, Bytes element_size) const;
  std::vector<Seconds> arrivals(int ranks) const;
  int effective_iterations() const;
  Timing effective_timing() const;

  /// Throws InputError unless one of `size` and `count` is given, or the collective takes neither.
  void require_one_size() const;
  /// Throws an InputError that points at the key, or at the scenario if it lacks the key.
  [[noreturn]] void fail(std::string_view key, const std::string& cause) const;
};

/// Throws InputError on an unknown key, a bad value, or keys that are missing or contradict each other.
Scenario read_scenario(const Value& point);

}  // namespace collsim
