#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace collsim {

enum class Parallelism { tensor, pipeline, data, context, expert };
constexpr auto names_of(Parallelism /*tag*/) { return std::array{"tensor", "pipeline", "data", "context", "expert"}; }

/// A time for each kind of parallelism.
struct ByParallelism {
  std::array<Seconds, names_of(Parallelism{}).size()> times{};

  Seconds& operator[](Parallelism kind) { return times[static_cast<size_t>(kind)]; }
  Seconds operator[](Parallelism kind) const { return times[static_cast<size_t>(kind)]; }
};

/// What a GPU does with some time.
struct TimeSplit {
  Seconds compute;
  Seconds bubble;         ///< it waits for another stage's work
  ByParallelism exposed;  ///< it waits for its own communication

  Seconds total() const;
  void add(const TimeSplit& other, double times = 1);
};

struct StageFigures : TimeSplit {
  int layers = 0;
  Bytes memory;
};

/// A bar of a pipeline's picture.
struct StageActivity {
  enum class Kind { forward, backward, update, pipeline, data };

  int stage = 0;
  Kind kind = Kind::forward;
  std::string name;
  std::optional<int> microbatch;
  Seconds begin;
  Seconds end;
};
constexpr auto names_of(StageActivity::Kind /*tag*/) {
  return std::array{"forward", "backward", "update", "pipeline send", "data-parallel collective"};
}

/// Of a training step; docs/training.md defines the fields. Its time split is the mean of the stages'.
struct TrainingFigures : TimeSplit {
  std::string model;
  int64_t parameters = 0;
  std::string layout;  ///< "TP 8, PP 4, DP 16, ZeRO 1, 32 microbatches of 1"
  int data_parallel = 1;
  int microbatches = 1;
  std::optional<double> tokens_per_second;
  std::optional<double> mfu;
  Bytes memory;
  std::vector<StageFigures> stages;       ///< with RunOptions::detail
  std::vector<StageActivity> activities;  ///< with RunOptions::trace; they are in no rendering
};

}  // namespace collsim
