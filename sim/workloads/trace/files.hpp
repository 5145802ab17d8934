#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/value.hpp"
#include "workloads/trace/rank_trace.hpp"

namespace collsim::trace {

enum class FileFormat { kineto, chakra };
constexpr auto names_of(FileFormat /*tag*/) { return std::array{"kineto", "chakra"}; }

struct TraceFiles {
  FileFormat format = FileFormat::kineto;
  std::vector<RankTrace> traces;  ///< at least one
  std::vector<std::string> warnings;
};

/// Reads the file, or the files of the folder, that `name` holds the path of. Throws InputError.
TraceFiles read_traces(const Value& name);

}  // namespace collsim::trace
