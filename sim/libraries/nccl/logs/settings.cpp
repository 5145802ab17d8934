#include "libraries/nccl/logs/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace collsim::logs {
namespace {

using Names = std::set<std::string>;

const std::string nccl_section = "software.nccl.";

std::string fact_of(const Row& row, const std::string& key) { return row.facts.contains(key) ? row.facts.at(key) : ""; }

// Empty for the collectives that are made of sends and receives.
Names algorithms_for(const std::string& collective) {
  if (collective == "allreduce" || collective.empty()) return {"ring", "tree", "nvls", "nvlstree"};
  if (collective == "allgather" || collective == "reduce-scatter") return {"ring", "nvls", "pat"};
  if (collective == "broadcast" || collective == "reduce") return {"ring"};
  return {};
}

// In "ring,tree;allreduce:^tree", the last list that is for this collective or for all.
std::string list_for(const std::string& value, const std::string& collective) {
  std::string_view list;
  for (const std::string_view part : parts_between(value, ';'))
    if (const size_t colon = part.find(':'); colon == part.npos || same_name(part.substr(0, colon), collective))
      list = trimmed(part.substr(colon + 1));
  return same_name(list, "default") || same_name(list, "auto") ? "" : lower_case(list);
}

// A lone name stands even if it is not among `all`, so that its rows are counted under that name.
Names allowed_by(const std::string& list, Names all) {
  if (list.empty()) return all;
  if (list.find_first_of(",^$") == std::string::npos) return {list};
  const bool excludes = list.starts_with('^');
  const Words listed = parts_between(std::string_view(list).substr(excludes ? 1 : 0), ',');
  std::erase_if(all, [&](const std::string& name) {
    return std::ranges::any_of(listed, [&](std::string_view one) { return same_name(one, name); }) == excludes;
  });
  return all;
}

void apply_choices(Facts& variables, Row& row) {
  const std::string collective = fact_of(row, "collective");
  const std::string algorithms = list_for(take(variables, "NCCL_ALGO"), collective);
  const std::string protocols = list_for(take(variables, "NCCL_PROTO"), collective);
  const Names all = algorithms_for(collective);
  if (all.empty()) return;
  if (const Names allowed = allowed_by(algorithms, all); allowed.size() == 1 && !algorithms.empty())
    row.facts["algorithm.name"] = "nccl-" + *allowed.begin();
  else if (allowed != all && allowed == allowed_by("^nvls,nvlstree", all))
    row.setup[nccl_section + "nvls.enabled"] = "false";
  else if (allowed != all)
    row.ignored.insert("NCCL_ALGO (which is not a single choice)");

  // Even a list of all three matters, since naming LL128 turns it on where NCCL would not.
  if (const Names allowed = allowed_by(protocols, {"ll", "ll128", "simple"}); allowed.size() == 1)
    row.facts["algorithm.protocol"] = *allowed.begin();
  else if (!protocols.empty())
    row.ignored.insert("NCCL_PROTO (which is not a single choice)");
}

// A value that is not a number up to `most` stays among the variables.
std::optional<int64_t> take_number(Facts& variables, const std::string& name, int64_t most) {
  const std::optional<int64_t> number = variables.contains(name) ? integer_in(variables.at(name)) : std::nullopt;
  if (number < 0 || number > most) return std::nullopt;
  variables.erase(name);
  return number;
}

bool may_run_nvls(const Row& row) {
  const auto nvls = row.setup.find(nccl_section + "nvls.enabled");
  const std::string forced = fact_of(row, "algorithm.name");
  return algorithms_for(fact_of(row, "collective")).contains("nvls") &&
         (nvls == row.setup.end() || nvls->second == "true") && (forced.empty() || forced.starts_with("nccl-nvls"));
}

void apply_channels(Facts& variables, Row& row) {
  constexpr int64_t most_channels = 64;
  bool bounds_nvls = false;
  const auto bound = [&](const std::string& prefix, bool is_least) {
    const int64_t older = take_number(variables, prefix + "NRINGS", 1024).value_or(0);
    const int64_t channels = take_number(variables, prefix + "NCHANNELS", 1024).value_or(older);
    const int64_t blocks = take_number(variables, prefix + "CTAS", 1024).value_or(0);
    bounds_nvls = bounds_nvls || blocks > 0;
    const bool takes_larger = is_least || channels == 0 || blocks == 0;
    return std::min(most_channels, takes_larger ? std::max(channels, blocks) : std::min(channels, blocks));
  };
  const int64_t least = bound("NCCL_MIN_", true), most = bound("NCCL_MAX_", false);
  // A fixed count is a parameter of the algorithm, so that `tune` can tell which count won.
  if (least == most && most > 0 && !algorithms_for(fact_of(row, "collective")).empty() &&
      (bounds_nvls || !may_run_nvls(row))) {
    row.facts["algorithm.channels"] = std::to_string(most);
    return;
  }
  if (least > 0) row.setup[nccl_section + "min_channels"] = std::to_string(least);
  if (most > 0) row.setup[nccl_section + "max_channels"] = std::to_string(most);
  if (bounds_nvls && may_run_nvls(row)) row.ignored.insert("the bound of NCCL_MIN_CTAS or NCCL_MAX_CTAS on NVLS");
}

}  // namespace

