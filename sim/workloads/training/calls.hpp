#pragma once

#include <map>
#include <memory>

#include "platform/platform.hpp"
#include "workloads/result.hpp"

namespace collsim::training {

using CallId = int;

/// What a GPU runs one at a time. Calls on different streams may overlap.
enum class CallStream { layers, shards, gradients, send_forward, send_backward };
constexpr int call_streams = 5;

/// A collective that all groups of one kind make side by side, in one stage or between two.
struct CallSpec {
  enum class Skew { none, to_experts, from_experts };

  std::string name;
  Parallelism kind = Parallelism::tensor;
  CallStream stream = CallStream::layers;
  Collective collective = Collective::allreduce;
  int stage = 0;
  int stride = 1;  ///< between the ranks of a group
  int group_size = 2;
  std::optional<int> peer;  ///< another stage; each rank is then in a pair with its counterpart there
  double elements = 0;      ///< of the larger buffer
  Bytes element;
  Skew skew = Skew::none;

  friend auto operator<=>(const CallSpec&, const CallSpec&) = default;
};

/// Such a call as its library makes it.
struct StageCall : CallSpec {
  struct Group {
    std::vector<Rank> members;
    std::shared_ptr<const Schedule> schedule;
  };

  std::vector<Group> groups;
  StepFigures figures;       ///< its labels, and the traffic of one call
  double fullest_share = 1;  ///< what the busiest rank receives, over the mean
};

/// The distinct calls of a step. Groups that lie alike on the machine share one schedule.
class CallTable {
 public:
  /// The request and the platform must last for as long as calls are added.
  CallTable(const Request& request, const Platform& platform, int stage_ranks, double routing_skew);

  /// Nothing for groups of one rank, or for no data. Throws NotApplicable and TooLarge.
  std::optional<CallId> add(const CallSpec& spec);

  const std::vector<StageCall>& all() const { return calls_; }
  std::vector<StageCall> finish() { return std::move(calls_); }

 private:
  struct Built {
    std::shared_ptr<const Schedule> schedule;
    StepFigures figures;
    std::vector<Bytes> across_slices;  ///< what each member sends
  };

  std::vector<std::vector<Rank>> groups_of(const CallSpec& spec) const;
  Call call_of(const CallSpec& spec) const;
  const Built& built_for(const CallSpec& spec, const Call& call, const std::vector<Rank>& members);

  const Request& request_;
  const Problem job_;
  int stage_ranks_;
  double routing_skew_;
  std::vector<StageCall> calls_;
  std::map<CallSpec, CallId> ids_;
  std::map<std::vector<int64_t>, Built> built_;
};

/// Proves each distinct schedule. Throws CheckError.
void prove_calls(const std::vector<StageCall>& calls);

}  // namespace collsim::training
