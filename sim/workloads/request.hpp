#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "algorithms/algorithm.hpp"
#include "engine/options.hpp"
#include "libraries/library.hpp"
#include "platform/job.hpp"
#include "schedule/uneven.hpp"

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

/// The keys that a sweep took a value for, and those values as text.
using Swept = std::vector<std::pair<std::string, std::string>>;

class Workload;

/// A built-in platform or a platform's file, with overrides such as "latency=2us". Throws InputError.
std::shared_ptr<const PlatformSpec> load_platform(const std::string& name,
                                                  const std::vector<std::string>& overrides = {});
std::shared_ptr<const PlatformSpec> ideal_platform();

/// One run to be simulated: a scenario in which each key has one value. The fields mean what its keys do.
struct Request {
  std::shared_ptr<const PlatformSpec> platform = ideal_platform();
  JobSize job;
  std::optional<Library> library;  ///< left out, it follows from the algorithm's name
  std::optional<Collective> collective;
  std::string algorithm = "default";  ///< or the name of a schedule's file; empty for a program
  Settings settings;                  ///< those of the algorithm's parameters that are given
  std::optional<Bytes> size;
  std::optional<Count> count;
  DataType dtype = DataType::float32;
  Rank root = 0;
  Layout buffers;
  UnevenTraffic alltoall;
  int64_t seed = 0;
  EngineKind engine = EngineKind::automatic;
  Arrival arrival;
  std::optional<Benchmark> benchmark;
  std::optional<int> iterations;
  std::optional<Timing> timing;

  std::shared_ptr<const Workload> workload;  ///< null for one call of `collective`
  Swept swept;
  int sweep_points = 1;  ///< of the sweep that it is in, which share the time that `engine: auto` gives SimGrid
  Value written;         ///< the keys that it was read from, if any, for errors that point at them
  RankCounts counts;

  Library effective_library() const;
  int effective_iterations() const;
  Timing effective_timing() const;
  /// False for a schedule's file and for a program.
  bool takes_algorithm() const;
  /// Null unless it takes one, and its collective has one of that name.
  const Algorithm* named_algorithm() const;

  Bytes element() const;
  /// These three throw InputError where the keys do not suit that many ranks.
  Call call(int ranks) const { return call(ranks, element()); }
  Call call(int ranks, Bytes element_size) const;
  std::vector<Seconds> arrivals(int ranks) const;

  /// Of the keys that every workload has.
  void declare(Keys& keys);
  /// What is written under that key; an empty value if nothing is.
  const Value& given(std::string_view key) const;
  /// Throws InputError if fields are missing, out of range, or contradict each other.
  void validate() const;
  /// Throws InputError unless one key says how much data there is, or the collective takes none.
  void require_one_size() const;
  /// Throws InputError if one of the keys is written.
  void refuse(std::initializer_list<const char*> keys, const std::string& with) const;
  /// Throws an InputError that points at the key, or at the scenario if it lacks the key.
  [[noreturn]] void fail(std::string_view key, const std::string& cause) const;
};

}  // namespace collsim
