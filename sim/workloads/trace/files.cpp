#include "workloads/trace/files.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "core/files.hpp"
#include "core/names.hpp"
#include "core/progress.hpp"
#include "workloads/trace/chakra.hpp"
#include "workloads/trace/kineto.hpp"

namespace collsim::trace {
namespace {

namespace fs = std::filesystem;

std::string gunzipped(std::string packed, const std::string& path) {
  constexpr int gzip_window = 16 + MAX_WBITS;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()), .avail_in = static_cast<uInt>(packed.size())};
  if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  std::string text;
  std::string block(1 << 18, '\0');
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = static_cast<uInt>(block.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) throw InputError({path}, "the file is cut off: its gzip data ends early");
    if (status != Z_OK && status != Z_STREAM_END) throw InputError({path}, "its gzip data is damaged");
    const size_t length = block.size() - stream.avail_out;
    if (Bytes(static_cast<int64_t>(text.size() + length)) > max_file_size)
      throw InputError({path}, fmt::format("it unpacks to more than {}; record fewer steps", to_string(max_file_size)));
    text.append(block, 0, length);
    if (status == Z_STREAM_END && stream.avail_in == 0) return text;
    if (status == Z_STREAM_END) inflateReset(&stream);  // another member follows
  }
}

std::string contents_of(const std::string& path, const Location& named_at) {
  std::string bytes = read_file(path, named_at);
  if (bytes.starts_with("\x1f\x8b")) bytes = gunzipped(std::move(bytes), path);
  if (bytes.empty()) throw InputError({path}, "the file is empty");
  return bytes;
}

fs::path without_gz(const std::string& path) {
  return has_extension(path, ".gz") ? fs::path(path).replace_extension() : fs::path(path);
}

// Sorted, and without hidden files.
std::vector<std::string> files_in(const fs::path& folder, std::string_view extension) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, error))
    if (const fs::path name = entry.path().filename();
        !name.string().starts_with('.') && has_extension(without_gz(name), extension) && entry.is_regular_file(error))
      paths.push_back(folder / name);
  std::ranges::sort(paths);
  return paths;
}

// PREFIX.RANK.et
std::optional<Rank> rank_in_name(const std::string& path) {
  const std::string stem = without_gz(path).stem();
  const std::string digits = stem.substr(stem.find_last_not_of("0123456789") + 1);
  if (digits.empty() || digits.size() > 9) return std::nullopt;
  return std::stoi(digits);
}

std::optional<std::string> group_file_beside(const std::string& path) {
  std::vector<std::string> paths = files_in(fs::path(path).parent_path(), ".json");
  if (paths.size() > 1)
    std::erase_if(
        paths, [](const fs::path& one) { return lower_case(one.stem().string()).find("group") == std::string::npos; });
  return paths.size() == 1 ? std::optional(paths[0]) : std::nullopt;
}

void add_file(const std::string& path, const Value& name, bool is_in_folder, TraceFiles& files) {
  report_progress("reading the trace");
  std::string bytes = contents_of(path, name.where);
  if (files.format == FileFormat::chakra) {
    files.traces.push_back(read_chakra(bytes, path, rank_in_name(path), [&] { return group_file_beside(path); }));
  } else if (std::optional<RankTrace> trace = read_kineto(std::move(bytes), path)) {
    files.traces.push_back(std::move(*trace));
  } else if (is_in_folder) {
    files.warnings.push_back(fmt::format("{} is left out, since it has no 'traceEvents'", path));
  } else {
    throw InputError({path},
                     "this is no PyTorch profiler trace, since it has no 'traceEvents'. An execution trace, which has "
                     "'nodes', holds no times: name the profiler's file, or convert both to Chakra's PREFIX.RANK.et");
  }
}

}  // namespace

TraceFiles read_traces(const Value& name) {
  const std::string path = path_named_by(name);
  std::error_code error;
  const bool is_folder = fs::is_directory(path, error);
  std::vector<std::string> paths = is_folder ? files_in(path, ".et") : std::vector{path};
  if (paths.empty()) paths = files_in(path, ".json");

  TraceFiles files;
  if (!paths.empty() && has_extension(without_gz(paths[0]), ".et")) files.format = FileFormat::chakra;
  for (const std::string& file : paths) add_file(file, name, is_folder, files);
  if (files.traces.empty())
    name.fail(
        fmt::format("the folder '{}' holds no trace: no *.et, and no *.json with 'traceEvents', gzipped or not", path));
  return files;
}

}  // namespace collsim::trace
