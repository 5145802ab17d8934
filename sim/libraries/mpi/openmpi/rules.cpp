#include <fmt/core.h>

#include <map>

#include "libraries/mpi/names.hpp"
#include "libraries/mpi/openmpi/han.hpp"
#include "libraries/mpi/rules.hpp"
#include "platform/spec.hpp"

namespace collsim {
namespace {

using enum Collective;
using mpi::openmpi_names;

constexpr Release oldest_openmpi{4, 1};
constexpr Release first_with_other_reader{6, 0};

int64_t number_or(const Settings& settings, const char* name, int64_t otherwise) {
  return settings.contains(name) ? settings.number(name) : otherwise;
}

// Open MPI's fixed rules ask whether the operation commutes. Those of a file do not, and neither do these algorithms.
bool reorders_operands(Collective collective, const std::string& algorithm) {
  if (collective == allreduce) return algorithm == "ring" || algorithm == "segmented-ring";
  return collective == reduce && algorithm != "linear" && algorithm != "in-order" && algorithm != "rabenseifner";
}

// Each rank cuts by its own count and datatype, which a broadcast lets differ.
bool cuts_broadcast(const Candidate& candidate) {
  const std::string& name = candidate.algorithm;
  return candidate.collective == broadcast &&
         (number_or(candidate.settings, "segment", 0) > 0 || name == "split-binary" || name.starts_with("scatter-"));
}

class OpenMpiFormat : public RuleFormat {
 public:
  explicit OpenMpiFormat(const ExportOptions& options) : options_(options) {
    if (options.release) {
      release_ = *options.release;
      origin_ = "as stated";
    } else if (const std::optional<Installation> found = find_installation("ompi_info", "--version")) {
      release_ = found->release;
      origin_ = "as " + found->program + " reports";
    }
    if (release_ < oldest_openmpi || release_ >= first_with_other_reader)
      throw InputError(
          fmt::format("collsim writes rules for Open MPI 4.1 and 5.0, and this is {}, {}; name another with --release",
                      to_string(release_), origin_));
  }

  Library library() const override { return Library::openmpi; }

  // The load line turns HAN off, so the rules must not be compared with it, nor leave sizes to it.
  Amendment amend(const Candidate& selector, const std::vector<Candidate>& /*asked*/,
                  bool /*tries_all*/) const override {
    if (mpi::has_han(*selector.platform->software) && selector.shape.nodes > 1 &&
        selector.shape.ranks > selector.shape.nodes)
      selector.fail("platform",
                    "Open MPI 5 follows rules only with HAN off, and then chooses as 4.1 does; tune with "
                    "platform.software.openmpi.version=4.1, and name your release with --release");
    return {};
  }

  std::optional<Rejection> rejection(const Candidate& candidate) const override {
    const Collective collective = candidate.collective;
    const std::string& algorithm = candidate.algorithm;
    if (!mpi::place_in_rules(openmpi_names(), collective, algorithm)) return Rejection();
    for (const auto& [name, value] : candidate.settings)
      if (name != "segment" && name != "fanout" && name != "window" && !(name == "radix" && value == Setting(4)))
        return Rejection();
    if (collective == alltoall && algorithm == "linear-sync" && !has_version_2())
      return Rejection{.reason = "its rules give a window only from 4.1.8 and 5.0.7 on; see --release"};

    const auto unsafe = [](const char* reason) { return Rejection{Rejection::Kind::unsafe, reason}; };
    if (!options_.commutative && reorders_operands(collective, algorithm))
      return unsafe(
          "under a rule, an operation that does not commute would give wrong results. All of MPI's own commute; if "
          "yours do too, add --assume-commutative");
    if (options_.same_counts) return std::nullopt;
    if (cuts_broadcast(candidate))
      return unsafe(
          "a broadcast that is cut into pieces fails if the ranks describe the data with different datatypes. If "
          "yours never do, add --assume-same-counts");
    if (collective == gather || collective == scatter)
      return unsafe(
          "each rank picks a rule by its own send count, even where MPI ignores that, and the call fails if they "
          "disagree. If all your ranks always pass the true count, add --assume-same-counts");
    return std::nullopt;
  }

  RuleText write(const std::vector<RuleSet>& sets) const override {
    return {
        "Rules for Open MPI's coll_tuned",
        fmt::format("Open MPI {}, {}. Releases {} can load it{}. It is not for 6.0, which reads such files wrongly.",
                    to_string(release_), origin_,
                    has_version_2() ? "4.1.8 and later 4.1, and 5.0.7 and later 5.0," : "4.1 and 5.0",
                    has_version_2() ? "; the others ignore it silently" : ""),
        warnings_for(sets),
        "mpirun --mca coll ^han --mca coll_tuned_use_dynamic_rules 1 --mca coll_tuned_dynamic_rules_filename " +
            options_.path_for_shell(),
        rules_of(sets)};
  }

  // The version must be the file's very first bytes.
  std::string with_heading(const std::vector<std::string>& heading, const std::string& rules) const override {
    return (has_version_2() ? "rule-file-version-2\n" : "") + RuleFormat::with_heading(heading, rules);
  }

