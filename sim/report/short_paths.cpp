#include "report/short_paths.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/files.hpp"

namespace collsim {
namespace {

// The place of the slash before the last `parts` parts of an absolute path.
size_t slash_before(const std::string& path, int parts) {
  size_t slash = path.size();
  for (; parts > 0 && slash > 0; --parts) slash = path.rfind('/', slash - 1);
  return slash;
}

bool is_in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == '_' || c == '-'; }

}  // namespace

ShortPaths::ShortPaths() {
  std::vector<std::string> paths;
  for (const auto& file : files_read())
    if (file.first.starts_with('/')) paths.push_back(file.first);
  std::set<std::string> names;
  std::set<std::string> folders;
  for (int parts = 1; names.size() < paths.size(); ++parts) {
    names.clear();
    folders.clear();
    for (const std::string& path : paths) {
      const size_t slash = slash_before(path, parts);
      names.insert(path.substr(slash));
      if (slash > 0) folders.insert(path.substr(0, slash));
    }
  }
  folders_.assign(folders.begin(), folders.end());
  std::ranges::stable_sort(folders_, std::greater(), &std::string::size);
}

std::string ShortPaths::in(std::string text) const {
  if (text.find('/') == std::string::npos) return text;
  for (const std::string& folder : folders_)
    for (size_t at = text.find(folder); at != std::string::npos; at = text.find(folder, at + 1)) {
      const char next = text[at + folder.size()];
      if ((at > 0 && is_in_name(text[at - 1])) || is_in_name(next)) continue;
      // A folder that stands alone, as that of a trace does, keeps its name.
      text.erase(at, 1 + (next == '/' ? folder.size() : folder.rfind('/')));
    }
  return text;
}

Json ShortPaths::in_all(Json value) const {
  if (value.is_string()) return in(value.get<std::string>());
  if (value.is_structured())
    for (Json& part : value) part = in_all(std::move(part));
  return value;
}

}  // namespace collsim
