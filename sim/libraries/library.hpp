#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>

#include "algorithms/registry.hpp"

namespace collsim {

/// Each has its module in `modules()`, in this order.
enum class Library : int { mpich, openmpi, nccl, nvshmem, intelmpi, cray_mpich };

/// For a call that names neither a library nor one of a library's own algorithms.
constexpr Library default_library = Library::mpich;

class BenchmarkSetup;
class CostModel;
class Platform;
class RuleFormat;
struct Candidate;
struct Carrier;
struct Costs;
struct ExportOptions;
struct PlatformSpec;
struct Software;

namespace logs {
struct Dialect;
}  // namespace logs

/// What `tune` must know of a library's algorithms.
struct TuningHints {
  std::vector<std::string> caller_parameters;     ///< the calling program fixes them, so they are nothing to tune
  std::vector<std::string> automatic_parameters;  ///< unless they are given, the library sets them by the size
  int count_multiple = 1;                         ///< some of its algorithms take only such counts
};

/// A mistake in a library's settings that slows it, for `diagnose` to try.
struct SoftwareFault {
  std::string name;
  std::string advice;  ///< what to check
  std::string key;     ///< of a platform
  std::string value;
};

/// All that the rest of collsim knows of a library. Each has a folder here that implements it.
class LibraryModule {
 public:
  virtual ~LibraryModule() = default;
  /// Also the name of its selector, and the start of its own algorithms' names.
  virtual const char* name() const = 0;
  /// Another name that stands for that one, in all those places; empty if it has none.
  virtual std::string alias() const { return ""; }

  /// Adds its algorithms and its selectors, and marks those of the textbook that it has.
  virtual void add_algorithms(Registry& all) const = 0;
  /// Whether it only chooses otherwise among another library's algorithms. `all` then covers it only if it is named.
  virtual bool is_derivative() const { return false; }
  /// Whether its calls are GPU kernels, whose times vary less between sites than those of a CPU's library.
  virtual bool runs_on_gpus() const { return false; }
  /// Why its algorithms may use less of this machine than the real library's would; empty if nothing says so.
  virtual std::string caveat(const Platform& /*platform*/) const { return ""; }

  /// Its section of a platform's `software`, with the defaults; null if it shares an earlier library's.
  virtual std::shared_ptr<Software> new_software() const = 0;
  virtual const Software& software(const SoftwareStack& stack) const = 0;

  /// The transports that it adds to those of schedule.hpp.
  virtual std::span<const Transport> transports() const { return {}; }
  /// Whether such an operation has this library's costs whichever library makes the call.
  virtual bool carries(const Traits& traits) const { return std::ranges::count(transports(), traits.transport) > 0; }
  /// Of its calls, and of what it carries. The schedule and the platform must outlive it.
  virtual std::unique_ptr<CostModel> costs(const Schedule& schedule, const Platform& platform) const = 0;
  /// How it carries the messages of an algorithm that belongs to no library.
  virtual Carrier carrier(const SoftwareStack& stack, Collective collective) const = 0;
  /// The most by which its messages' latency can be below their routes'.
  virtual Seconds latency_saved(const PlatformSpec& /*spec*/, Collective /*collective*/) const { return {}; }

  /// How its benchmarks' logs are read; null if it has none, or shares an earlier library's.
  virtual const logs::Dialect* log_dialect() const { return nullptr; }
  /// Whether its choices follow a link's nominal `bandwidth`, which a fit must then leave alone.
  virtual bool chooses_by_bandwidth() const { return false; }

  virtual TuningHints tuning_hints() const { return {}; }
  /// What `tune` tries for a parameter that the candidate leaves open. `tries_all` is for `algorithm=all`, and by
  /// default only then are there any: a few radices, fan-outs and segment sizes.
  virtual std::vector<Setting> trial_values(const Candidate& candidate, const Parameter& parameter,
                                            bool tries_all) const;
  /// Why the real library would run the candidate wrongly; empty if it would not.
  virtual std::string known_bug(const Candidate& /*candidate*/) const { return ""; }
  /// Throws InputError if its release cannot be found or written for, or, as by default, if it takes no rules.
  virtual std::unique_ptr<RuleFormat> rule_format(const ExportOptions& options) const;
  /// If a protocol is why the first choice wins only the smaller sizes, a clause that says so.
  virtual std::string why_it_gives_way(const Choice& /*below*/, const Choice& /*above*/) const { return ""; }

  /// How `measure` runs it. Throws InputError, as by default, if it has no benchmark.
  virtual std::unique_ptr<BenchmarkSetup> benchmark_setup(const ExportOptions& options) const;
  virtual std::vector<SoftwareFault> usual_faults() const { return {}; }
};

std::span<const LibraryModule* const> modules();
inline const LibraryModule& module_of(Library library) { return *modules()[static_cast<size_t>(library)]; }

const LibraryModule& mpich_module();
const LibraryModule& openmpi_module();
const LibraryModule& nccl_module();
const LibraryModule& nvshmem_module();
const LibraryModule& intelmpi_module();
const LibraryModule& cray_mpich_module();

/// Each operation has the costs of the first library that carries it, or else those of its call's library.
Costs costs_of(const Schedule& schedule, const Platform& platform);

/// Those of schedule.hpp, and every library's.
std::vector<Transport> all_transports();

namespace as {
/// By its name or its alias.
Type<Library> library();
}  // namespace as

/// The library that an algorithm's name begins with.
std::optional<Library> library_implied_by(const std::string& algorithm);

/// Null if there is none. `default` is the library's selector, and for a matrix product what TiledArray does.
const Algorithm* algorithm_named(const std::string& name, Collective collective, Library library);

/// Null unless the library has its own algorithm of that name: `nccl-ring` for NCCL and `ring`.
const Algorithm* librarys_own(const std::string& name, Collective collective, Library library);

/// What to tell whoever wrote a name that there is not.
std::string unknown_algorithm(const std::string& name, Collective collective, Library library);

}  // namespace collsim
