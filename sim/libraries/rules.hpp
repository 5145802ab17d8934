#pragma once

#include <array>
#include <limits>
#include <map>

#include "engine/options.hpp"
#include "libraries/library.hpp"
#include "libraries/release.hpp"
#include "platform/job.hpp"

// What `tune` and a library tell each other.
namespace collsim {

/// What is tried for a segment size that the scenario leaves open.
inline constexpr std::array trial_segments{0_B, 16_KiB, 128_KiB, 1_MiB, 8_MiB};

/// Multiples of `grain` from `smallest` to `largest` at factors of two, both ends included.
std::vector<Bytes> size_grid(Bytes grain, Bytes smallest, Bytes largest);

struct JobShape {
  int nodes = 0;
  int ranks = 0;

  friend auto operator<=>(JobShape, JobShape) = default;
};

/// An algorithm or a selector for one collective on one job, at any size.
struct Candidate {
  std::string algorithm;
  Settings settings;  ///< those that were given or tried
  Collective collective = Collective::allreduce;
  Bytes element;
  Timing timing = Timing::max;
  std::shared_ptr<const PlatformSpec> platform;
  JobSize job;
  JobShape shape;
  uint64_t seed = 0;
  Value written;  ///< the scenario's keys

  Platform grow_platform() const;
  /// Throws an InputError that points at the key, or at the scenario if it lacks the key.
  [[noreturn]] void fail(std::string_view key, const std::string& cause) const;
};

/// How a rule format changes the candidates of a simulated problem.
struct Amendment {
  Settings selector_settings;  ///< that hold on both sides of every comparison
  std::vector<Choice> added;   ///< each also gets those of the selector's settings that it has a parameter for
  bool replaces = false;       ///< the added ones are then the only candidates
};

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

  Candidate selector;  ///< the library's own choice, against which they were tuned
  std::vector<Candidate> candidates;
  std::vector<Candidate> asked;  ///< the candidates before the format had its say; none for measured ones
  /// Simulates the selector with these settings in place of its own.
  std::function<Seconds(const Settings& settings, Bytes size)> selector_time;
  /// The least ratio of its times with those two settings at which a gain is sure.
  std::function<double(const Settings& one, const Settings& other, Bytes size)> sure_ratio;
  /// The next larger job with the same rules, if they also cover the jobs between the two.
  std::optional<JobShape> next_job;

  /// The most ranks that it covers.
  int last_ranks() const { return next_job ? next_job->ranks - 1 : ranks; }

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
struct Rejection {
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
  bool has_settings = false;  ///< beside its rules, so that it is worth loading even if none departs from the default
  /// If the rules need a rebuilt program: what the load line gains without that, over all sizes.
  std::map<JobShape, double> gains_of_load_line;
};

/// How one release of one library takes rules.
class RuleFormat {
 public:
  virtual ~RuleFormat() = default;

  virtual Library library() const = 0;

  /// Nothing if the rules can make the library run this candidate, and no legal program suffers from that.
  virtual std::optional<Rejection> rejection(const Candidate& candidate) const = 0;

  /// The largest size that a rule can name.
  virtual Bytes largest_size() const { return Bytes(std::numeric_limits<int64_t>::max()); }

  /// Why rules cannot be written from logs without their platform; empty if they can.
  virtual std::string why_platform_is_needed() const { return ""; }

  /// A caller's parameter for whose every value the file has a rule, and those values, as "scope=[block, warp]". It is
  /// swept unless the scenario gives it.
  virtual std::string default_sweep() const { return ""; }

  /// Called before any candidate is rejected. `tries_all` is for `algorithm=all`. Throws InputError.
  virtual Amendment amend(const Candidate& /*selector*/, const std::vector<Candidate>& /*asked*/,
                          bool /*tries_all*/) const {
    return {};
  }

  /// The calls that a set applies to, as far as the rules can tell calls apart: "allreduce on 8 ranks".
  virtual std::string calls_of(const RuleSet& set) const;

  /// Throws InputError.
  virtual RuleText write(const std::vector<RuleSet>& sets) const = 0;

  /// The whole file: the heading's lines as comments, and then the rules.
  virtual std::string with_heading(const std::vector<std::string>& heading, const std::string& rules) const;
};

}  // namespace collsim
