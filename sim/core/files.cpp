#include "core/files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/builtin.hpp"
#include "core/names.hpp"
#include "core/parse.hpp"
#include "core/yaml.hpp"

namespace collsim {
namespace {

namespace fs = std::filesystem;

// A pipe's length shows only by reading it.
constexpr Bytes max_pipe_size = 32_MiB;

// Its path below the folder of its kind, without the extension; empty for a file of another kind.
std::string builtin_name(const BuiltinFile& file, const std::string& kind) {
  const std::string folder = kind + "s/";
  if (!file.path.starts_with(folder)) return "";
  return fs::path(file.path.substr(folder.size())).replace_extension().string();
}

const BuiltinFile* find_builtin(const std::string& name, const std::string& kind) {
  for (const BuiltinFile& file : builtin_files())
    if (const std::string known = builtin_name(file, kind); !known.empty() && same_name(known, name)) return &file;
  return nullptr;
}

void write_directly(const std::string& path, const std::string& text, const std::string& shown_path) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) throw InputError({shown_path}, fmt::format("cannot write: {}", std::strerror(errno)));
}

std::map<std::string, uint64_t>& record_of_reading() {
  static std::map<std::string, uint64_t> record;
  return record;
}

std::string unknown_builtin(const std::string& name, const std::string& kind) {
  return fmt::format("unknown {} '{}'; {}", kind, name, suggestion(name, builtin_names(kind)));
}

}  // namespace

const std::map<std::string, uint64_t>& files_read() { return record_of_reading(); }

uint64_t digest(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

bool is_special_file(const std::string& path) {
  std::error_code error;
  return fs::exists(path, error) && !fs::is_regular_file(path, error);
}

std::string read_file(const std::string& path, const Location& named_at, Bytes limit) {
  if (is_special_file(path)) limit = std::min(limit, max_pipe_size);
  const auto require_at_most_limit = [&](uintmax_t size) {
    if (Bytes(static_cast<int64_t>(size)) > limit)
      throw InputError(named_at,
                       fmt::format("'{}' is larger than {}; split it, or name another", path, to_string(limit)));
  };
  std::string text;
  std::string block(1 << 16, '\0');
  if (std::error_code error; fs::is_regular_file(path, error)) {
    const uintmax_t size = fs::file_size(path, error);
    require_at_most_limit(size);
    if (!error && size > block.size()) text.reserve(size + block.size());  // with room for a parser's padding
  }
  std::ifstream file(path, std::ios::binary);
  while (file.read(block.data(), std::ssize(block)) || file.gcount() > 0) {
    text.append(block, 0, file.gcount());
    require_at_most_limit(text.size());
  }
  if (!file.eof()) throw InputError(named_at, fmt::format("cannot read '{}': {}", path, std::strerror(errno)));
  record_of_reading()[path] = digest(text);
  return text;
}

Value read_yaml(const std::string& path, const Location& named_at) {
  return parse_yaml(read_file(path, named_at, max_yaml_size), {path});
}

bool has_extension(const std::string& path, std::string_view extension) {
  return lower_case(fs::path(path).extension().string()) == extension;
}

bool has_yaml_extension(const std::string& path) { return has_extension(path, ".yaml") || has_extension(path, ".yml"); }

void write_file(const std::string& path, const std::string& text) {
  if (is_special_file(path)) return write_directly(path, text, path);
  std::error_code error;
  const std::string target = fs::is_symlink(path, error) ? fs::weakly_canonical(path, error).string() : path;
  const std::string temporary = fmt::format("{}.{}.tmp", target, getpid());
  try {
    write_directly(temporary, text, path);
    if (fs::exists(target, error)) fs::permissions(temporary, fs::status(target, error).permissions(), error);
    fs::rename(temporary, target, error);
    if (error) throw InputError({path}, "cannot write: " + error.message());
  } catch (const InputError&) {
    fs::remove(temporary, error);
    throw;
  }
}

std::string path_named_by(const Value& name) {
  const fs::path folder = name.where.on_command_line ? fs::path() : fs::path(name.where.file).parent_path();
  return (folder / parse_text(name)).lexically_normal().string();
}

std::vector<std::string> builtin_names(const std::string& kind) {
  std::vector<std::string> names;
  for (const BuiltinFile& file : builtin_files())
    if (std::string name = builtin_name(file, kind); !name.empty() && !name.starts_with("parts/"))
      names.push_back(std::move(name));
  return names;
}

bool is_builtin(const std::string& name, const std::string& kind) { return find_builtin(name, kind) != nullptr; }

std::string builtin_text(const std::string& name, const std::string& kind) {
  if (const BuiltinFile* file = find_builtin(name, kind)) return std::string(file->text);
  throw InputError(unknown_builtin(name, kind));
}

Value load_named(const Value& name, const std::string& kind) {
  const std::string text = parse_text(name);
  if (const BuiltinFile* file = find_builtin(text, kind)) {
    record_of_reading()["built-in " + std::string(file->path)] = digest(file->text);
    return parse_yaml(std::string(file->text), {std::string(file->path)});
  }
  const std::string path = path_named_by(name);
  if (std::error_code error; text.find('.') == std::string::npos && !fs::exists(path, error))
    name.fail(unknown_builtin(text, kind));
  return read_yaml(path, name.where);
}

}  // namespace collsim
