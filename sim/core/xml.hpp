#pragma once

#include <pugixml.hpp>
#include <string>
#include <vector>

#include "core/value.hpp"

namespace collsim {

/// An XML document whose errors name the file and the line.
class XmlFile {
 public:
  /// Throws InputError if the text is not well formed.
  XmlFile(const std::string& text, std::string path);

  pugi::xml_node root() const { return document_.document_element(); }
  Location locate(const pugi::xml_node& node) const { return locate(node.offset_debug()); }
  [[noreturn]] void fail(const pugi::xml_node& node, const std::string& cause) const;

  /// Throws InputError if it is missing and has no fallback.
  Value attribute(const pugi::xml_node& node, const char* name, const char* fallback = nullptr) const;

 private:
  Location locate(ptrdiff_t offset) const;

  std::string path_;
  std::vector<size_t> line_ends_;
  pugi::xml_document document_;
};

}  // namespace collsim
