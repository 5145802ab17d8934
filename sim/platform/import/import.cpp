#include "platform/import/import.hpp"

#include <fmt/core.h>

#include "core/files.hpp"
#include "core/yaml.hpp"
#include "platform/import/fabric_inventory.hpp"
#include "platform/import/inventory.hpp"
#include "platform/import/slurm.hpp"
#include "platform/import/subnet.hpp"
#include "platform/import/text_lines.hpp"

namespace collsim {
namespace {

enum class TopologyFormat { nccl_xml, nvidia_smi, slurm_conf, slurm_yaml, ibnetdiscover };

// By the first line that tells, so that a file with a damaged start still gets the right reader's error.
TopologyFormat format_of(const std::string& text, const std::string& path) {
  using enum TopologyFormat;
  const auto first_sign = std::ranges::find_if(text, [](char c) { return c > ' ' && c <= '~'; });
  if (first_sign != text.end() && *first_sign == '<') return nccl_xml;
  for (TextLines lines(text, path); lines.next();) {
    const std::string line = lower_case(lines.text());
    const auto has = [&](auto... marks) { return ((line.find(marks) != line.npos) || ...); };
    if (line.starts_with('#')) continue;
    if (line.starts_with("gpu0") || has("cpu affinity")) return nvidia_smi;
    if (has("switchname", "blockname", "ringname")) return slurm_conf;
    if (has("vendid=", "\"s-", "\"h-")) return ibnetdiscover;
    if (line.find_first_of("-[") == 0 && has("topology:", "topology\":", "cluster_default:")) return slurm_yaml;
  }
  if (has_yaml_extension(path) || has_extension(path, ".json")) return slurm_yaml;
  if (text.find('\0') != text.npos)
    throw InputError({path}, "this is not plain text; if it is UTF-16, save it as UTF-8");
  return has_extension(path, ".conf") ? slurm_conf : nvidia_smi;
}

struct FabricKeys {
  Value platform = Value::map();
  std::optional<Value> topology;
  std::optional<Value> adapters;

  void declare(Keys& keys) {
    keys.add("platform", platform, as::unread(), "The base that describes the nodes, and changes to it");
    keys.add("topology", topology, as::unread(), "Which of those in a topology.yaml");
    keys.add("adapters", adapters, as::unread(), "Which of each host's adapters carry the collectives");
  }
};

FabricKeys read_fabric_keys(const std::vector<std::string>& assignments, TopologyFormat format) {
  Value written = Value::map();
  for (const std::string& assignment : assignments) {
    const Value entry = parse_assignment(assignment);
    Value layer = Value::map();
    layer.set(same_name(entry.key, "platform") && !entry.is_map() ? "platform.base" : entry.key,
              nest_dotted_keys(entry));
    written.merge(layer);
  }
  FabricKeys keys = read_record<FabricKeys>(written);
  if (keys.topology && format != TopologyFormat::slurm_yaml) keys.topology->fail("it goes with Slurm's topology.yaml");
  if (keys.adapters && format != TopologyFormat::ibnetdiscover)
    keys.adapters->fail("it goes with ibnetdiscover's output");
  return keys;
}

std::string import_fabric(const std::string& text, const std::string& path, TopologyFormat format,
                          const ImportOptions& options, Remarks& remarks) {
  const FabricKeys keys = read_fabric_keys(options.assignments, format);
  const BasePlatform base = read_base_platform(keys.platform);
  const FabricInventory inventory =
      format == TopologyFormat::ibnetdiscover ? fabric_of(read_ibnetdiscover(text, path), base, keys.adapters)
      : format == TopologyFormat::slurm_conf  ? fabric_of(read_slurm_conf(text, path), base)
                                              : fabric_of(read_slurm_yaml(text, path, keys.topology), base);
  remarks = inventory;
  if (!keys.platform.find("base"))
    remarks.omit("it does not describe the nodes; platform=BASE names a platform that does");
  return fabric_file(inventory, base, path, options.output);
}

std::string import_node(const std::string& text, const std::string& path, TopologyFormat format,
                        const ImportOptions& options, Remarks& remarks) {
  const NodeInventory inventory =
      format == TopologyFormat::nccl_xml ? read_nccl_xml(text, path) : read_nvidia_smi(text, path);
  if (!options.assignments.empty()) throw InputError({path}, "it describes a node, so `import` takes no KEY=VALUE");
  remarks = inventory;
  return node_file(inventory, path);
}

}  // namespace

std::string import_platform(const std::string& path, std::vector<std::string>* warnings, const ImportOptions& options) {
  const std::string text = read_file(path);
  const TopologyFormat format = format_of(text, path);
  const bool is_node = format == TopologyFormat::nccl_xml || format == TopologyFormat::nvidia_smi;
  Remarks remarks;
  std::string file = (is_node ? import_node : import_fabric)(text, path, format, options, remarks);
  for (size_t i = 0; warnings && i < remarks.omissions.size(); ++i)
    warnings->push_back(path + ": " + remarks.omissions[i]);
  return file;
}

}  // namespace collsim
