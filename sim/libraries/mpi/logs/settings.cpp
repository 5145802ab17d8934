#include "libraries/mpi/logs/settings.hpp"

#include <algorithm>
#include <cctype>

#include "libraries/mpi/names.hpp"
#include "schedule/call.hpp"

namespace collsim::logs {
namespace {

using mpi::CollectiveNames;
using mpi::Use;

// Takes the variable if it names one of the algorithms, or leaves the choice to the library. Empty in the second case.
std::string take_algorithm(Facts& variables, const std::string& name, const CollectiveNames& names, bool is_numbered) {
  if (!variables.contains(name)) return "";
  const std::string value = variables.at(name);
  if (value == "0" || value == "ignore" || value == "auto") variables.erase(name);
  for (size_t i = 0; i < names.algorithms.size(); ++i) {
    const mpi::Alias& alias = names.algorithms[i];
    if (!alias.is_for(Use::logs) ||
        !(same_name(value, alias.theirs) || (is_numbered && value == std::to_string(i + 1))))
      continue;
    variables.erase(name);
    return alias.ours;
  }
  return "";
}

void force_open_mpi(Facts& variables, const CollectiveNames& names, Row& row) {
  const std::string dynamic = lower_case(take(variables, "OMPI_MCA_coll_tuned_use_dynamic_rules"));
  const std::string name = "OMPI_MCA_coll_tuned_" + names.name + "_algorithm";
  if (dynamic != "1" && dynamic != "true") {
    if (!take(variables, name).empty()) row.ignored.insert(name + " (which needs coll_tuned_use_dynamic_rules)");
    return;
  }
  const std::string algorithm = take_algorithm(variables, name, names, true);
  if (algorithm.empty()) return;
  row.facts["library"] = "openmpi";
  row.facts["algorithm.name"] = algorithm;
  const auto apply = [&](const char* suffix, const char* key) {
    if (variables.contains(name + suffix) && integer_in(variables.at(name + suffix)) >= 0)
      row.facts[key] = take(variables, name + suffix);
  };
  constexpr std::array segmented{"segmented-ring", "pipeline", "chain", "binary", "in-order", "binomial", "knomial"};
  if (algorithm == "segmented-ring") row.facts["algorithm.segment"] = "0";
  if (std::ranges::count(segmented, algorithm) > 0 && names.name != "gather" && names.name != "scatter")
    apply("_segmentsize", "algorithm.segment");
  if (algorithm == "chain") apply("_chain_fanout", "algorithm.fanout");
  if (algorithm == "knomial") apply("_knomial_radix", "algorithm.radix");
}

void force_mpich(Facts& variables, const CollectiveNames& names, bool is_flat, Row& row) {
  std::string name = "MPIR_CVAR_" + names.name + "_INTRA_ALGORITHM";
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  const std::string algorithm = take_algorithm(variables, name, names, false);
  if (algorithm.empty()) return;
  row.facts["library"] = "mpich";
  row.facts["algorithm.name"] = algorithm;
  if (!is_flat) row.ignored.insert("MPICH's own stages within a node (MPIR_CVAR_DEVICE_COLLECTIVES is not none)");
}

const CollectiveNames* names_in_logs(const mpi::NameTable& table, const Row& row) {
  for (const auto& [collective, names] : table)
    if (names.is_for(Use::logs) && row.facts.contains("collective") &&
        row.facts.at("collective") == name_of(collective))
      return &names;
  return nullptr;
}

std::string unread_algorithm(const std::vector<Line>& lines, const Log& log) {
  const auto forces_one = [](const Line& line) {
    return (line.has("coll_tuned_") && line.has("_algorithm")) || (line.has("MPIR_CVAR_") && line.has("_ALGORITHM"));
  };
  const auto has_settings = [](const Row& row) { return row.facts.contains("algorithm.name") || !row.ignored.empty(); };
  if (std::ranges::none_of(lines, forces_one) || std::ranges::any_of(log.rows, has_settings)) return "";
  return "the log sets an MPI algorithm in a way that is not read; say which with algorithm=NAME";
}

}  // namespace

const Dialect mpi_dialect{.suites = {&osu_suite, &imb_suite},
                          .variable_prefixes = {"OMPI_MCA_", "MPIR_CVAR_", "MPIR_PARAM_", "MPICH_", "I_MPI_", "MV2_",
                                                "MVP_", "UCX_", "UCC_", "HCOLL_", "SHARP_", "FI_", "PSM2_", "PSM3_"},
                          .review = unread_algorithm};

void name_mpi_test(Row& row, std::string_view test) {
  try {
    const Collective collective = as::collective().parse(Value::scalar(std::string(test)));
    row.facts["collective"] = name_of(collective);
    row.size_is_block = true;
    const bool sums = collective == Collective::reduce || collective == Collective::allreduce ||
                      collective == Collective::reduce_scatter;
    row.defaults["dtype"] = sums ? "float32" : "int8";
  } catch (const InputError&) {
    row.left_out = unmodelled(test);
  }
}

void name_mpi_type(Row& row, std::string_view type) {
  static const Facts types{{"MPI_CHAR", "int8"},     {"MPI_BYTE", "int8"},      {"MPI_INT", "int32"},
                           {"MPI_FLOAT", "float32"}, {"MPI_DOUBLE", "float64"}, {"MPI_LONG", "int64"}};
  if (const auto known = types.find(std::string(type)); known != types.end())
    row.facts["dtype"] = known->second;
  else if (!type.empty())
    row.ignored.insert("the datatype " + std::string(type));
}

void apply_mpi_settings(Invocation invocation, Row& row) {
  Facts& variables = invocation.variables;
  // That is the MPICH that collsim has.
  const std::string device = "MPIR_CVAR_DEVICE_COLLECTIVES";
  const bool is_flat = variables.contains(device) && same_name(variables.at(device), "none");
  if (is_flat) variables.erase(device);

  if (invocation.launch.is_open_mpi)
    row.facts["library"] = "openmpi";
  else if (const CollectiveNames* names = names_in_logs(mpi::mpich_names(), row))
    force_mpich(variables, *names, is_flat, row);
  if (const CollectiveNames* names = names_in_logs(mpi::openmpi_names(), row);
      names && !row.facts.contains("algorithm.name"))
    force_open_mpi(variables, *names, row);
  ignore_variables(variables, mpi_dialect, row);
}

}  // namespace collsim::logs
