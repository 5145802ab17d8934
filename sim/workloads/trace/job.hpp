#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workloads/trace/files.hpp"
#include "workloads/trace/rank_trace.hpp"

namespace collsim::trace {

/// One of the communications of one of a job's traces.
struct Part {
  int trace = 0;
  int communication = 0;
};

/// A collective or a message, joined from the parts that its ranks recorded.
struct MatchedCall {
  Collective collective = Collective::sendrecv;  ///< which here is one message, from the group's first rank
  int group = 0;                                 ///< into Job::groups
  std::optional<Bytes> size;                     ///< of an alltoall, the largest of its parts
  std::vector<Part> parts;                       ///< by rank
  bool is_eager = false;                         ///< a message whose sender does not wait for its receiver
  std::optional<Seconds> transfer;               ///< as recorded; with ranks missing, an upper bound
  Seconds wait_for_missing;                      ///< how long the recorded ranks waited for the others

  bool is_message() const { return collective == Collective::sendrecv; }
  std::string name() const { return is_message() ? "send" : name_of(collective); }
};

/// The traces of a job's ranks, joined at their calls.
struct Job {
  FileFormat format = FileFormat::kineto;
  int ranks = 0;
  std::vector<RankTrace> traces;  ///< by rank, which may leave gaps; each has the same steps
  std::vector<Seconds> starts;    ///< by trace: its origin, after the earliest one
  std::vector<std::vector<Rank>> groups;
  std::vector<MatchedCall> calls;
  std::vector<std::string> warnings;

  const Communication& operator[](Part part) const { return traces[part.trace].communications[part.communication]; }
  Rank rank_of(Part part) const { return *traces[part.trace].rank; }
  bool lacks_ranks(const MatchedCall& call) const { return call.parts.size() < groups[call.group].size(); }
  /// "allreduce of 1024 B (step.0.et, node 12)"
  std::string describe(Part part) const;
};

/// `ranks` is the job's size, for files that do not tell it. Throws InputError if the ranks do not fit together.
Job match_ranks(TraceFiles files, std::optional<int> ranks);

}  // namespace collsim::trace
