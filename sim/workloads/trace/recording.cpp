#include "workloads/trace/recording.hpp"

#include <utility>

#include "workloads/trace/waiting.hpp"

namespace collsim::trace {

Recording read_recording(const Value& name, std::optional<int> ranks) {
  Job job = match_ranks(read_traces(name), ranks);
  separate_waiting(job);
  Outline outline = outline_of(job);
  return {std::move(job), std::move(outline)};
}

}  // namespace collsim::trace
