#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "workloads/trace/kineto_events.hpp"
#include "workloads/trace/rank_trace.hpp"

namespace collsim::trace {

/// Tells what NCCL's kernels do. Their names do not: it stands in their arguments, or in the ranges around their
/// launches.
class CollectiveLabels {
 public:
  /// Adds the groups that it meets to `trace`. Both must outlive it.
  CollectiveLabels(const KinetoEvents& events, RankTrace& trace);

  /// Nothing if the file does not tell the kind, or the members of a group that it names. `launch` may be null.
  /// Throws InputError.
  std::optional<Communication> describe(const Arguments& of_kernel, const HostCall* launch);

  /// The ranges that hold a call, innermost first.
  std::vector<const HostRange*> around(const HostCall& call) const;

 private:
  std::optional<int> group_of(const Arguments& arguments);
  std::optional<std::vector<int64_t>> members_of(const Arguments& arguments) const;
  std::optional<Bytes> bytes_of(std::optional<double> elements, const std::string& type) const;
  Rank checked_rank(int64_t number) const;

  const KinetoEvents& events_;
  RankTrace& trace_;
  std::vector<const HostRange*> ranges_;  ///< by thread, and then by time
  std::map<std::string, std::optional<int>> known_groups_;
};

}  // namespace collsim::trace