 private:
  bool has_version_2() const { return release_ >= (release_.major == 4 ? Release{4, 1, 8} : Release{5, 0, 7}); }

  std::vector<std::string> warnings_for(const std::vector<RuleSet>& sets) const {
    const auto overrides = [&](std::initializer_list<Collective> collectives) {
      return std::ranges::any_of(
          sets, [&](const RuleSet& set) { return set.overrides() && std::ranges::count(collectives, set.collective); });
    };
    std::vector<std::string> warnings{
        "the load line turns HAN off, which from Open MPI 5.0 on would override the rules. On several nodes that "
        "changes every allreduce, broadcast, reduce, allgather, gather, scatter and barrier, and the gains are "
        "counted from there. In 4.1 HAN is off anyway"};
    if (overrides({reduce, broadcast, scatter, gather}))
      warnings.emplace_back(
          "Open MPI builds some allreduces, allgathers and reduce-scatters from a reduce or gather and a broadcast or "
          "scatter, and those parts follow the rules too");
    if (overrides({allgather}) && !options_.same_counts)
      warnings.emplace_back(
          "Open MPI picks the rule for an in-place allgather by its ignored send count. With 0 it keeps its own "
          "choice. Any other value must be the same on all ranks, as it must for Open MPI's own rules from 32 ranks");
    if (options_.commutative)
      warnings.emplace_back("under these rules, an operation that does not commute may give wrong results");
    if (options_.same_counts)
      warnings.emplace_back(
          "under these rules, a call may fail unless all ranks pass the true count and one datatype, even where MPI "
          "ignores them");
    return warnings;
  }

  std::string line(Bytes from, size_t id, int64_t fanout, int64_t segment, int64_t window,
                   const std::string& name) const {
    return fmt::format("{} {} {} {}{}  # {}", from.value(), id, fanout, segment,
                       has_version_2() ? " " + std::to_string(window) : "", name);
  }

  std::string own_choice(Bytes from) const { return line(from, 0, 0, 0, 0, "Open MPI's own choice"); }

  std::string line_of(Collective collective, const Rule& rule, Bytes from) const {
    if (rule.keeps_default) return own_choice(from);
    const std::string& name = rule.algorithm;
    // 6.0 takes the radix of Bruck's allgather from the fan-out, and never ends with less than 2.
    const int fanout = name == "chain" ? 4 : collective == allgather && name == "bruck" ? 2 : 0;
    const int window = collective == alltoall && name == "linear-sync" ? 8 : 0;
    return line(from, *mpi::place_in_rules(openmpi_names(), collective, name) + 1,
                number_or(rule.settings, "fanout", fanout),
                number_or(rule.settings, "segment", name == "segmented-ring" ? (1_MiB).value() : 0),
                number_or(rule.settings, "window", window), name);
  }

  // A call of any size may be measured as 0 bytes, by an ignored count, so that size is never overridden.
  std::vector<std::string> lines_of(const RuleSet& set) const {
    std::vector<std::string> lines{own_choice(Bytes())};
    for (const Rule& rule : set.rules)
      if (rule.to > Bytes()) lines.push_back(line_of(set.collective, rule, std::max(rule.from, 1_B)));
    lines.push_back(own_choice(set.rules.back().to + 1_B));
    return lines;
  }

  // An entry governs all communicators up to the next, and the first also the smaller ones, so each tuned size stands
  // between entries that give the choice back.
  std::string rules_of(const std::vector<RuleSet>& sets) const {
    std::map<Collective, std::map<int, std::vector<std::string>>> entries;
    for (const RuleSet& set : sets) {
      if (!openmpi_names().contains(set.collective)) continue;
      auto& by_ranks = entries[set.collective];
      for (const int untuned : {1, set.last_ranks() + 1})
        by_ranks.try_emplace(untuned, std::vector{own_choice(Bytes())});
      if (set.overrides()) by_ranks[set.ranks] = lines_of(set);
    }
    std::string text =
        fmt::format("\n# A rule is: from bytes, algorithm, fan-out, segment bytes{}\n{}  # collectives\n",
                    has_version_2() ? ", window" : "", entries.size());
    for (const auto& [collective, by_ranks] : entries) {
      text += fmt::format("{} {}  # {}, and its communicator sizes\n", openmpi_names().at(collective).number,
                          by_ranks.size(), name_of(collective));
      for (const auto& [ranks, lines] : by_ranks)
        text += fmt::format("  {} {}  # from this many ranks, and its rules\n    {}\n", ranks, lines.size(),
                            join(lines, "\n    "));
    }
    return text;
  }

  ExportOptions options_;
  Release release_ = oldest_openmpi;
  std::string origin_ = "assumed since no ompi_info is on PATH";
};

}  // namespace

std::unique_ptr<RuleFormat> openmpi_format(const ExportOptions& options) {
  return std::make_unique<OpenMpiFormat>(options);
}

}  // namespace collsim
