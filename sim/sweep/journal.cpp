#include "sweep/journal.hpp"

#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/files.hpp"

namespace collsim {
namespace {

constexpr std::string_view delivered_line = R"({"delivered":true})";

std::string line_of(size_t point, const std::string& result) {
  return fmt::format("[{},{},\"{}\"]\n", point, result, checksum_of(std::to_string(point) + result));
}

}  // namespace

Journal::Journal(std::string path, const SweepPart& part, bool resume) : path_(std::move(path)) {
  if (std::error_code error; std::filesystem::exists(path_, error)) resume ? read(part) : require_nothing_to_lose(part);
  std::string text = heading_of(part).dump() + "\n";
  for (const auto& [point, result] : earlier_) text += line_of(point, result);
  write_file(path_, text);
  file_.open(path_, std::ios::app | std::ios::binary);
}

const std::string* Journal::find(size_t point) const {
  const auto entry = earlier_.find(point);
  return entry == earlier_.end() ? nullptr : &entry->second;
}

void Journal::add(size_t point, const std::string& result) {
  if (!(file_ << line_of(point, result) << std::flush))
    throw InputError({path_}, fmt::format("cannot write: {}", std::strerror(errno)));
}

// Without the line, the next run is only more careful than it need be, so a failure is no error.
void Journal::mark_delivered() { file_ << delivered_line << '\n' << std::flush; }

void Journal::require_nothing_to_lose(const SweepPart& part) const {
  std::ifstream file(path_, std::ios::binary);
  std::string line;
  if (!std::getline(file, line)) return;
  const std::optional<SweepPart> written = read_heading(json_in(line));
  if (!written)
    throw InputError({path_}, "the sweep's journal would replace this file; remove it, or name another output");
  size_t points = 0;
  while (std::getline(file, line)) points = line == delivered_line ? 0 : points + 1;
  if (points == 0) return;
  const bool is_same = *written == part;
  throw InputError(
      {path_}, fmt::format("an interrupted run of {} sweep left {} of its {} points here; {}, or remove "
                           "this file to start again",
                           is_same ? "this" : "another", points, written->shard.share_of(written->points),
                           is_same ? "add --resume to go on" : "finish that one with --resume, name another output"));
}

// A line that was changed, or cut short by a kill or a full disk, is left out, and its point is computed again.
void Journal::read(const SweepPart& part) {
  std::ifstream file(path_, std::ios::binary);
  std::string line;
  std::getline(file, line);
  const std::optional<SweepPart> written = read_heading(json_in(line));
  if (!written) throw InputError({path_, 1}, "cannot resume: this is not the journal of a sweep");
  if (*written != part)
    throw InputError({path_, 1},
                     "cannot resume: this comes from another scenario, other input files, other options or another "
                     "shard; name another output, or remove this file and leave out --resume to start again");
  while (std::getline(file, line)) {
    const Json entry = json_in(line);
    if (!entry.is_array() || entry.size() != 3 || !entry[0].is_number_unsigned() || !stored_result(entry[1])) continue;
    if (std::string result = json_text(entry[1]); json_in(line_of(entry[0], result)) == entry)
      earlier_[entry[0]] = std::move(result);
  }
}

}  // namespace collsim
