#include "sweep/sweep.hpp"

#include <utility>

#include "core/yaml.hpp"
#include "sweep/ranges.hpp"
#include "workloads/workload.hpp"

namespace collsim {
namespace {

std::vector<std::string> declared_lists() {
  std::vector<std::string> paths{"buffers.send_offset.ranks", "buffers.recv_offset.ranks"};
  for (const Field& field : scenario_keys().all())
    if (field.is_list) paths.push_back(field.path);
  for (const Field& field : fields_of<PlatformSpec>())
    if (field.is_list) paths.push_back("platform." + field.path);
  return paths;
}

// Where a list is the value, only a list of lists is a sweep.
bool is_axis(const Value& value, const std::string& path) {
  static const std::vector<std::string> lists = declared_lists();
  if (!value.is_list()) return !path.empty() && is_range(value);
  if (std::ranges::none_of(lists, [&](const std::string& list) { return same_name(list, path); })) return true;
  return !value.items.empty() && std::ranges::all_of(value.items, &Value::is_list);
}

std::string joined(const std::string& path, const std::string& key) { return path.empty() ? key : path + "." + key; }

std::vector<Value> alternatives(const Value& axis) {
  if (!axis.is_list()) return range_values(axis);
  if (axis.items.empty()) axis.fail("the list is empty, so there is nothing to run");
  return axis.items;
}

std::optional<std::string> first_axis(const Value& value, const std::string& path) {
  if (is_axis(value, path)) return path;
  if (value.is_map())
    for (const Value& item : value.items)
      if (auto found = first_axis(item, joined(path, item.key))) return found;
  return std::nullopt;
}

double combinations(const Value& value, const std::string& path) {
  double count = is_axis(value, path) ? 0 : 1;
  if (count == 0)
    for (const Value& alternative : alternatives(value)) count += combinations(alternative, path);
  else if (value.is_map())
    for (const Value& item : value.items) count *= combinations(item, joined(path, item.key));
  return count;
}

// In `algorithm: [ring, {name: rabenseifner, split: last}]`, a map speaks for `algorithm` itself, not for its name.
// Its keys are the more specific, so they win, except over the command line.
void lift(SweepCase& sweep_case, const std::string& path, const Value& map) {
  const size_t dot = path.find('.');
  Value& parent = *sweep_case.keys.find(path.substr(0, dot));
  parent.erase(path.substr(dot + 1));
  for (const Value& item : nest_dotted_keys(map).items) {
    Value* outer = parent.find(item.key);
    if (!outer) {
      parent.items.push_back(item);
    } else if (outer->where.on_command_line && !item.where.on_command_line) {
      Value inner = item;
      inner.merge(*outer);
      *outer = inner;
    } else {
      outer->merge(item);
    }
    sweep_case.note(joined(parent.key, item.key), *parent.find(item.key));
  }
}

void expand(SweepCase sweep_case, const std::function<void(const SweepCase&)>& visit) {
  const std::optional<std::string> path = first_axis(sweep_case.keys, "");
  if (!path) return visit(sweep_case);
  Value& slot = *sweep_case.keys.find(*path);
  const Value axis = std::exchange(slot, Value{.key = slot.key, .key_where = slot.key_where});
  for (Value& alternative : alternatives(axis)) {
    SweepCase next = sweep_case;
    alternative.key_where = axis.key_where;
    if (alternative.is_map() && (same_name(*path, "algorithm.name") || same_name(*path, "platform.base"))) {
      lift(next, *path, alternative);
    } else {
      next.note(*path, alternative);
      next.keys.set(*path, nest_dotted_keys(alternative));
    }
    expand(std::move(next), visit);
  }
}

}  // namespace

void for_each_combination(const SweepCase& sweep_case, const std::function<void(const SweepCase&)>& visit) {
  SweepCase ordered = sweep_case;
  for (const char* last : {"library", "algorithm", "schedule"})
    std::ranges::stable_sort(ordered.keys.items, {}, [&](const Value& item) { return same_name(item.key, last); });
  if (Value* algorithm = ordered.keys.find("algorithm"))
    std::ranges::stable_sort(algorithm->items, {}, [](const Value& item) { return !same_name(item.key, "name"); });
  expand(std::move(ordered), visit);
}

double count_combinations(const SweepCase& sweep_case) { return combinations(sweep_case.keys, ""); }

}  // namespace collsim
