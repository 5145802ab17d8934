#include "core/xml.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace collsim {

XmlFile::XmlFile(const std::string& text, std::string path) : path_(std::move(path)) {
  for (size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) line_ends_.push_back(at);
  if (const pugi::xml_parse_result parsed = document_.load_buffer(text.data(), text.size()); !parsed)
    throw InputError(locate(parsed.offset), fmt::format("not valid XML: {}", parsed.description()));
}

void XmlFile::fail(const pugi::xml_node& node, const std::string& cause) const {
  throw InputError(locate(node), cause);
}

Value XmlFile::attribute(const pugi::xml_node& node, const char* name, const char* fallback) const {
  const pugi::xml_attribute found = node.attribute(name);
  if (!found && !fallback) fail(node, fmt::format("<{}> needs '{}'", node.name(), name));
  Value value = Value::scalar(found ? found.value() : fallback, locate(node));
  value.key = name;
  return value;
}

Location XmlFile::locate(ptrdiff_t offset) const {
  const auto before = std::ranges::lower_bound(line_ends_, static_cast<size_t>(offset)) - line_ends_.begin();
  return {path_, static_cast<int>(before) + 1};
}

}  // namespace collsim
