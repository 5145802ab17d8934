#include "libraries/nccl/logs/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "schedule/call.hpp"

namespace collsim::logs {
namespace {

using enum Collective;

// Unsigned and small float types take the time of any other of their width.
const std::map<std::string_view, std::pair<const char*, Bytes>> nccl_types{
    {"float", {"float32", 4_B}},   {"float32", {"float32", 4_B}},   {"double", {"float64", 8_B}},
    {"float64", {"float64", 8_B}}, {"half", {"float16", 2_B}},      {"float16", {"float16", 2_B}},
    {"bf16", {"bfloat16", 2_B}},   {"bfloat16", {"bfloat16", 2_B}}, {"f8e4m3", {"float8", 1_B}},
    {"f8e5m2", {"float8", 1_B}},   {"fp8_e4m3", {"float8", 1_B}},   {"fp8_e5m2", {"float8", 1_B}},
    {"char", {"int8", 1_B}},       {"int8", {"int8", 1_B}},         {"uint8", {"int8", 1_B}},
    {"int", {"int32", 4_B}},       {"int32", {"int32", 4_B}},       {"uint32", {"int32", 4_B}},
    {"int64", {"int64", 8_B}},     {"uint64", {"int64", 8_B}}};

// Bandwidths have two decimals.
constexpr double bandwidth_rounding = 0.0051;

bool has_blocks(const NcclRow& row) { return row.size / row.element != row.count; }

bool suits_bus_factor(const NcclRow& row, double factor) {
  return std::abs(row.busbw - factor * row.algbw) <= bandwidth_rounding * (1 + factor);
}

// The one number of ranks, if there is only one, for which an allreduce has this row's bandwidths.
std::optional<int64_t> ranks_by_bus_factor(const NcclRow& row) {
  const auto ranks_at = [&](double shift) { return 2 / (2 - (row.busbw + shift) / (row.algbw - shift)); };
  const double least = std::ceil(ranks_at(-bandwidth_rounding));
  if (row.algbw < 1 || least < 1 || least != std::floor(ranks_at(bandwidth_rounding))) return std::nullopt;
  return static_cast<int64_t>(least);
}

// The tests whose columns and bandwidths look like this row's.
std::vector<Collective> tests_like(const NcclRow& row, const NcclRun& run, std::optional<int64_t> ranks) {
  if (row.root >= 0) {
    if (row.sums()) return {reduce};
    return has_blocks(row) ? std::vector{gather, scatter} : std::vector{broadcast};
  }
  if (row.sums() && has_blocks(row)) return {reduce_scatter};
  // The tests of sends and receives do not check their results in place.
  const bool is_checked = row.wrong != "N/A" && !row.wrong_in_place.empty();
  const bool exchanges = row.wrong_in_place == "N/A";
  if (has_blocks(row)) {
    if (!row.root && !run.titles.empty()) return {std::ranges::count(run.titles, "redop") > 0 ? alltoall : allgather};
    return is_checked ? std::vector{exchanges ? alltoall : allgather} : std::vector{allgather, alltoall};
  }
  if (!row.sums()) return {sendrecv};
  if (!suits_bus_factor(row, 1)) return {allreduce};
  if (is_checked) return {exchanges ? sendrecv : allreduce};
  if (ranks > 2 && row.algbw >= 1) return {sendrecv};
  return {allreduce, sendrecv};
}

std::optional<Collective> collective_named(const std::string& name) {
  for (const Collective collective : all_values<Collective>())
    if (same_name(name, name_of(collective))) return collective;
  return std::nullopt;
}

std::optional<Collective> identify(const NcclRun& run, const NcclRow& sample, std::optional<int64_t> ranks,
                                   Row& common) {
  if (!run.program.empty()) {
    if (!collective_named(run.program)) common.left_out = unmodelled(run.program);
    return collective_named(run.program);
  }
  const std::vector<Collective> tests = tests_like(sample, run, ranks);
  if (tests.size() == 1) return tests[0];
  for (const Collective test : tests)
    if (test == collective_named(run.command)) return test;
  common.ambiguity = fmt::format("its columns suit both {} and {}", name_of(tests[0]), name_of(tests[1]));
  return std::nullopt;
}

// The rows know better than a list that lacks its end.
std::optional<int64_t> count_ranks(const NcclRow& sample, std::optional<Collective> collective,
                                   std::optional<int64_t> listed, Log& log) {
  std::optional<int64_t> implied = listed;
  if (sample.count > 0 && has_blocks(sample))
    implied = sample.size / sample.element / sample.count;
  else if (collective == allreduce && !(listed && suits_bus_factor(sample, 2 - 2.0 / static_cast<double>(*listed))))
    implied = ranks_by_bus_factor(sample);
  if (!listed || !implied || *implied >= *listed) return implied;
  log.warnings.push_back(fmt::format("the row on line {} suits {} ranks, but {} are listed, and those are used",
                                     sample.line, *implied, *listed));
  return listed;
}

// Authors cut long lists of ranks short, and then the last rank's device tells how many share a node.
void count_nodes(const NcclRun& run, int64_t ranks, Row& common, Log& log) {
  std::map<std::string, int64_t> loads;
  for (const auto& [rank, host] : run.hosts) ++loads[host];
  if (std::ssize(run.hosts) == ranks && !loads.contains("")) {
    if (run.hosts_are_alike) return;
    common.facts["nodes"] = std::to_string(loads.size());
    std::set<std::string> listed;
    for (const auto& [rank, host] : run.hosts)
      if (listed.insert(host).second) common.hosts.push_back(host);
    const auto changes = std::ranges::count_if(
        run.hosts, [&](const auto& slot) { return slot.first > 0 && slot.second != run.hosts.at(slot.first - 1); });
    common.is_cyclic = changes >= std::ssize(loads);
    if (std::ranges::any_of(loads, [&](const auto& load) { return load.second * std::ssize(loads) != ranks; }))
      log.warnings.emplace_back("the nodes had unequal numbers of ranks, and are simulated as filled in order");
  } else if (run.hosts.contains(ranks - 1) && run.last_device > 0 && ranks % (run.last_device + 1) == 0 &&
             !common.facts.contains("nodes")) {
    common.defaults["nodes"] = std::to_string(ranks / (run.last_device + 1));
    log.warnings.push_back(fmt::format("not every rank is listed; the last is on device {}, which suggests {} nodes",
                                       run.last_device, common.defaults["nodes"]));
  }
}

// The launcher counts processes, each of which may drive several GPUs.
std::optional<int64_t> launched(const NcclRun& run, const char* key) {
  const Facts& job = run.invocation.launch.job;
  const std::optional<int64_t> count = job.contains(key) ? integer_in(job.at(key)) : std::nullopt;
  return count > 0 && count <= 1 << 30 ? count : std::nullopt;
}

std::optional<int64_t> launched_nodes(const NcclRun& run) {
  const auto processes = launched(run, "ranks"), per_node = launched(run, "ranks_per_node");
  return processes && per_node && !launched(run, "nodes") ? ceil_div(*processes, *per_node) : launched(run, "nodes");
}

std::optional<int64_t> launched_ranks(const NcclRun& run, const NcclOptions& options) {
  std::optional<int64_t> ranks = launched(run, "ranks");
  const auto nodes = launched(run, "nodes"), per_node = launched(run, "ranks_per_node");
  if (!ranks && nodes && per_node) ranks = std::min<int64_t>(*nodes * *per_node, 1 << 30);
  for (const char* flag : {"-t", "-g"})
    if (ranks && options.contains(flag)) *ranks *= std::clamp<int64_t>(options.at(flag), 1, 1024);
  return ranks;
}

// What the run printed beats its command line, which may be another run's.
NcclOptions options_of(const NcclRun& run) {
  NcclOptions options = run.options;
  for (const NcclOption& option : nccl_options)
    if (const auto value = integer_in(run.invocation.option(option.flag, option.long_flag).value_or("")))
      options.try_emplace(option.flag, *value);
  return options;
}

// A size may come again with another type or operation, so a row takes the last message before its own end.
void apply_logged_choice(const NcclRun& run, const NcclRow& read, Row& row) {
  const auto block = run.choices.find({read.element * std::min(read.count, read.size / read.element), true});
  const auto logged = block != run.choices.end() && has_blocks(read) ? block : run.choices.find({read.size, false});
  if (logged == run.choices.end()) return;
  const std::vector<NcclChoice>& choices = logged->second;
  const auto later = std::ranges::upper_bound(choices, read.last_line, {}, &NcclChoice::line);
  const NcclChoice& choice = later == choices.begin() ? *later : *(later - 1);
  if (!choice.collective.empty() && row.facts.contains("collective") &&
      !same_name(choice.collective, row.facts.at("collective")))
    return;
  row.facts["algorithm.name"] = "nccl-" + lower_case(choice.algorithm);
  row.facts["algorithm.protocol"] = lower_case(choice.protocol);
  if (row.facts["algorithm.name"].starts_with("nccl-collnet")) row.setup["fabric.sharp"] = "true";
  if (choice.channels) row.settings["channels"] = std::to_string(*choice.channels);
  std::erase_if(row.ignored, [](const std::string& what) { return what.ends_with("not a single choice)"); });
}

std::string fault_of(const NcclRow& row, std::optional<Collective> collective, std::optional<int64_t> ranks) {
  if (!row.unknown_type.empty()) return "the type '" + row.unknown_type + "' is not modelled";
  if (!row.is_sound) return garbled_row;
  if (collective && ranks > 1 && row.size > Bytes() && has_blocks(row) != (blocks_in_size(*collective, 2) > 1))
    return "the row is of another test than the rest of its run";
  return "";
}

}  // namespace

bool is_nccl_type(std::string_view name) { return nccl_types.contains(name); }

void NcclRow::set_type(std::string_view name) {
  if (is_nccl_type(name))
    std::tie(dtype, element) = nccl_types.at(name);
  else
    unknown_type = name;
}

void NcclRun::add_rank(int64_t rank, const std::string& host, int64_t device, std::string_view group,
                       std::string_view gpu) {
  rank = std::clamp<int64_t>(rank, 0, 1 << 30);
  device %= 1024;
  hosts[rank] = host;
  groups.emplace(group);
  if (!gpu.empty()) gpus.emplace(gpu);
  if (rank == hosts.rbegin()->first) last_device = device;
  // A launcher may show each rank its GPU as device 0, but no other number can be a host's twice.
  if (device > 0 && slots.try_emplace({host, device}, rank).first->second != rank) hosts_are_alike = true;
}

std::string program_in(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return std::string(name.substr(0, name.rfind("_perf")));
}

void add_nccl_run(const NcclRun& run, Log& log) {
  if (run.rows.empty()) return;
  const NcclRow& sample = *std::ranges::max_element(run.rows, {}, [](const NcclRow& row) {
    return std::tuple(row.is_sound && row.unknown_type.empty(), row.algbw, row.size);
  });
  const NcclOptions options = options_of(run);
  Row common{.setup = run.setup,
             .defaults = {{"benchmark", "nccl-tests"}},
             .ignored = run.ignored,
             .gpus = run.gpus,
             .run = run.rows[0].line,
             .is_cyclic = run.invocation.launch.is_cyclic};
  if (const auto nodes = launched_nodes(run)) common.facts["nodes"] = std::to_string(*nodes);
  common.facts["library"] = "nccl";
  std::optional<int64_t> ranks;
  if (!run.hosts.empty()) ranks = run.hosts.rbegin()->first + 1;
  const std::optional<Collective> collective = identify(run, sample, ranks, common);
  if (collective) common.facts["collective"] = name_of(*collective);

  ranks = count_ranks(sample, collective, ranks, log);
  if (!ranks) ranks = launched_ranks(run, options);
  if (ranks) {
    common.facts["ranks"] = std::to_string(*ranks);
    count_nodes(run, *ranks, common, log);
  }
  if (run.groups.size() > 1) common.left_out = "several groups of ranks ran at once, which is not modelled";

  const bool has_choice =
      collective != alltoall && collective != sendrecv && collective != gather && collective != scatter;
  // The messages of a group of calls give the sum of their sizes.
  const bool is_grouped = options.contains("-m") && options.at("-m") > 1;
  for (const NcclRow& read : run.rows) {
    Row& row = log.rows.emplace_back(common);
    row.line = read.line;
    row.size = read.size;
    row.time = read.time;
    row.facts["dtype"] = read.dtype;
    // Older versions do not round a block as newer ones do.
    if (has_blocks(read)) row.facts["count"] = std::to_string(read.count);
    if (read.root >= 0) row.facts["root"] = std::to_string(read.root.value_or(0));
    if (read.is_in_place) row.facts["buffers"] = "in-place";
    apply_nccl_options(options, row);
    apply_nccl_variables(run.invocation.variables, row);
    if (has_choice) apply_nccl_operation(read.operation, row);
    if (has_choice && !is_grouped) apply_logged_choice(run, read, row);
    if (integer_in(read.wrong) > 0 || integer_in(read.wrong_in_place) > 0) log.warnings.emplace_back(wrong_results);
    if (row.left_out.empty()) row.left_out = fault_of(read, collective, ranks);
  }
}

}  // namespace collsim::logs
