#pragma once

#include "workloads/request.hpp"
#include "workloads/trace/figures.hpp"
#include "workloads/training/figures.hpp"

namespace collsim {

/// Each is the maximum over the mean: across ranks, and for `block` across the blocks of the vector.
struct Imbalance {
  double time = 1;
  double sent = 1;
  double received = 1;
  double reduced = 1;
  double block = 1;
};

struct LinkUse {
  std::string link;
  Bytes bytes;
  double utilisation = 0;
};

struct PhaseFigures {
  std::string name;
  Seconds time;
  int64_t messages = 0;
  Bytes bytes_sent;
  Imbalance imbalance;
};

struct RankFigures {
  Rank rank = 0;
  Seconds finish;
  Bytes sent;
  Bytes received;
  Bytes reduced;
};

struct PairFigures {
  Rank from = 0;
  Rank to = 0;
  int64_t messages = 0;
  Bytes bytes;
};

/// A step that crosses the DCN, as xprof would see it on the device that transmits the most.
/// The step's entry is xprof's send. Its recv-done begins when some later step, or the program's end, has nothing
/// else left to wait for, and ends when the data is there.
struct DcnFigures {
  Rank rank = 0;
  Bytes transmitted;             ///< by that device, to other slices
  Seconds slack;                 ///< from the send to the recv-done, less the stalls of other steps meanwhile
  Seconds stall;                 ///< the length of the recv-done
  Seconds observed;              ///< from the send to the end of the recv-done
  std::optional<Rate> required;  ///< to send those bytes within the slack
};

/// A step of a program, or a loop. What differs between a step's groups is that of the first.
struct StepFigures {
  std::string name;
  std::optional<Collective> collective;  ///< none for a computation or a loop
  std::optional<int64_t> repeat;         ///< of a loop
  std::string loop;                      ///< the name of the loop that it is in, if any
  int groups = 0;
  int group_size = 0;
  std::string algorithm;
  std::string selected;
  Settings settings;
  std::string rule;
  std::optional<Bytes> size;
  Seconds start;
  Seconds finish;
  Seconds time;
  int64_t messages = 0;
  Bytes bytes_sent;
  std::optional<DcnFigures> dcn;
  std::string group;  ///< as the scenario names it
  int64_t times = 0;  ///< that it runs
  Seconds transfer;   ///< in all those, as the mean over its ranks: from when the last of a group has entered
  Seconds waiting;    ///< and until then
};

struct SummaFigures {
  std::string grid;
  std::string tiles;
  Count tile_size = 0;
  int64_t nonzero_tiles = 0;
  int64_t products = 0;
  int64_t requests = 0;
  int64_t tile_transfers = 0;
  int64_t surplus_transfers = 0;
  double extra_hop_share = 0;
  Seconds computing;
  Seconds exposed_communication;
};

/// How a request ended. Its algorithm may not apply, its input be unusable, its schedule be wrong, or the run fail.
enum class Status { done, skipped, unusable, wrong, failed };

constexpr auto names_of(Status /*tag*/) { return std::array{"done", "skipped", "unusable", "wrong", "failed"}; }

struct Run;

/// The answer to a request; docs/results.md defines the fields. One that is not `done` has what was known by then.
struct Result {
  Status status = Status::done;
  std::string cause;  ///< of any other status
  std::vector<std::string> warnings;

  std::string platform;
  std::optional<int> nodes;
  std::optional<int> ranks;
  Library library = default_library;
  std::optional<Collective> collective;
  std::optional<std::string> algorithm;
  std::optional<std::string> selected;
  Settings settings;
  std::string rule;
  Swept swept;

  std::optional<Bytes> size;
  std::optional<Count> count;
  std::optional<Bytes> send_buffer;
  std::optional<Bytes> recv_buffer;
  std::optional<bool> verified;

  /// Set by a replay, as are all that follow.
  std::optional<Seconds> time;
  /// A measurement should fall between these nine times in ten. Unset on the textbook's machine.
  std::optional<Seconds> time_low;
  std::optional<Seconds> time_high;
  double residual = 1;  ///< the fit's correction at this size; `time` is the replay's times this
  int iterations = 1;
  Timing timing = Timing::max;
  EngineKind engine = EngineKind::automatic;
  Seconds delivery;
  std::optional<Rate> algbw;
  std::optional<Rate> busbw;
  int64_t messages = 0;
  Bytes bytes_sent;
  std::vector<std::pair<std::string, Bytes>> bytes_by_tier;
  Imbalance imbalance;
  std::vector<LinkUse> busiest_links;
  std::optional<int> thread_blocks;  ///< of a schedule that was searched for
  std::optional<SummaFigures> summa;
  std::optional<TrainingFigures> training;
  std::vector<StepFigures> steps;
  std::optional<Seconds> dcn_stall;
  std::optional<TraceFigures> workload;

  /// With RunOptions::detail.
  std::vector<PhaseFigures> phases;
  std::vector<RankFigures> per_rank;
  std::vector<PairFigures> traffic;

  /// With RunOptions::keep: the platform, the schedule and the timeline. It is in no rendering.
  std::shared_ptr<const Run> run;

  bool is_done() const { return status == Status::done; }
  /// Throws NotApplicable, InputError, CheckError or a std::runtime_error unless it is done.
  const Result& require_done() const;
  /// Adds a warning, unless it is empty or there already.
  void warn(const std::string& warning);
  /// Sets the size, the count and the sizes of the buffers, if the call has any.
  void set_sizes(const Call& call);
  /// Sets those, and what was selected.
  void set_plan(const Plan& plan);
};

}  // namespace collsim