const Dialect nccl_dialect{.suites = {&nccl_tests_suite},
                           .variable_prefixes = {"NCCL_", "RCCL_", "MSCCL_", "OFI_NCCL_", "SHARP_", "FI_"},
                           .default_values = {{"NCCL_P2P_DISABLE", "0"},
                                              {"NCCL_SHM_DISABLE", "0"},
                                              {"NCCL_IB_DISABLE", "0"},
                                              {"NCCL_BUFFSIZE", "4194304"},
                                              {"NCCL_TUNER_PLUGIN", "none"},
                                              {"NCCL_MNNVL_ENABLE", "1"}},
                           .abbreviations = {{"ALGO", "NCCL_ALGO"},
                                             {"PROTO", "NCCL_PROTO"},
                                             {"MIN_NCHANNELS", "NCCL_MIN_NCHANNELS"},
                                             {"MAX_NCHANNELS", "NCCL_MAX_NCHANNELS"}}};

void apply_nccl_options(const NcclOptions& options, Row& row) {
  const auto value_of = [&](const char* flag, int64_t otherwise = 0) {
    return options.contains(flag) ? options.at(flag) : otherwise;
  };
  const auto ignore_if = [&](bool is_set, const char* what) {
    if (is_set) row.ignored.insert(what);
  };
  if (options.contains("-n")) row.facts["iterations"] = std::to_string(value_of("-n"));
  if (value_of("-z") != 0) row.facts["iterations"] = "1";
  if (const int64_t gpus = value_of("-g"); gpus > 0 && gpus <= 1024)
    row.setup[nccl_section + "gpus_per_thread"] = std::to_string(gpus);

  if (value_of("-R") > 1) row.setup[nccl_section + "symmetric.enabled"] = "true";

  const int64_t average = value_of("-a", 1);
  const bool is_root = average == 0 && integer_in(fact_of(row, "root")) <= 0;
  if (average == 3 || is_root) row.facts["timing"] = is_root ? "root" : "max";
  ignore_if(average == 0 && !is_root, "the time of rank 0 alone (-a 0)");
  ignore_if(average == 2, "the time of the fastest rank (-a 2)");
  ignore_if(value_of("-G") > 0, "calls replayed as a CUDA graph (-G)");
  ignore_if(value_of("-m") > 1, "several calls in one group (-m, agg iters)");
  ignore_if(value_of("-u") != 0, "unaligned buffers (-u)");
  ignore_if(value_of("-I") != 0, "the timing of each iteration (-I)");
  ignore_if(value_of("-C") != 0, "the host's time in place of the GPU's (-C 1)");
  ignore_if(value_of("-R") == 1, "registered buffers (-R 1)");
  ignore_if(value_of("-x") != 0, "a CTA policy that may use the copy engines (-x)");
  ignore_if(value_of("-D") != 0, "the test's own kernel (-D)");
}

void apply_nccl_variables(Facts variables, Row& row) {
  const auto set_flag = [&](const char* key, bool is_on) {
    row.setup.try_emplace(nccl_section + key, is_on ? "true" : "false");
  };
  apply_choices(variables, row);
  if (const auto nvls = take_number(variables, "NCCL_NVLS_ENABLE", 2)) set_flag("nvls.enabled", *nvls != 0);
  if (take_number(variables, "NCCL_COLLNET_ENABLE", 1) == 1) row.setup["fabric.sharp"] = "true";
  if (take_number(variables, "NCCL_WIN_ENABLE", 1) == 0) row.setup.erase(nccl_section + "symmetric.enabled");
  if (const auto msccl = take_number(variables, "RCCL_MSCCL_ENABLE", 1)) set_flag("msccl", *msccl != 0);
  if (const auto disabled = take_number(variables, "NCCL_PXN_DISABLE", 1)) set_flag("pxn", *disabled == 0);
  if (const auto cross = take_number(variables, "NCCL_CROSS_NIC", 2)) {
    set_flag("cross_nic", *cross != 0);
    set_flag("prefer_cross_nic", *cross == 1);
  }
  if (fact_of(row, "algorithm.name").starts_with("nccl-collnet")) row.setup["fabric.sharp"] = "true";
  apply_channels(variables, row);
  ignore_variables(variables, nccl_dialect, row);
}

// The switch takes the least and the greatest, but not of floats and doubles; and it never multiplies or divides.
void apply_nccl_operation(const std::string& operation, Row& row) {
  if (operation.empty() || operation == "sum" || operation == "none") return;
  row.operation = operation;
  const std::string dtype = fact_of(row, "dtype");
  const bool suits_switch = (operation == "min" || operation == "max") && dtype != "float32" && dtype != "float64";
  if (operation != "avg") row.setup.erase(nccl_section + "symmetric.enabled");
  if (!suits_switch && may_run_nvls(row)) row.setup[nccl_section + "nvls.enabled"] = "false";
}

void apply_nccl_version(std::string_view version, Facts& setup) {
  const Words parts = parts_between(version, '.');
  if (parts.size() > 1 && parts[0] == "2" && integer_in(parts[1]) >= 0 && parts[1].size() <= 2)
    setup[nccl_section + "version"] = fmt::format("2.{}", parts[1]);
}

std::string nccl_version_of(int64_t code) {
  const int64_t major = code < 10000 ? 1000 : 10000;
  return fmt::format("{}.{}", code / major, code % major / 100);
}

}  // namespace collsim::logs
