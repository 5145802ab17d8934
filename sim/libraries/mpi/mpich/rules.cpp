#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "libraries/mpi/mpich/default_tree.hpp"
#include "libraries/mpi/names.hpp"
#include "libraries/mpi/rules.hpp"

namespace collsim {
namespace {

using enum Collective;
using mpi::mpich_names;

// The conditions hold 32-bit numbers.
constexpr Bytes largest_bound = 2_GiB - 1_B;

std::string who_may_load(Release release, const std::vector<RuleSet>& sets) {
  if (release >= Release{5, 1}) return "That is newer than 5.0, the last release tested; load it with no other.";
  if (release < mpich_4_1)
    return "Only 4.0 may load it. Under 4.1 and later, MPI_Barrier would return without waiting.";
  if (std::ranges::any_of(sets, [](const RuleSet& set) { return set.overrides("pipeline"); }))
    return "Releases 4.2 to 5.0 may load it. Under 4.1 its pipelined broadcast would crash, and under 4.0 MPI_Barrier "
           "would break too; --release writes for those.";
  return "Releases 4.1 to 5.0 may load it. Under 4.0, MPI_Barrier would fail or return without waiting.";
}

Json leaf_for(Collective collective, const Rule& rule) {
  const mpi::CollectiveNames& names = mpich_names().at(collective);
  const mpi::Alias& alias = names.algorithms[*mpi::place_in_rules(mpich_names(), collective, rule.algorithm)];
  Json parameters = Json::object();
  // A pipeline is the k-ary tree, type 0, with k = 1.
  if (rule.algorithm == "pipeline")
    for (const std::string& parameter : std::vector<std::string>{
             "tree_type=0", "k=1", "is_non_blocking=0", "recv_pre_posted=0",
             fmt::format("chunk_size={}", rule.settings.contains("segment") ? rule.settings.number("segment") : 0)})
      parameters[parameter] = Json::object();
  return {{fmt::format("algorithm=MPIR_{}_intra_{}", names.name, alias.theirs), parameters}};
}

// MPICH does not check an algorithm's limits, so the tree must.
Json guarded(Collective collective, const Rule& rule, const Json& otherwise) {
  Json leaf = leaf_for(collective, rule);
  if (rule.algorithm == "rabenseifner")
    return {{"is_op_built_in=no", otherwise}, {"is_op_built_in=yes", {{"count<pow2", otherwise}, {"count=any", leaf}}}};
  if (collective == reduce_scatter || (collective == allreduce && rule.algorithm == "ring"))
    return {{"is_commutative=no", otherwise}, {"is_commutative=yes", leaf}};
  return leaf;
}

// MPICH decides a tree's leading conditions on the communicator when that is made, and there `comm_size<N` is strict.
// Below a condition on the call it acts as `<=N`, so a tree that is to stand there must say `<=N-1`.
Json for_nesting(const Json& tree) {
  constexpr std::string_view fewer_than = "comm_size<";
  Json nested = Json::object();
  bool is_leading = true;
  for (const auto& [key, branch] : tree.items()) {
    is_leading = is_leading && key.starts_with("comm_");
    const bool is_strict = is_leading && key.starts_with(fewer_than) && key[fewer_than.size()] != '=';
    nested[is_strict ? fmt::format("comm_size<={}",
                                   std::max(0LL, std::strtoll(key.c_str() + fewer_than.size(), nullptr, 10)) - 1)
                     : key] = is_leading ? for_nesting(branch) : branch;
  }
  return nested;
}

Json by_size(const RuleSet& set, const Json& defaults) {
  const Json otherwise = for_nesting(defaults);
  const std::string& size = mpich_names().at(set.collective).size_condition;
  const auto up_to = [&](Bytes bound) { return fmt::format("{}<={}", size, std::min(bound, largest_bound).value()); };
  const Bytes below = std::max(set.rules[0].from - 1_B, Bytes());
  Json node{{up_to(below), otherwise}};
  for (const Rule& rule : set.rules)
    if (rule.to > below && rule.from <= largest_bound)
      node[up_to(rule.to)] = rule.keeps_default ? otherwise : guarded(set.collective, rule, otherwise);
  node[size + "=any"] = otherwise;
  // The size of an alltoall is read from its send type, which in place may be null.
  if (set.collective == alltoall) return {{"is_sendbuf_inplace=yes", otherwise}, {"is_sendbuf_inplace=no", node}};
  return node;
}

class MpichFormat : public RuleFormat {
 public:
  explicit MpichFormat(const ExportOptions& options) : options_(options), defaults_(mpich_defaults(options)) {
    for (const auto& [collective, names] : mpich_names())
      if (const Json::json_pointer place = place_of(names);
          names.is_for(mpi::Use::rules) && (!defaults_.tree.contains(place) || !defaults_.tree[place].is_object()))
        throw InputError({defaults_.path}, "the tree lacks " + place.to_string());
  }

