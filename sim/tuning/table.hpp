#pragma once

#include <map>

#include "workloads/request.hpp"

// What `tune` finds; docs/tuning.md defines the fields.
namespace collsim {

/// Both ends are included.
struct SizeRange {
  Bytes from;
  Bytes to;
};

/// The default's time over the winner's, less 1.
struct Gain {
  double mean = 0;
  double max = 0;
  Bytes max_size;
};

/// At how many of a range's sizes its gain holds over the prediction's range, or over the spread of the repeats.
enum class Holds { no, partly, yes };
constexpr auto names_of(Holds /*tag*/) { return std::array{"no", "partly", "yes"}; }

/// The part of a range that is plain memory, and so can cross between processes as it is.
struct RangeFigures : SizeRange {
  std::optional<size_t> winner;  ///< its place among the table's curves; none where no candidate applies
  std::optional<Gain> gain;      ///< none without the default's times
  bool keeps_default = false;
  std::optional<SizeRange> band;  ///< where the range's start may lie
  std::optional<bool> confirmed;  ///< whether SimGrid agrees on both sides of that start, if it was asked
  std::optional<Holds> holds;     ///< none without a gain that is worth a rule
  /// With `across`: the most by which the choice, and the library's own, is slower than the best.
  std::optional<double> worst_loss;
  std::optional<double> loss_by_default;
  std::optional<SizeRange> crossing;  ///< the two sizes between which its start lay before it was rounded
  Bytes first_found;                  ///< a size at which the winner applies

  /// Whether the library's own choice beats the winner, by half a percent or more.
  bool loses() const { return gain && gain->mean <= -0.005; }
};

/// The sizes that one algorithm wins.
struct TunedRange : RangeFigures {
  std::string algorithm;  ///< empty where no candidate applies
  Settings settings;
  std::string reason;  ///< why it starts where it does, if a limit or a protocol causes that
};

/// A candidate, and its time at the sizes where it applies.
struct TimeCurve {
  std::string algorithm;
  Settings settings;  ///< those that were given or tried
  std::map<Bytes, Seconds> times;
};

/// A size at which several algorithms were measured, and who would choose what there. The times are measured ones.
struct ScoredSize {
  Bytes size;
  std::string best;    ///< of the named algorithms
  std::string chosen;  ///< the fastest of them in the simulation
  Seconds best_time;
  Seconds chosen_time;
  /// Of the row that leaves the choice to the library, or else of the algorithm that the model's selector takes.
  std::optional<Seconds> library_time;
};

/// The regret of a choice: the mean over the sizes of time / best time - 1.
struct Score {
  double ours = 0;
  std::optional<double> library;  ///< over the sizes that have its time; below 0 if it beats the named algorithms
  double ours_against_all = 0;    ///< with the library's time counted as a candidate for the best
  std::vector<ScoredSize> sizes;
};

/// The thresholds of one collective on one job.
struct TuningTable {
  std::optional<std::string> platform;  ///< none for logs without one
  Library library = default_library;
  Collective collective = Collective::allreduce;
  int nodes = 0;
  int ranks = 0;
  Swept swept;
  bool is_measured = false;
  std::vector<TunedRange> ranges;       ///< ascending and without gaps
  std::vector<TimeCurve> curves;        ///< one for each candidate
  TimeCurve default_curve;              ///< of the library's selector
  std::optional<Score> score;           ///< of the simulation's choices, for logs with a platform
  std::vector<std::string> settled_by;  ///< the commands that would measure the gains which do not hold
  /// With `across`: the values of each key that differs between its jobs. Its other labels and its curves are the
  /// first's.
  std::map<std::string, std::vector<std::string>> across;
  std::optional<double> worst_loss;  ///< of any range
};

}  // namespace collsim
