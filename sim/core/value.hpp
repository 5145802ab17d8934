#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace collsim {

/// A YAML value that knows where it was written.
struct Value {
  enum class Kind { empty, scalar, list, map };

  Kind kind = Kind::empty;
  std::string text;          ///< of a scalar
  std::vector<Value> items;  ///< of a list or a map, in the order written
  Location where;
  std::string key;  ///< under which it stands in a map
  Location key_where;
  std::vector<Value> blanks;  ///< a map's keys that a file wrote without a value; Keys decides whether they may be

  static Value scalar(std::string text, Location where = {});
  static Value map(Location where = {});

  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  /// The entry of a map at a dotted path, or null.
  const Value* find(std::string_view path) const;
  Value* find(std::string_view path);
  /// Puts `value` at a dotted path, making the maps on the way.
  void set(std::string_view path, Value value);
  void erase(std::string_view name);
  /// Lays `overrides` over this value: maps merge key by key, and anything else is replaced.
  void merge(const Value& overrides);

  /// Throws an InputError that points here.
  [[noreturn]] void fail(const std::string& cause) const;
  /// Throws "`key` needs `expected`, but is ...".
  [[noreturn]] void fail_expecting(const std::string& expected) const;
};

/// On one line, in YAML's flow style.
std::string to_string(const Value& value);

}  // namespace collsim
