#include "core/keys.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace collsim {
namespace {

template <class T, class Parsed, class Test>
Type<T> checked(const std::string& description, Parsed (*parse)(const Value&), Test is_valid) {
  return {description, [=](const Value& value) {
            const Parsed parsed = parse(value);
            if (!is_valid(parsed)) value.fail_expecting(description);
            return static_cast<T>(parsed);
          }};
}

std::string advice_on_key(const Value& item, const std::vector<std::string>& names) {
  if (item.key == "<<") return "YAML's merge key is not read, so write the keys out";
  if (item.key.starts_with('-')) return "put a space after the dash";
  if (item.key.find_first_of(item.kind == Value::Kind::empty ? ":= " : ":=") != std::string::npos)
    return "write 'key: value', with a space after the colon";
  return suggestion(item.key, names);
}

}  // namespace

namespace as {

Type<std::string> text() { return {"text", parse_text}; }
Type<bool> flag() { return {"true | false", parse_flag, false, {{"true", "false"}}}; }
Type<Bytes> size() { return {"a size", parse_size}; }
Type<Seconds> time() { return {"a time", parse_time}; }
Type<Rate> rate_or_unlimited() { return {"a rate, or unlimited", parse_rate}; }
Type<FlopRate> flop_rate() { return {"a rate in FLOP/s", parse_flop_rate}; }
Type<Value> unread() { return {"any value", std::identity()}; }

Type<size_t> one_of(const std::vector<std::string>& words, const std::string& what) {
  return {join(words, " | "), [=](const Value& value) { return parse_choice(value, words, what); }, false, {words}};
}

Type<int> integer(int least, int most) {
  return checked<int>(fmt::format("a whole number from {} to {}", least, most), parse_integer,
                      [=](int64_t n) { return least <= n && n <= most; });
}

Type<int64_t> count(int64_t least) {
  return checked<int64_t>(fmt::format("a whole number from {} up", least), parse_integer,
                          [=](int64_t n) { return least <= n; });
}

Type<double> number(double least, double most) {
  return checked<double>(fmt::format("a number from {} to {}", least, most), parse_number,
                         [=](double x) { return least <= x && x <= most; });
}

Type<double> fraction() {
  return checked<double>("a number above 0 and at most 1", parse_number, [](double x) { return 1e-9 <= x && x <= 1; });
}

Type<Rate> rate() {
  return checked<Rate>("a finite rate", parse_rate, [](Rate parsed) { return parsed < unlimited; });
}

}  // namespace as

std::string as_written(double number) { return fmt::format("{:g}", number); }

std::vector<Field> Keys::fields() const {
  std::vector<Field> fields(keys_.begin(), keys_.end());
  for (size_t i = 0; i < fields.size(); ++i) fields[i].fallback = keys_[i].current();
  return fields;
}

const Keys::Key* Keys::find(std::string_view path) const {
  const auto key = std::ranges::find_if(keys_, [&](const Key& candidate) { return same_name(candidate.path, path); });
  return key == keys_.end() ? nullptr : &*key;
}

std::vector<std::string> Keys::names_under(const std::string& prefix) const {
  std::vector<std::string> names;
  for (const Key& key : keys_) {
    if (!key.path.starts_with(prefix)) continue;
    const std::string name = key.path.substr(prefix.size(), key.path.find('.', prefix.size()) - prefix.size());
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  return names;
}

void Keys::read(const Value& map, const std::string& prefix) const {
  const std::vector<std::string> names = names_under(prefix);
  if (!map.is_map()) map.fail_expecting("a map with keys among " + join(names, ", "));
  const auto path_of = [&](const Value& item) {
    const std::string written = item.kind == Value::Kind::empty ? item.key.substr(0, item.key.find('.')) : item.key;
    const auto name = std::ranges::find_if(names, [&](const std::string& known) { return same_name(known, written); });
    if (name == names.end())
      throw InputError(item.key_where,
                       fmt::format("unknown key '{}{}'; {}", prefix, item.key, advice_on_key(item, names)));
    return prefix + *name;
  };
  // An empty section, list or description says nothing. An empty setting is more likely a slip than its default.
  for (const Value& blank : map.blanks) {
    const Key* key = find(path_of(blank));
    if (!key) key = find(prefix + blank.key);
    if (!key || key->is_list || key->path == "description") continue;
    key->read(blank);
    blank.fail_expecting("a value");
  }
  for (const Value& item : map.items) {
    const std::string path = path_of(item);
    if (const auto key = std::ranges::find(keys_, path, &Key::path); key != keys_.end())
      key->read(item);
    else
      read(item, path + ".");
  }
}

void add_format_key(Keys& keys) {
  const auto parse = [](const Value& value) {
    if (parse_integer(value) != 1) value.fail(fmt::format("this collsim reads format 1, not format {}", value.text));
    return 1;
  };
  keys.add("format", std::ignore, Type<int>{"1", parse}, "The version of the file format");
}

}  // namespace collsim
