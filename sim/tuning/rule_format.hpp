#pragma once

#include <memory>

#include "tuning/problem.hpp"
#include "tuning/release.hpp"

namespace collsim {

/// Use this algorithm from one size to another, both included.
struct Rule {
  Bytes from;
  Bytes to;
  std::string algorithm;
  Settings settings;           ///< those that were given or tried; the others are the library's own
  bool keeps_default = false;  ///< the gain is too small to override the library
};

/// The rules for one collective on one shape of communicator, ascending and without gaps.
struct RuleSet {
  Collective collective = Collective::allreduce;
  int nodes = 0;
  int ranks = 0;
  std::vector<Rule> rules;
  const Contest* contest = nullptr;  ///< that gave them

  /// Whether any rule departs from the library's own choice; with `algorithm`, whether one does so for that.
  bool overrides(const std::string& algorithm = "") const;
};

struct ExportOptions {
  std::string path;                ///< where the file will be: absolute, or empty if that is not known
  std::optional<Release> release;  ///< of an MPI library; by default that of the one on PATH
  std::string mpich_defaults;      ///< MPICH's library or its selection JSON, in place of the one on PATH
  std::string nccl_plugin;         ///< the absolute path of our tuner plugin; empty if it is missing
  bool commutative = false;        ///< the user's programs reduce only with operations that commute
  bool same_counts = false;        ///< their ranks all pass one count and datatype, even where MPI ignores them
  double tolerance = 0.02;

  /// The file's path, as a load line has it.
  std::string path_for_shell() const;
};

/// Why a candidate cannot be exported.
struct Objection {
  enum class Kind {
    unknown,      ///< the rules have no name for it
    unavailable,  ///< the library would pass the rule over on this job
    unsafe,       ///< some legal program would break under the rule
  };
  Kind kind = Kind::unknown;
  std::string reason = "its rules cannot name that algorithm with these parameters";
};

/// All that a library has to say about a file, and the rules themselves.
struct RuleText {
  std::string title;
  std::string releases;               ///< which may load it
  std::vector<std::string> warnings;  ///< above all, what loading it changes beyond the tuned ranges
  std::string load_line;
  std::string rules;
};

/// How one release of one library takes rules.
class RuleFormat {
 public:
  virtual ~RuleFormat() = default;

  virtual Library library() const = 0;

  /// Nothing if the rules can make the library run this candidate, and no legal program suffers from that.
  virtual std::optional<Objection> objection(const Request& candidate) const = 0;

  /// The largest size that a rule can name.
  virtual Bytes largest_size() const { return Bytes(std::numeric_limits<int64_t>::max()); }

  /// Lets the library add to the candidates of a simulated contest, or replace them, before any is objected to.
  virtual void adapt(Contest& /*contest*/) const {}

  /// The calls that a set applies to, as far as the rules can tell calls apart: "allreduce on 8 ranks".
  virtual std::string calls_of(const RuleSet& set) const;

  /// Throws InputError.
  virtual RuleText write(const std::vector<RuleSet>& sets) const = 0;

  /// The whole file: the heading's lines as comments, and then the rules.
  virtual std::string with_heading(const std::vector<std::string>& heading, const std::string& rules) const;
};

/// These throw InputError if the release cannot be found, or is one that we cannot write for.
std::unique_ptr<RuleFormat> rule_format(Library library, const ExportOptions& options);
std::unique_ptr<RuleFormat> mpich_format(const ExportOptions& options);
std::unique_ptr<RuleFormat> openmpi_format(const ExportOptions& options);
std::unique_ptr<RuleFormat> nccl_format(const ExportOptions& options);
std::unique_ptr<RuleFormat> nvshmem_format(const ExportOptions& options);

/// False for an algorithm and protocol of NCCL's that NCCL would not consider on the point's job.
bool is_offered_by_nccl(const Request& point);

/// Why NVSHMEM's barrier is wrong with the point's `barrier_radix`, if it is.
std::optional<std::string> nvshmem_barrier_fault(const Request& point, int ranks);

}  // namespace collsim
