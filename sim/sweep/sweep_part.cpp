#include "sweep/sweep_part.hpp"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "core/random.hpp"
#include "run/result_json.hpp"

namespace collsim {
namespace {

constexpr size_t most_missing_named = 10;

struct ShardFile {
  std::string path;
  SweepPart part;
  std::vector<Result> results;
};

ShardFile read_shard(const std::string& path) {
  Json document = json_in(read_file(path));
  const std::optional<SweepPart> part = read_heading(document);
  if (!part) throw InputError({path}, "this is not the whole output of a run with --shard");
  const Json& stored = document["results"];
  std::vector<Result> results;
  for (const Json& entry : stored)
    if (std::optional<Result> result = stored_result(entry)) results.push_back(std::move(*result));
  const size_t expected = part->shard.share_of(part->points);
  if (!stored.is_array() || stored.size() != expected || results.size() != expected)
    throw InputError({path},
                     fmt::format("shard {} is damaged: it should hold {} results", to_string(part->shard), expected));
  if (document.value("checksum", Json()) != checksum_of(json_text(stored)))
    throw InputError({path}, fmt::format("shard {} has been changed since it was written", to_string(part->shard)));
  return {path, *part, std::move(results)};
}

void require_all(const std::map<int, ShardFile>& shards, int count) {
  std::vector<std::string> missing;
  for (int number = 1; number <= count && missing.size() <= most_missing_named; ++number)
    if (!shards.contains(number))
      missing.push_back(missing.size() < most_missing_named ? to_string(Shard{number, count}) : "...");
  if (missing.empty()) return;
  throw InputError(fmt::format("missing {} of {} shards: {}", count - shards.size(), count, join(missing, ", ")));
}

}  // namespace

SweepPart describe_sweep(const std::vector<Request>& points, const RunOptions& options, Shard shard) {
  // A sum, since the files' paths, and so their order, may differ between computers.
  uint64_t hash = 0;
  for (const auto& file : files_read()) hash += mix(0, file.second);
  hash = mix(hash, digest(fmt::format("{} {} {}", options.check, options.replay, options.detail)));
  for (const Request& point : points) {
    Value keys = point.written;
    std::ranges::sort(keys.items, {}, &Value::key);
    hash = mix(hash, digest(to_string(keys) + name_of(point.effective_library()) + " " + point.algorithm));
  }
  return {fmt::format("{:016x}", hash), points.size(), shard};
}

Json heading_of(const SweepPart& part) {
  return {{"format", 1},
          {"sweep", {{"fingerprint", part.fingerprint}, {"points", part.points}, {"shard", to_string(part.shard)}}}};
}

std::optional<SweepPart> read_heading(const Json& document) {
  try {
    const Json& sweep = document.at("sweep");
    if (document.at("format") != 1 || !sweep.at("points").is_number_unsigned()) return std::nullopt;
    return SweepPart{sweep.at("fingerprint"), sweep.at("points").get<uint32_t>(), parse_shard(sweep.at("shard"))};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::string shard_text(const SweepPart& part, const std::vector<Result>& results) {
  const Json stored = to_json(results);
  Json document = heading_of(part);
  document["checksum"] = checksum_of(json_text(stored));
  document["results"] = stored;
  return json_file(document);
}

std::vector<Result> merge_shards(const std::vector<std::string>& paths) {
  if (paths.empty()) throw InputError("name the output of every shard");
  std::map<int, ShardFile> shards;
  for (const std::string& path : paths) {
    ShardFile shard = read_shard(path);
    const SweepPart part = shard.part;
    const ShardFile& other = shards.empty() ? shard : shards.begin()->second;
    if (part.fingerprint != other.part.fingerprint || part.points != other.part.points)
      throw InputError({path}, fmt::format("this comes from another scenario than '{}'", other.path));
    if (part.shard.count != other.part.shard.count)
      throw InputError({path}, fmt::format("this is one of {} shards, but '{}' is one of {}", part.shard.count,
                                           other.path, other.part.shard.count));
    if (const auto [twin, is_new] = shards.try_emplace(part.shard.number, std::move(shard)); !is_new)
      throw InputError(
          {path}, fmt::format("shard {} is doubled: it is also in '{}'", to_string(part.shard), twin->second.path));
  }
  const SweepPart whole = shards.begin()->second.part;
  const int count = whole.shard.count;
  require_all(shards, count);
  std::vector<Result> results;
  results.reserve(whole.points);
  for (size_t point = 0; point < whole.points; ++point)
    results.push_back(std::move(shards.at(static_cast<int>(point % count) + 1).results[point / count]));
  if (results.empty()) throw InputError({paths[0]}, "the sweep has no points");
  return results;
}

std::optional<Result> stored_result(const Json& json) {
  try {
    Result result = result_from_json(json);
    if (result.is_done() != result.time.has_value()) return std::nullopt;
    return result;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string checksum_of(std::string_view text) { return fmt::format("{:016x}", digest(text)); }

}  // namespace collsim
