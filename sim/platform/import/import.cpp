#include "platform/import/import.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <filesystem>
#include <numeric>

#include "core/files.hpp"
#include "core/yaml.hpp"
#include "platform/import/survey.hpp"

namespace collsim {
namespace {

// What NVIDIA's 8-GPU servers of a generation have.
struct Generation {
  Gpu gpu;
  const char* part;
  int nvlinks;
  Rate nvlink_rate;
  Rate pcie_rate;
};

constexpr std::array generations{
    Generation{Gpu::volta, "parts/v100", 6, gigabytes_per_second(25), gigabytes_per_second(16)},
    Generation{Gpu::ampere, "parts/a100", 12, gigabytes_per_second(25), gigabytes_per_second(32)},
    Generation{Gpu::hopper, "parts/h100", 18, gigabytes_per_second(25), gigabytes_per_second(64)},
    Generation{Gpu::blackwell, "parts/b200", 18, gigabytes_per_second(50), gigabytes_per_second(64)}};

// A port is usually as fast as its PCIe link allows: 200 Gb/s on 32 GB/s.
constexpr double nic_share_of_pcie = 25.0 / 32;

const Generation& generation_of(const Survey& survey) {
  int links = survey.switch_links;
  for (const std::vector<int>& row : survey.mesh) links = std::max(links, std::reduce(row.begin(), row.end()));
  const auto* found = std::ranges::find_if(generations, [&](const Generation& generation) {
    if (survey.gpu) return generation.gpu == *survey.gpu;
    if (links > 0) return generation.nvlinks >= links;
    return generation.pcie_rate >= survey.pcie_rate.value_or(gigabytes_per_second(32));
  });
  return found == generations.end() ? generations.back() : *found;
}

void assume_nics(Survey& survey) {
  std::vector<PcieBranch> tree;
  for (const PcieBranch& branch : survey.tree)
    if (branch.has_switch)
      tree.push_back({branch.socket, true, branch.devices, branch.devices});
    else
      for (const int device : branch.devices) tree.push_back({branch.socket, true, {device}, {device}});
  survey.tree = tree;
  survey.nics = survey.devices;
  survey.assumptions.emplace_back("the file lists no NICs, so each GPU gets one on its PCIe switch");
}

std::string quoted(const std::string& text) {
  YAML::Emitter yaml;
  yaml << YAML::DoubleQuoted << text;
  return yaml.c_str();
}

std::string written(Rate rate) { return fmt::format("{:.6g}GB/s", rate.value() / 1e9); }

std::string line(const std::string& entry, const std::string& assumed = "") {
  return assumed.empty() ? entry + "\n" : fmt::format("{:<27} # assumed: {}\n", entry, assumed);
}

std::string network_lines(const Survey& survey, Rate pcie_rate) {
  const double nics_a_gpu = std::max(1, survey.nics / survey.devices);
  const Rate rate = survey.nic_rate.value_or(pcie_rate * nic_share_of_pcie / nics_a_gpu);
  return line("tier: infiniband", "only a label") +
         line(fmt::format("bandwidth: {:.6g}Gb/s", rate.value() * 8 / 1e9),
              survey.nic_rate ? "" : "of one NIC, from what PCIe can feed") +
         line("efficiency: 0.97", "usual for InfiniBand") + line("latency: 2us", "usual between GPUs") + "fabric:\n" +
         line("  topology: switch", "the file describes one node, and not the network");
}

std::string nvlink_lines(const Survey& survey, const Generation& generation) {
  if (survey.switch_links > 0 || !survey.lists_nvlinks) {
    const int links = survey.lists_nvlinks ? survey.switch_links : generation.nvlinks;
    const bool multicasts = generation.gpu >= Gpu::hopper;
    return line("  wiring: switch", survey.lists_nvlinks ? "" : "the file lists no NVLinks") +
           line("  bandwidth: " + written(generation.nvlink_rate * links),
                survey.lists_nvlinks && survey.gpu ? "" : fmt::format("{} NVLinks of that generation", links)) +
           (multicasts ? line("  multicast: true", "as that generation's switches do") : "") +
           (survey.domain > 1 ? line(fmt::format("  domain: {}", survey.domain)) : "");
  }
  if (survey.mesh.empty()) return line("  wiring: pcie");
  std::string text = line("  wiring: mesh");
  text += line("  bandwidth: " + written(generation.nvlink_rate), survey.gpu ? "" : "one NVLink of that generation");
  text += "  mesh:\n";
  for (const std::vector<int>& row : survey.mesh) text += fmt::format("    - {}\n", fmt::join(row, " "));
  return text;
}

std::string pcie_lines(const Survey& survey, Rate rate) {
  std::string text = "  pcie:\n";
  text += line("    bandwidth: " + written(rate), survey.pcie_rate ? "" : "usual for that generation");
  text += "    tree:\n";
  for (const PcieBranch& branch : survey.tree)
    text += fmt::format("      - {{socket: {}, {}devices: [{}], nics: [{}]}}\n", branch.socket,
                        branch.has_switch ? "" : "switch: false, ", fmt::join(branch.devices, ", "),
                        fmt::join(branch.nics, ", "));
  return text;
}

std::string platform_file(const Survey& survey, const std::string& source) {
  const Generation& generation = generation_of(survey);
  const Rate pcie_rate = survey.pcie_rate.value_or(generation.pcie_rate);
  std::string text = "# Check every line that says 'assumed': the topology file did not tell.\n";
  for (const std::string& assumption : survey.assumptions) text += "# assumed: " + assumption + "\n";
  text += "format: 1\ndescription: " + quoted("Imported from " + source) + "\n";
  text += line(fmt::format("base: {}", generation.part),
               survey.gpu ? "" : "the GPU's generation; or parts/v100, a100, h100, b200");
  text += "\n" + network_lines(survey, pcie_rate);
  text += fmt::format("node:\n  devices: {}\n  nics: {}\n", survey.devices, survey.nics);
  text += line("  cpu: " + name_of(survey.cpu.value_or(Cpu::intel)), survey.cpu ? "" : "or amd, arm");
  return text + nvlink_lines(survey, generation) + pcie_lines(survey, pcie_rate);
}

}  // namespace

std::string import_platform(const std::string& path) {
  const std::string text = read_file(path);
  const auto first_sign = std::ranges::find_if(text, [](char c) { return c > ' ' && c <= '~'; });
  const bool is_xml = first_sign != text.end() && *first_sign == '<';
  Survey survey = is_xml ? survey_nccl_xml(text, path) : survey_nvidia_smi(text, path);
  if (survey.nics == 0) assume_nics(survey);
  std::string file = platform_file(survey, std::filesystem::path(path).filename().string());
  try {
    read_platform(parse_yaml(file, {.on_command_line = true}));
  } catch (const InputError& error) {
    throw InputError({path}, fmt::format("the node is beyond what a platform can describe: {}", error.what()));
  }
  return file;
}

}  // namespace collsim
