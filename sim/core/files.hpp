#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "core/value.hpp"

namespace collsim {

constexpr Bytes max_file_size = 1_GiB;
constexpr Bytes max_yaml_size = 32_MiB;

/// Throws an InputError that points at `named_at`, the place that asked for the file.
std::string read_file(const std::string& path, const Location& named_at = {}, Bytes limit = max_file_size);
Value read_yaml(const std::string& path, const Location& named_at = {});

/// In any letter case. `extension` has its dot.
bool has_extension(const std::string& path, std::string_view extension);
bool has_yaml_extension(const std::string& path);

/// The digest of each file that this process has read or loaded, by its path: what its results depend on.
const std::map<std::string, uint64_t>& files_read();

/// A hash that is the same on every computer (FNV-1a).
uint64_t digest(std::string_view text);

/// Whether the path names a device or a pipe, which can be written to but not replaced.
bool is_special_file(const std::string& path);

/// Replaces the file in one step, so that a failure leaves the old one whole. Throws InputError.
void write_file(const std::string& path, const std::string& text);

/// The path that `name` holds, taken relative to the file in which it is written.
std::string path_named_by(const Value& name);

/// The names of the built-in files of a `kind`: "platform" or "scenario". Those in parts/, which are only for others
/// to build on, are left out.
std::vector<std::string> builtin_names(const std::string& kind);
bool is_builtin(const std::string& name, const std::string& kind);

/// Throws InputError if there is none of that name.
std::string builtin_text(const std::string& name, const std::string& kind);

/// Parses the built-in file of that `kind` and name, or else the file at that path.
Value load_named(const Value& name, const std::string& kind);

}  // namespace collsim
