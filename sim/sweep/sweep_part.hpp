#pragma once

#include "core/json.hpp"
#include "run/simulate.hpp"
#include "sweep/shard.hpp"

namespace collsim {

/// Which points of which sweep a journal or a shard's output holds.
struct SweepPart {
  std::string fingerprint;  ///< of the points, the options, and the contents of every file read for them
  size_t points = 0;        ///< in the whole sweep
  Shard shard;

  friend bool operator==(const SweepPart&, const SweepPart&) = default;
};

/// Call it once the points are read, and before any other file is.
SweepPart describe_sweep(const std::vector<Request>& points, const RunOptions& options, Shard shard = {});

/// The fields with which a file of that part begins.
Json heading_of(const SweepPart& part);
/// Empty if the document has no such heading.
std::optional<SweepPart> read_heading(const Json& document);

/// The text of a shard's output.
std::string shard_text(const SweepPart& part, const std::vector<Result>& results);

/// The results of the whole sweep, in order, from the outputs of its shards. Throws InputError if a shard is missing,
/// doubled, damaged or from another sweep.
std::vector<Result> merge_shards(const std::vector<std::string>& paths);

/// Empty unless that is a whole result, with either a time or the cause why it has none.
std::optional<Result> stored_result(const Json& json);

/// Stored beside results, which are read back only as they were written.
std::string checksum_of(std::string_view text);

}  // namespace collsim
