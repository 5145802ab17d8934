#pragma once

#include "workloads/trace/job.hpp"
#include "workloads/trace/outline.hpp"

namespace collsim::trace {

/// All that follows from a trace's files, whatever the platform. The points of a sweep share it.
struct Recording {
  Job job;
  Outline outline;
};

/// `name` holds the path; `ranks` is for files that do not tell the job's size. Throws InputError.
Recording read_recording(const Value& name, std::optional<int> ranks);

}  // namespace collsim::trace
