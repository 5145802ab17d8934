#include "calibration/logs/mpi_settings.hpp"

#include <algorithm>

namespace collsim::logs {
namespace {

// A library's name for an algorithm, and collsim's if that differs; "?" where collsim has no such algorithm.
struct Alias {
  std::string_view theirs;
  std::string_view ours = theirs;
};

struct Forcing {
  std::string collective;  // as the variable spells it
  std::vector<Alias> algorithms;
};

// In the order of their numbers, from 1. The benchmarks' reduce-scatter is not the call that collsim follows.
const std::map<std::string, Forcing> open_mpi_forcings{
    {"allreduce",
     {"allreduce",
      {{"basic_linear", "linear"},
       {"nonoverlapping"},
       {"recursive_doubling"},
       {"ring"},
       {"segmented_ring"},
       {"rabenseifner"}}}},
    {"allgather", {"allgather", {{"linear"}, {"bruck"}, {"recursive_doubling"}, {"ring"}, {"neighbor"}, {"two_proc"}}}},
    {"alltoall",
     {"alltoall", {{"linear"}, {"pairwise"}, {"modified_bruck", "bruck"}, {"linear_sync", "?"}, {"two_proc"}}}},
    {"barrier",
     {"barrier",
      {{"linear"}, {"double_ring"}, {"recursive_doubling"}, {"bruck", "dissemination"}, {"two_proc", "?"}, {"tree"}}}},
    {"broadcast",
     {"bcast",
      {{"basic_linear", "linear"},
       {"chain"},
       {"pipeline"},
       {"split_binary_tree", "split-binary"},
       {"binary_tree", "binary"},
       {"binomial"},
       {"knomial"},
       {"scatter_allgather", "scatter-doubling"},
       {"scatter_allgather_ring", "scatter-ring"}}}},
    {"reduce",
     {"reduce",
      {{"linear"},
       {"chain"},
       {"pipeline"},
       {"binary"},
       {"binomial"},
       {"in-order_binary", "in-order"},
       {"rabenseifner"}}}},
    {"gather", {"gather", {{"basic_linear", "linear"}, {"binomial"}, {"linear_sync"}}}},
    {"scatter", {"scatter", {{"basic_linear", "linear"}, {"binomial"}, {"linear_nb"}}}}};

const std::map<std::string, Forcing> mpich_forcings{
    {"allreduce", {"ALLREDUCE", {{"recursive_doubling"}, {"reduce_scatter_allgather", "rabenseifner"}, {"ring"}}}},
    {"allgather", {"ALLGATHER", {{"brucks", "bruck"}, {"recursive_doubling"}, {"ring"}}}},
    {"alltoall",
     {"ALLTOALL",
      {{"brucks", "bruck"}, {"pairwise"}, {"pairwise_sendrecv_replace", "pairwise-replace"}, {"scattered"}}}},
    {"broadcast",
     {"BCAST",
      {{"binomial"},
       {"scatter_recursive_doubling_allgather", "scatter-doubling"},
       {"scatter_ring_allgather", "scatter-ring"}}}},
    {"reduce", {"REDUCE", {{"binomial"}, {"reduce_scatter_gather", "rabenseifner"}}}},
    {"gather", {"GATHER", {{"binomial"}}}},
    {"scatter", {"SCATTER", {{"binomial"}}}}};

// Takes the variable if it names one of the algorithms, or leaves the choice to the library. Empty in the second case.
std::string take_algorithm(Facts& variables, const std::string& name, const Forcing& forcing, bool is_numbered) {
  if (!variables.contains(name)) return "";
  const std::string value = variables.at(name);
  if (value == "0" || value == "ignore" || value == "auto") variables.erase(name);
  for (size_t i = 0; i < forcing.algorithms.size(); ++i) {
    const Alias& alias = forcing.algorithms[i];
    if (alias.ours == "?" || !(same_name(value, alias.theirs) || (is_numbered && value == std::to_string(i + 1))))
      continue;
    variables.erase(name);
    return std::string(alias.ours);
  }
  return "";
}

void force_open_mpi(Facts& variables, const Forcing& forcing, Row& row) {
  const std::string dynamic = lower_case(take(variables, "OMPI_MCA_coll_tuned_use_dynamic_rules"));
  const std::string name = "OMPI_MCA_coll_tuned_" + forcing.collective + "_algorithm";
  if (dynamic != "1" && dynamic != "true") {
    if (!take(variables, name).empty()) row.ignored.insert(name + " (which needs coll_tuned_use_dynamic_rules)");
    return;
  }
  const std::string algorithm = take_algorithm(variables, name, forcing, true);
  if (algorithm.empty()) return;
  row.facts["library"] = "openmpi";
  row.facts["algorithm.name"] = algorithm;
  const auto apply = [&](const char* suffix, const char* key) {
    if (variables.contains(name + suffix) && integer_in(variables.at(name + suffix)) >= 0)
      row.facts[key] = take(variables, name + suffix);
  };
  constexpr std::array segmented{"segmented_ring", "pipeline", "chain", "binary", "in-order", "binomial", "knomial"};
  if (algorithm == "segmented_ring") row.facts["algorithm.segment"] = "0";
  if (std::ranges::count(segmented, algorithm) > 0 && forcing.collective != "gather" && forcing.collective != "scatter")
    apply("_segmentsize", "algorithm.segment");
  if (algorithm == "chain") apply("_chain_fanout", "algorithm.fanout");
  if (algorithm == "knomial") apply("_knomial_radix", "algorithm.radix");
}

void force_mpich(Facts& variables, const Forcing& forcing, bool is_flat, Row& row) {
  const std::string algorithm =
      take_algorithm(variables, "MPIR_CVAR_" + forcing.collective + "_INTRA_ALGORITHM", forcing, false);
  if (algorithm.empty()) return;
  row.facts["library"] = "mpich";
  row.facts["algorithm.name"] = algorithm;
  if (!is_flat) row.ignored.insert("MPICH's own stages within a node (MPIR_CVAR_DEVICE_COLLECTIVES is not none)");
}

}  // namespace

void apply_mpi_settings(Invocation invocation, Row& row) {
  Facts& variables = invocation.variables;
  const std::string collective = row.facts.contains("collective") ? row.facts.at("collective") : "";
  // That is the MPICH that collsim has.
  const std::string device = "MPIR_CVAR_DEVICE_COLLECTIVES";
  const bool is_flat = variables.contains(device) && same_name(variables.at(device), "none");
  if (is_flat) variables.erase(device);

  if (invocation.launch.is_open_mpi)
    row.facts["library"] = "openmpi";
  else if (mpich_forcings.contains(collective))
    force_mpich(variables, mpich_forcings.at(collective), is_flat, row);
  if (open_mpi_forcings.contains(collective) && !row.facts.contains("algorithm.name"))
    force_open_mpi(variables, open_mpi_forcings.at(collective), row);
  ignore_variables(variables, "mpi", row);
}

}  // namespace collsim::logs
