#include "calibration/logs/nccl_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "calibration/logs/readers.hpp"
#include "schedule/call.hpp"

namespace collsim::logs {
namespace {

using enum Collective;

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
    if (row.sums) return {reduce};
    return has_blocks(row) ? std::vector{gather, scatter} : std::vector{broadcast};
  }
  if (row.sums && has_blocks(row)) return {reduce_scatter};
  // The tests of sends and receives do not check their results in place.
  const bool is_checked = row.wrong != "N/A" && !row.wrong_in_place.empty();
  const bool exchanges = row.wrong_in_place == "N/A";
  if (has_blocks(row)) {
    if (!row.root && !run.titles.empty()) return {std::ranges::count(run.titles, "redop") > 0 ? alltoall : allgather};
    return is_checked ? std::vector{exchanges ? alltoall : allgather} : std::vector{allgather, alltoall};
  }
  if (!row.sums) return {sendrecv};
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
  common.doubt = fmt::format("its columns suit both {} and {}", name_of(tests[0]), name_of(tests[1]));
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
    if (std::ranges::any_of(loads, [&](const auto& load) { return load.second * std::ssize(loads) != ranks; }))
      log.warnings.emplace_back("the nodes had unequal numbers of ranks, and are simulated as filled in order");
  } else if (run.hosts.contains(ranks - 1) && run.last_device > 0 && ranks % (run.last_device + 1) == 0 &&
             !common.facts.contains("nodes")) {
    common.defaults["nodes"] = std::to_string(ranks / (run.last_device + 1));
    log.warnings.push_back(fmt::format("not every rank is listed; the last is on device {}, which suggests {} nodes",
                                       run.last_device, common.defaults["nodes"]));
  }
}

void apply_variables(const Facts& variables, Row& row, Log& log) {
  const auto value_of = [&](const std::string& name) {
    const auto found = variables.find(name);
    if (found == variables.end() || same_name(found->second, "default") || same_name(found->second, "auto"))
      return std::string();
    if (found->second.find_first_of(",^:;$") == std::string::npos) return lower_case(found->second);
    log.warnings.push_back(
        fmt::format("NCCL_{}={} is not a single choice; the model chooses among all", name, found->second));
    return std::string();
  };
  if (const std::string name = value_of("ALGO"); !name.empty()) row.facts["algorithm.name"] = "nccl-" + name;
  if (const std::string name = value_of("PROTO"); !name.empty()) row.facts["algorithm.protocol"] = name;
  if (const std::string most = value_of("MAX_NCHANNELS"); integer_in(most) && most == value_of("MIN_NCHANNELS"))
    row.facts["algorithm.channels"] = most;
}

std::string fault_of(const NcclRow& row, std::optional<Collective> collective, std::optional<int64_t> ranks) {
  if (!row.is_sound) return garbled_row;
  if (collective && ranks > 1 && row.size > Bytes() && has_blocks(row) != (blocks_in_size(*collective, 2) > 1))
    return "the row is of another test than the rest of its run";
  return "";
}

}  // namespace

void add_nccl_run(const NcclRun& run, Log& log) {
  if (run.rows.empty()) return;
  const NcclRow& sample = *std::ranges::max_element(
      run.rows, {}, [](const NcclRow& row) { return std::tuple(row.is_sound, row.algbw, row.size); });
  Row common{.facts = run.facts, .setup = run.setup, .defaults = {{"benchmark", "nccl-tests"}}};
  common.facts["library"] = "nccl";
  std::optional<int64_t> ranks;
  if (!run.hosts.empty()) ranks = run.hosts.rbegin()->first + 1;
  const std::optional<Collective> collective = identify(run, sample, ranks, common);
  if (collective) common.facts["collective"] = name_of(*collective);

  ranks = count_ranks(sample, collective, ranks, log);
  if (ranks) {
    common.facts["ranks"] = std::to_string(*ranks);
    count_nodes(run, *ranks, common, log);
  }
  if (run.groups.size() > 1) common.left_out = "several groups of ranks ran at once, which is not modelled";

  const bool has_choice =
      collective != alltoall && collective != sendrecv && collective != gather && collective != scatter;
  for (const NcclRow& read : run.rows) {
    Row& row = log.rows.emplace_back(common);
    row.line = read.line;
    row.size = read.size;
    row.time = read.time;
    row.facts["dtype"] = read.dtype;
    // Older versions do not round a block as newer ones do.
    if (has_blocks(read)) row.facts["count"] = std::to_string(read.count);
    if (read.root >= 0) row.facts["root"] = std::to_string(read.root.value_or(0));
    if (has_choice) apply_variables(run.variables, row, log);
    if (has_choice && run.choices.contains(read.size)) apply_variables(run.choices.at(read.size), row, log);
    if (integer_in(read.wrong) > 0) log.warnings.emplace_back(wrong_results);
    if (row.left_out.empty()) row.left_out = fault_of(read, collective, ranks);
  }
}

}  // namespace collsim::logs
