#include "platform/import/remarks.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"

namespace collsim {

void Remarks::assume(const std::string& what) { add_once(assumptions, what); }

void Remarks::omit(const std::string& what) { add_once(omissions, what); }

std::string Remarks::heading(const std::string& source) const {
  std::string text = "# Check every line that says 'assumed': the topology file did not tell.\n";
  for (const std::string& assumption : assumptions) text += "# assumed: " + assumption + "\n";
  for (const std::string& omission : omissions) text += "# not used: " + omission + "\n";
  YAML::Emitter description;
  description << YAML::DoubleQuoted << "Imported from " + std::filesystem::path(source).filename().string();
  return text + fmt::format("format: 1\ndescription: {}\n", description.c_str());
}

std::string remarked_line(const std::string& entry, const std::string& assumed) {
  return assumed.empty() ? entry + "\n" : fmt::format("{:<27} # assumed: {}\n", entry, assumed);
}

}  // namespace collsim
