#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/files.hpp"
#include "tuning/exporters.hpp"

namespace collsim {
namespace {

using enum Collective;

// The conditions hold 32-bit numbers.
constexpr Bytes largest_bound = 2_GiB - 1_B;

struct Naming {
  std::string collective;  ///< as in its functions' names
  std::string size;        ///< the condition that measures the larger buffer
  std::map<std::string, std::string> algorithms;
};

const std::map<Collective, Naming>& namings() {
  static const std::map<Collective, Naming> all{
      {reduce, {"Reduce", "avg_msg_size", {{"binomial", "binomial"}, {"rabenseifner", "reduce_scatter_gather"}}}},
      {allreduce,
       {"Allreduce",
        "avg_msg_size",
        {{"recursive-doubling", "recursive_doubling"}, {"rabenseifner", "reduce_scatter_allgather"}}}},
      {broadcast,
       {"Bcast",
        "avg_msg_size",
        {{"binomial", "binomial"},
         {"scatter-doubling", "scatter_recursive_doubling_allgather"},
         {"scatter-ring", "scatter_ring_allgather"}}}},
      {allgather,
       {"Allgather",
        "total_msg_size",
        {{"recursive-doubling", "recursive_doubling"}, {"bruck", "brucks"}, {"ring", "ring"}}}},
      {reduce_scatter,
       {"Reduce_scatter_block",
        "total_msg_size",
        {{"recursive-halving", "recursive_halving"},
         {"pairwise", "pairwise"},
         {"recursive-doubling", "recursive_doubling"}}}},
      {alltoall,
       {"Alltoall", "total_msg_size", {{"bruck", "brucks"}, {"scattered", "scattered"}, {"pairwise", "pairwise"}}}}};
  return all;
}

std::string installed_library() {
  const char* own = std::getenv("LD_LIBRARY_PATH");
  std::istringstream folders(
      std::string(own ? own : "") +
      ":/usr/local/lib:/usr/lib/x86_64-linux-gnu:/usr/lib/aarch64-linux-gnu:/usr/lib64/mpich/lib:/usr/lib");
  for (std::string folder; std::getline(folders, folder, ':');)
    for (const char* name : {"/libmpich.so", "/libmpich.so.12", "/libmpi.so.12"})
      if (std::error_code error; !folder.empty() && std::filesystem::exists(folder + name, error)) return folder + name;
  throw InputError(
      "MPICH's rules must be merged into its default ones, but its library was not found; "
      "give --mpich-defaults the path of libmpich.so or of its generic.json");
}

// The library embeds the tree as one string; a JSON file is such a string as it is.
Json default_tree(const std::string& path) {
  const std::string bytes = read_file(path);
  for (size_t at = 0; (at = bytes.find("algorithm=MPIR_Bcast_intra_binomial", at)) != bytes.npos;) {
    const size_t begin = bytes.rfind('\0', at) + 1;
    at = bytes.find('\0', at);
    if (Json tree = json_in(bytes.substr(begin, at - begin)); tree.is_object()) return tree;
  }
  throw InputError({path}, "this holds no selection tree of MPICH 4 or later");
}

// MPICH does not check an algorithm's limits, so the tree must.
Json guarded(Collective collective, const Rule& rule, const Json& otherwise) {
  Json leaf{{"algorithm=" + *mpich_function(collective, rule.algorithm, rule.settings), Json::object()}};
  if (rule.algorithm == "rabenseifner")
    return {{"is_op_built_in=no", otherwise}, {"is_op_built_in=yes", {{"count<pow2", otherwise}, {"count=any", leaf}}}};
  if (collective == reduce_scatter) return {{"is_commutative=no", otherwise}, {"is_commutative=yes", leaf}};
  if (collective == alltoall) return {{"is_sendbuf_inplace=yes", otherwise}, {"is_sendbuf_inplace=no", leaf}};
  if (rule.algorithm == "scatter-doubling" || (collective == allgather && rule.algorithm == "recursive-doubling"))
    return {{"comm_size=pow2", leaf}, {"comm_size=any", otherwise}};
  return leaf;
}

Json by_size(const RuleSet& set, const Json& otherwise) {
  const std::string& size = namings().at(set.collective).size;
  Json node{{fmt::format("{}<{}", size, std::clamp(set.rules[0].from, 1_B, largest_bound).value()), otherwise}};
  for (const Rule& rule : set.rules)
    if (rule.from <= largest_bound)
      node[fmt::format("{}<={}", size, std::min(rule.to, largest_bound).value())] =
          rule.keeps_default ? otherwise : guarded(set.collective, rule, otherwise);
  node[size + "=any"] = otherwise;
  return node;
}

}  // namespace

std::optional<std::string> mpich_function(Collective collective, const std::string& algorithm,
                                          const Settings& settings) {
  const auto naming = namings().find(collective);
  if (!settings.empty() || naming == namings().end() || !naming->second.algorithms.contains(algorithm))
    return std::nullopt;
  return fmt::format("MPIR_{}_intra_{}", naming->second.collective, naming->second.algorithms.at(algorithm));
}

std::string mpich_rules(const std::vector<RuleSet>& sets, const std::string& defaults_path) {
  const std::string path = defaults_path.empty() ? installed_library() : defaults_path;
  Json tree = default_tree(path);
  for (const auto& [collective, naming] : namings()) {
    const std::string key = "collective=" + lower_case(naming.collective);
    if (!tree.contains(key) || !tree[key].contains("comm_type=intra"))
      throw InputError({path}, "the tree lacks '" + key + "'");
    Json& intra = tree[key]["comm_type=intra"];
    Json by_ranks;
    for (const RuleSet& set : sets) {
      if (set.collective != collective) continue;
      by_ranks[fmt::format("comm_size<{}", set.ranks)] = intra;
      by_ranks[fmt::format("comm_size<={}", set.ranks)] = by_size(set, intra);
    }
    if (by_ranks.empty()) continue;
    by_ranks["comm_size=any"] = intra;
    intra = std::move(by_ranks);
  }
  return json_file(tree);
}

}  // namespace collsim
