#include "workloads/request.hpp"

#include <fmt/core.h>

#include <map>

#include "core/random.hpp"
#include "workloads/buffers.hpp"
#include "workloads/workload.hpp"

namespace collsim {
namespace {

// Totals over all ranks must fit 64 bits, even if every rank sends its buffer to every other in pieces.
constexpr Bytes max_size = 16 * 1024_GiB;
constexpr int max_iterations = 100'000;
constexpr double max_total_bytes = 0x1p57;
constexpr Bytes nccl_tests_block_multiple = 16_B;

std::string no_such_rank(Rank rank, int ranks) {
  return fmt::format("there is no rank {}; the ranks are 0 to {}", rank, ranks - 1);
}

}  // namespace

Type<DataType> as::data_type() {
  using enum DataType;
  Type<DataType> type = choice<DataType>("dtype");
  type.parse = [by_name = type.parse](const Value& value) {
    static const std::map<std::string, DataType> aliases{{"float", float32}, {"fp32", float32}, {"double", float64},
                                                         {"fp64", float64},  {"half", float16}, {"fp16", float16},
                                                         {"bf16", bfloat16}, {"fp8", float8},   {"int", int32}};
    const auto alias = aliases.find(lower_case(value.text));
    return alias == aliases.end() ? by_name(value) : alias->second;
  };
  return type;
}

void Request::declare(Keys& keys) {
  const Type<int> positive = as::integer(1, max_ranks);
  const Type<int> rank = as::integer(0, max_ranks - 1);
  add_format_key(keys);
  keys.add("description", std::ignore, as::text(), "One line for `collsim list scenarios`");
  keys.add("cases", std::ignore, as::list_of(as::unread()), "Sets of keys whose values go together");
  keys.add("platform", std::ignore, as::unread(), "A built-in name, a path, or {base: NAME, ...overrides}");
  keys.add("nodes", job.nodes, positive, "The size of the job in nodes");
  keys.add("ranks", job.ranks, positive, "The size of the job in ranks");
  keys.add("ranks_per_node", job.ranks_per_node, positive,
           "How many ranks a node runs; by default one for each GPU, or one on a CPU node");
  keys.add("library", library, as::library(), "The library whose algorithms and software costs apply");
  keys.add("collective", collective, as::collective(), "The collective to run");
  keys.add("algorithm", std::ignore, as::unread(),
           "A name, {name: NAME, ...parameters}, all, or default for the library's own choice");
  keys.add("size", size, as::size(), "The larger of a rank's two buffers");
  keys.add("count", count, as::count(), "The count argument of the library's call");
  keys.add("dtype", dtype, as::data_type(), "The type of an element");
  keys.add("root", root, rank, "The rank at which a broadcast or a scatter starts, or a reduce or a gather ends");
  keys.add("seed", seed, as::count(), "The seed of every random choice");
  keys.add("engine", engine, as::choice<EngineKind>("engine"), "The solver that times the messages");
  keys.add("buffers", buffers, as::layout(), "How the input and the output lie in memory");
  keys.add("arrival.jitter", arrival.jitter, as::time(), "Each rank is late by a uniform time up to this");
  keys.add("arrival.late_rank", arrival.late_rank, rank, "One rank that is late");
  keys.add("arrival.by", arrival.by, as::time(), "How late that rank is");
  keys.add("benchmark", benchmark, as::choice<Benchmark>("benchmark"),
           "Sets iterations, timing and the rounding of sizes as that benchmark does");
  keys.add("iterations", iterations, as::integer(1, max_iterations),
           "How many calls run back to back, 1 by default; the result is the time of one");
  keys.add("timing", timing, as::choice<Timing>("timing"),
           "Which finishing time is reported: the last rank's (the default), the mean, or the root's");
  alltoall.declare(keys);
  counts.declare(keys);
}

Bytes Request::element() const {
  static constexpr std::array sizes{4_B, 8_B, 2_B, 2_B, 1_B, 1_B, 4_B, 8_B};
  return sizes[static_cast<size_t>(dtype)];
}

Call Request::call(int ranks, Bytes element_size) const {
  Call call{.collective = *collective,
            .ranks = ranks,
            .element = element_size,
            .root = root,
            .layout = buffers,
            .has_integers = dtype >= DataType::int8};
  const int blocks = blocks_in_size(call.collective, ranks);
  if (call.collective != Collective::barrier)
    call.count = count.value_or(size.value_or(Bytes()) / call.element / blocks);
  if (size && benchmark == Benchmark::nccl_tests && blocks_in_size(call.collective, 2) > 1)
    call.count -= call.count % (nccl_tests_block_multiple / call.element);

  const Bytes most = std::min(max_size, Bytes(static_cast<int64_t>(max_total_bytes / ranks)));
  if (call.count > most / call.element / blocks)
    fail(count ? "count" : "size", fmt::format("a buffer of {} ranks may hold at most {}", ranks, to_string(most)));
  if (root >= ranks) fail("root", no_such_rank(root, ranks));
  for (const Offset* offset : {&buffers.send, &buffers.receive})
    if (!offset->listed.empty() && std::ssize(offset->listed) != ranks)
      fail("buffers", fmt::format("{} offsets are listed for {} ranks", offset->listed.size(), ranks));
  if (call.definition().has_block_per_pair()) alltoall.apply(call, seed);
  if (call.uneven && counts.is_given()) fail("alltoall", "'alltoall' does not go with 'counts' or 'skew'");
  counts.apply(call, seed, given(counts.listed.empty() ? "skew" : "counts"));
  return call;
}

std::vector<Seconds> Request::arrivals(int ranks) const {
  std::vector<Seconds> times(ranks);
  for (Rank rank = 0; rank < ranks; ++rank) times[rank] = arrival.jitter * uniform(seed, rank);
  if (!arrival.late_rank) return times;
  if (*arrival.late_rank >= ranks) fail("arrival.late_rank", no_such_rank(*arrival.late_rank, ranks));
  times[*arrival.late_rank] += *arrival.by;
  return times;
}

// OSU puts a barrier between its calls, so one call stands for them all.
int Request::effective_iterations() const {
  return iterations.value_or(benchmark == Benchmark::nccl_tests         ? 20
                             : benchmark == Benchmark::nvshmem_perftest ? 10
                                                                        : 1);
}

Timing Request::effective_timing() const {
  return timing.value_or(!benchmark                                 ? Timing::max
                         : benchmark == Benchmark::nvshmem_perftest ? Timing::root
                                                                    : Timing::mean);
}

void Request::require_one_size() const {
  if (size && count) fail("count", "give 'size' or 'count', not both");
  if (!counts.listed.empty() && (size || count))
    fail("counts", "'counts' gives the sizes; leave out 'size' and 'count'");
  if (size || count || !collective || collective == Collective::barrier || workload || alltoall.matrix ||
      !counts.listed.empty())
    return;
  written.fail(fmt::format("say how much data there is, with 'size' or 'count'{}",
                           definition_of(*collective).takes_counts ? ", or with 'counts' for each rank" : ""));
}

void Request::fail(std::string_view key, const std::string& cause) const {
  const Value* value = written.find(key);
  (value ? *value : written).fail(cause);
}

void Request::refuse(std::initializer_list<const char*> keys, const std::string& with) const {
  for (const char* key : keys)
    if (written.find(key)) fail(key, fmt::format("'{}' does not go with {}", key, with));
}

const Value& Request::given(std::string_view key) const {
  static const Value nothing;
  const Value* value = written.find(key);
  return value ? *value : nothing;
}

Library Request::effective_library() const {
  return library ? *library : library_implied_by(algorithm).value_or(default_library);
}

bool Request::takes_algorithm() const { return !workload || workload->takes_algorithm(); }

const Algorithm* Request::named_algorithm() const {
  return collective && takes_algorithm() ? algorithm_named(algorithm, *collective, effective_library()) : nullptr;
}

void Request::validate() const {
  if (!collective && !workload)
    written.fail(
        "say what to run, with 'collective', 'schedule', 'steps', 'training' or 'workload'; `collsim list` shows the "
        "collectives");
  if (!job.nodes && !job.ranks) written.fail("say how large the job is, with 'nodes' or 'ranks'");
  require_one_size();
  if (arrival.late_rank.has_value() != arrival.by.has_value())
    fail("arrival", "'late_rank' and 'by' go together, as in {late_rank: 3, by: 1ms}");

  // What reading the keys ensures, for a request that a program has filled in.
  const auto require = [](bool holds, const char* cause) {
    if (!holds) throw InputError(cause);
  };
  require(platform != nullptr, "the request has no platform");
  for (const std::optional<int> number : {job.nodes, job.ranks, job.ranks_per_node})
    require(number.value_or(1) >= 1 && number.value_or(1) <= max_ranks, "a number of nodes or ranks is out of range");
  require(iterations.value_or(1) >= 1 && iterations.value_or(1) <= max_iterations, "'iterations' is out of range");
  require(size.value_or(Bytes()) >= Bytes() && count.value_or(0) >= 0 && root >= 0 &&
              arrival.late_rank.value_or(0) >= 0 && arrival.jitter >= Seconds() &&
              arrival.by.value_or(Seconds()) >= Seconds(),
          "a size, a count, a rank or a delay is below 0");
  require(workload || collective != Collective::summa, "summa needs its keys, which read_requests() takes");
}

}  // namespace collsim
