#include "core/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "core/names.hpp"

namespace collsim {
namespace {

// Aliases let a few lines stand for billions of values, or for an endless nest.
constexpr int max_values = 300'000;
constexpr int max_depth = 32;
constexpr size_t max_keys_in_map = 2'000;

[[noreturn]] void fail_repeated(const Value& item, const Value& earlier) {
  const int line = earlier.key_where.line;
  throw InputError(item.key_where, fmt::format("key '{}' is repeated{}", item.key,
                                               line > 0 ? fmt::format("; it is first on line {}", line) : ""));
}

// What breaks YAML, but looks right in an editor.
std::string unseen_cause(const std::string& text) {
  if (text.find("\u00a0") != text.npos) return "; the file has a no-break space, which YAML does not take for a space";
  if (text.find('\r') != text.npos && text.find('\n') == text.npos)
    return "; its lines end in CR alone, not LF or CRLF";
  return "";
}

class Converter {
 public:
  explicit Converter(const Location& source) : source_(source) {}

  Location locate(const YAML::Mark& mark) const {
    if (source_.on_command_line || mark.is_null()) return source_;
    return {source_.file, mark.line + 1, mark.column + 1};
  }

  Value convert(const YAML::Node& node, int depth) {
    Value value{.where = locate(node.Mark())};
    if (depth > max_depth) value.fail(fmt::format("values are nested more than {} deep", max_depth));
    if (++values_ > max_values) value.fail(fmt::format("the file holds more than {} values", max_values));
    if (node.IsScalar()) {
      value.kind = Value::Kind::scalar;
      value.text = node.Scalar();
    } else if (node.IsSequence()) {
      value.kind = Value::Kind::list;
      for (const YAML::Node& item : node) value.items.push_back(convert(item, depth + 1));
    } else if (node.IsMap()) {
      value.kind = Value::Kind::map;
      if (node.size() > max_keys_in_map) value.fail(fmt::format("a map holds more than {} keys", max_keys_in_map));
      for (const auto& entry : node) add_entry(value, entry.first, entry.second, depth + 1);
    }
    return value;
  }

 private:
  void add_entry(Value& map, const YAML::Node& key, const YAML::Node& node, int depth) {
    const Location key_where = locate(key.Mark());
    if (!key.IsScalar() || key.Scalar().empty()) throw InputError(key_where, "a key must be a name");
    const std::string& path = key.Scalar();
    Value item = convert(node, depth + static_cast<int>(std::ranges::count(path, '.')));
    item.key_where = key_where;
    if (item.kind == Value::Kind::empty) item.where = key_where;  // the parser points at whatever follows
    item.key = path;
    for (const Value& earlier : map.items)
      if (same_name(earlier.key, path)) fail_repeated(item, earlier);
    map.items.push_back(std::move(item));
  }

  const Location& source_;
  int values_ = 0;
};

}  // namespace

Value parse_yaml(const std::string& text, const Location& source) {
  // The parser builds every value before it can be counted, at hundreds of bytes each.
  if (std::ranges::count(text, ',') + std::ranges::count(text, '\n') > max_values)
    throw InputError(source, fmt::format("the file holds more than {} values or lines; split it", max_values));
  Converter converter(source);
  try {
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1)
      throw InputError(converter.locate(documents[1].Mark()), "a second YAML document starts here; a file holds one");
    return documents.empty() ? Value{.where = source} : converter.convert(documents[0], 0);
  } catch (const YAML::Exception& error) {
    throw InputError(converter.locate(error.mark), "not valid YAML: " + error.msg + unseen_cause(text));
  }
}

Value nest_dotted_keys(const Value& value) {
  if (!value.is_map()) return value;
  Value nested = value;
  nested.items.clear();
  for (const Value& item : value.items)
    if (item.key.find('.') == std::string::npos) nested.items.push_back(nest_dotted_keys(item));
  for (const Value& item : value.items) {
    if (item.key.find('.') == std::string::npos) continue;
    for (size_t dot = item.key.find('.'); dot != std::string::npos; dot = item.key.find('.', dot + 1))
      if (const Value* outer = nested.find(item.key.substr(0, dot)); outer && !outer->is_map())
        fail_repeated(item, *outer);
    if (const Value* earlier = nested.find(item.key)) fail_repeated(item, *earlier);
    nested.set(item.key, nest_dotted_keys(item));
  }
  return nested;
}

}  // namespace collsim
