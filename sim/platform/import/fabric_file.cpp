#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include <filesystem>

#include "core/files.hpp"
#include "core/yaml.hpp"
#include "platform/hostlist.hpp"
#include "platform/import/fabric_inventory.hpp"

namespace collsim {
namespace {

constexpr const char* default_base = "cpu-infiniband";

std::string flow_text(const Value& value) {
  YAML::Emitter yaml;
  emit_value(yaml, value);
  return yaml.c_str();
}

Value with_base(Value stated) {
  if (!stated.find("base")) stated.set("base", Value::scalar(default_base, {.on_command_line = true}));
  return stated;
}

// A platform's keys, both as text and as values that point into the imported file.
class PlatformWriter {
 public:
  PlatformWriter(const Value& stated, const std::string& source) : keys_(with_base(stated)), source_{source} {}

  void write_stated(const Value& map, const std::string& prefix) {
    for (const Value& item : map.items)
      if (item.is_map())
        write_stated(item, prefix + item.key + ".");
      else if (!same_name(prefix + item.key, "base"))
        write(prefix + item.key, item, "");
  }

  void write_base(const std::string& output, const std::string& assumed) {
    namespace fs = std::filesystem;
    Value base = *keys_.find("base");
    if (!output.empty() && !is_builtin(base.text, "platform"))
      base.text = fs::proximate(base.text, fs::absolute(output).parent_path()).string();
    write("base", base, assumed);
  }

  // What the user has stated wins.
  void add(const std::string& key, Value value, const std::string& assumed = "") {
    if (keys_.find(key)) return;
    write(key, value, assumed);
    value.where = source_;
    keys_.set(key, std::move(value));
  }

  void add(const std::string& key, const std::string& text, const std::string& assumed = "") {
    add(key, Value::scalar(text), assumed);
  }

  const Value& keys() const { return keys_; }
  const std::string& text() const { return text_; }

 private:
  void write(const std::string& key, const Value& value, const std::string& assumed) {
    if (!value.is_list() || value.items.empty()) {
      text_ += remarked_line(key + ": " + flow_text(value), assumed);
      return;
    }
    text_ += remarked_line(key + ":", assumed);
    for (const Value& item : value.items) text_ += "  - " + flow_text(item) + "\n";
  }

  Value keys_;
  Location source_;
  std::string text_;
};

void add_domains(PlatformWriter& writer, const FabricInventory& inventory, const std::string& source) {
  Value lists{.kind = Value::Kind::list};
  size_t largest = 0;
  for (const std::vector<std::string>& hosts : inventory.domains) {
    lists.items.push_back(Value::scalar(fold_hostlist(hosts), {source}));
    largest = std::max(largest, hosts.size());
  }
  writer.add("node.domain", std::to_string(largest));
  writer.add("fabric.domains", lists, "each block is an NVLink domain");
}

}  // namespace

BasePlatform read_base_platform(const Value& stated) {
  Value keys = with_base(Value::map());
  if (const Value* base = stated.find("base")) keys.set("base", *base);
  // The other keys may speak of the fabric, which is not there yet.
  if (const Value* node = stated.find("node")) keys.set("node", *node);
  const PlatformSpec spec = read_platform(keys);
  if (!spec.graph.nodes.empty() || spec.foreign.file || spec.node.wiring == NodeWiring::fabric)
    keys.find("base")->fail(fmt::format("the nodes of {} have no NICs to plug into a fabric", spec.name));
  return {stated, spec.node};
}

std::string fabric_file(FabricInventory inventory, const BasePlatform& base, const std::string& source,
                        const std::string& output) {
  PlatformWriter writer(base.stated, source);
  writer.write_base(output, base.stated.find("base") ? "" : "the nodes; import with platform=BASE for others");
  writer.write_stated(base.stated, "");
  if (inventory.nic_rate) writer.add("bandwidth", in_gigabits(*inventory.nic_rate));
  if (inventory.nics) writer.add("node.nics", std::to_string(*inventory.nics));
  writer.add("fabric.topology", "listed");
  writer.add("fabric.oversubscription", "1", inventory.nic_rate ? "" : "a leaf's NICs over its uplinks");
  writer.add("fabric.core_oversubscription", "1", inventory.nic_rate ? "" : "the same at each level above");
  writer.add("fabric.hosts", fold_hostlist(inventory.hosts));
  if (!inventory.domains.empty())
    add_domains(writer, inventory, source);
  else if (base.node.domain > 1)
    inventory.assume(fmt::format("each {} of 'fabric.hosts' in a row share NVLink; else list them in 'fabric.domains'",
                                 base.node.domain));
  writer.add("fabric.cables", Value{.kind = Value::Kind::list, .items = std::move(inventory.cables)});
  read_platform(writer.keys());

  if (base.stated.find("description") || base.stated.find("format"))
    throw InputError("`import` writes 'description' and 'format' itself");
  const std::string file = inventory.heading(source) + writer.text();
  try {
    if (Bytes(std::ssize(file)) > max_yaml_size) throw InputError("it is larger than " + to_string(max_yaml_size));
    parse_yaml(file, {.on_command_line = true});
  } catch (const InputError& error) {
    throw InputError({source}, fmt::format("the fabric is beyond what a platform file can hold: {}", error.what()));
  }
  return file;
}

}  // namespace collsim