  Library library() const override { return Library::mpich; }
  Bytes largest_size() const override { return largest_bound; }

  std::optional<Rejection> rejection(const Candidate& candidate) const override {
    const Collective collective = candidate.collective;
    const std::string& algorithm = candidate.algorithm;
    if (!mpi::place_in_rules(mpich_names(), collective, algorithm)) return Rejection();
    for (const auto& [name, value] : candidate.settings)
      if (algorithm != "pipeline" || Bytes(std::get<int64_t>(value)) > largest_bound) return Rejection();
    if (const Release first = mpi::first_mpich_with(collective, algorithm); defaults_.release < first)
      return Rejection{.reason = fmt::format("MPICH has it from {} on, and these rules are for {}; see --release",
                                             to_string(first), to_string(defaults_.release))};
    if (!mpi::mpich_has_on(candidate.shape.ranks, collective, algorithm))
      return Rejection{Rejection::Kind::unavailable, "MPICH has it only for a power of two of ranks"};
    return std::nullopt;
  }

  // `all` leaves the pipeline out, but a rule can name it.
  Amendment amend(const Candidate& selector, const std::vector<Candidate>& /*asked*/, bool tries_all) const override {
    Amendment amendment;
    if (tries_all && selector.collective == broadcast)
      for (const Bytes segment : trial_segments)
        amendment.added.push_back({"pipeline", {{"segment", segment.value()}}});
    return amendment;
  }

  RuleText write(const std::vector<RuleSet>& sets) const override {
    RuleText text{
        "A selection tree for MPICH",
        fmt::format("MPICH {}{}. {} The default tree is from {}.", to_string(defaults_.release), defaults_.origin,
                    who_may_load(defaults_.release, sets), defaults_.path),
        {"the load line turns the device's collectives off, which would override the tree. That changes every "
         "collective, above all where ranks share a node, and the gains are counted from there"},
        "export MPIR_CVAR_DEVICE_COLLECTIVES=none "};
    if (std::ranges::any_of(sets,
                            [](const RuleSet& set) { return set.collective == allreduce && set.overrides("ring"); })) {
      text.load_line += "MPIR_CVAR_ALLGATHERV_PIPELINE_MSG_SIZE=0 ";
      text.warnings.emplace_back(
          "MPICH's ring allreduce ends in an allgatherv, which would send 32 KiB at a time. The load line makes every "
          "allgatherv send whole blocks, as the ring was timed");
    }
    if (std::ranges::any_of(sets, [](const RuleSet& set) { return set.rules.back().to > largest_bound; }))
      text.warnings.emplace_back("sizes from 2 GiB keep MPICH's own choice, since its conditions have 32 bits");
    text.load_line += "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=" + options_.path_for_shell();
    text.rules = json_file(merged(sets));
    return text;
  }

  // JSON has no comments, and MPICH objects to an unknown key. But of two entries with one name, it keeps the later.
  std::string with_heading(const std::vector<std::string>& heading, const std::string& rules) const override {
    std::string text = fmt::format("{{\n  {}: [\n", json_text(defaults_.tree.begin().key()));
    for (const std::string& line : heading) text += "    " + json_text(line) + ",\n";
    text += "    \"(This entry is a comment. The next one has its name, and replaces it.)\"\n  ]," + rules.substr(1);
    // MPICH maps the file, and relies on the zeros that fill its last page.
    return text.size() % 4096 == 0 ? text + "\n" : text;
  }

 private:
  static Json::json_pointer place_of(const mpi::CollectiveNames& names) {
    return Json::json_pointer("/collective=" + lower_case(names.name) + "/comm_type=intra");
  }

  Json merged(const std::vector<RuleSet>& sets) const {
    Json tree = defaults_.tree;
    for (const auto& [collective, names] : mpich_names()) {
      if (!names.is_for(mpi::Use::rules)) continue;
      Json& own = tree[place_of(names)];
      Json by_ranks;
      for (const RuleSet& set : sets) {
        if (set.collective != collective || !set.overrides()) continue;
        by_ranks.emplace(fmt::format("comm_size<={}", set.ranks - 1), Json(own));
        by_ranks[fmt::format("comm_size<={}", set.last_ranks())] = by_size(set, own);
      }
      if (by_ranks.empty()) continue;
      by_ranks["comm_size=any"] = own;
      own = std::move(by_ranks);
    }
    return tree;
  }

  ExportOptions options_;
  MpichDefaults defaults_;
};

}  // namespace

std::unique_ptr<RuleFormat> mpich_format(const ExportOptions& options) {
  return std::make_unique<MpichFormat>(options);
}

}  // namespace collsim
