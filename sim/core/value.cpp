#include "core/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/names.hpp"

namespace collsim {
namespace {

// YAML takes a line with a mistake in it for plain text.
std::string advice_on(const Value& value, const std::string& expected) {
  const std::string& text = value.text;
  if (value.is_map() && !value.items.empty() && value.items[0].key.starts_with('-'))
    return "; put a space after the dash";
  if (!value.is_scalar()) return "";
  if (text.starts_with("\u201c") || text.starts_with("\u2018"))
    return "; its quotes are curly ones, so type them again";
  if (expected.starts_with("a map") && text.find_first_of(":=") != text.npos)
    return "; write 'key: value', with a space after the colon";
  if (expected == "a list")
    return text.starts_with('-') ? "; put a space after the dash" : "; put it in [ ], or each item after '- '";
  if (text.find('#') != text.npos) return "; a comment needs a space before its '#'";
  return "";
}

}  // namespace

Value Value::scalar(std::string text, Location where) {
  return {.kind = Kind::scalar, .text = std::move(text), .where = std::move(where)};
}

Value Value::map(Location where) { return {.kind = Kind::map, .where = std::move(where)}; }

const Value* Value::find(std::string_view path) const {
  if (!is_map()) return nullptr;
  const size_t dot = path.find('.');
  for (const Value& item : items)
    if (same_name(item.key, path.substr(0, dot))) return dot == path.npos ? &item : item.find(path.substr(dot + 1));
  return nullptr;
}

Value* Value::find(std::string_view path) { return const_cast<Value*>(std::as_const(*this).find(path)); }

void Value::set(std::string_view path, Value value) {
  if (value.key_where.file.empty()) value.key_where = value.where;
  if (!is_map()) *this = {.kind = Kind::map, .where = value.where, .key = key, .key_where = key_where};
  const size_t dot = path.find('.');
  const std::string name(path.substr(0, dot));
  if (name.empty()) throw InputError(value.key_where, "a key needs a name on both sides of each dot");
  std::erase_if(blanks, [&](const Value& blank) { return same_name(blank.key, name) || same_name(blank.key, path); });
  Value* entry = find(name);
  if (!entry) entry = &items.emplace_back(Value{.key = name, .key_where = value.key_where});
  if (dot != path.npos) return entry->set(path.substr(dot + 1), std::move(value));
  value.key = name;
  *entry = std::move(value);
}

void Value::erase(std::string_view name) {
  std::erase_if(items, [&](const Value& item) { return same_name(item.key, name); });
}

void Value::merge(const Value& overrides) {
  if (!is_map() || !overrides.is_map()) {
    *this = overrides;
    return;
  }
  std::erase_if(blanks, [&](const Value& blank) { return overrides.find(blank.key) != nullptr; });
  blanks.insert(blanks.end(), overrides.blanks.begin(), overrides.blanks.end());
  for (const Value& item : overrides.items) {
    if (Value* mine = find(item.key))
      mine->merge(item);
    else
      items.push_back(item);
  }
}

void Value::fail(const std::string& cause) const { throw InputError(where, cause); }

void Value::fail_expecting(const std::string& expected) const {
  constexpr size_t most_quoted = 100;
  std::string quoted = to_string(*this);
  if (const size_t end = quoted.find(' ', most_quoted); end != quoted.npos) quoted.replace(end, quoted.npos, " ...");
  const std::string found = kind == Kind::empty ? "nothing" : "'" + quoted + "'" + advice_on(*this, expected);
  fail(key.empty() ? fmt::format("expected {}, but found {}", expected, found)
                   : fmt::format("'{}' needs {}, but has {}", key, expected, found));
}

std::string to_string(const Value& value) {
  if (!value.is_list() && !value.is_map()) return value.text;
  std::vector<std::string> parts;
  parts.reserve(value.items.size());
  for (const Value& item : value.items) parts.push_back((value.is_map() ? item.key + ": " : "") + to_string(item));
  return value.is_map() ? "{" + join(parts, ", ") + "}" : "[" + join(parts, ", ") + "]";
}

}  // namespace collsim
