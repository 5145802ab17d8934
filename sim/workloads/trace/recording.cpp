#include "workloads/trace/recording.hpp"

#include <utility>

#include "schedule/limits.hpp"
#include "workloads/trace/waiting.hpp"

namespace collsim::trace {

Recording read_recording(const Value& name, std::optional<int> ranks) {
  return with_remedy("record fewer steps", [&] {
    Job job = match_ranks(read_traces(name), ranks);
    separate_waiting(job);
    Outline outline = outline_of(job);
    return Recording{std::move(job), std::move(outline)};
  });
}

}  // namespace collsim::trace
