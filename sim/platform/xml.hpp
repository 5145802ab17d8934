#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "core/error.hpp"

namespace collsim {

/// An XML document whose errors name the file and the line.
class XmlFile {
 public:
  /// Throws InputError if the text is not well formed.
  XmlFile(std::string text, std::string path) : text_(std::move(text)), path_(std::move(path)) {
    const pugi::xml_parse_result result = document_.load_buffer(text_.data(), text_.size());
    if (!result) throw InputError(locate(result.offset), fmt::format("not valid XML: {}", result.description()));
  }

  pugi::xml_node root() const { return document_.document_element(); }
  Location locate(const pugi::xml_node& node) const { return locate(node.offset_debug()); }
  [[noreturn]] void fail(const pugi::xml_node& node, const std::string& cause) const {
    throw InputError(locate(node), cause);
  }

 private:
  Location locate(ptrdiff_t offset) const {
    const auto end = text_.begin() + std::clamp<ptrdiff_t>(offset, 0, std::ssize(text_));
    return {path_, 1 + static_cast<int>(std::count(text_.begin(), end, '\n'))};
  }

  std::string text_;
  std::string path_;
  pugi::xml_document document_;
};

}  // namespace collsim
