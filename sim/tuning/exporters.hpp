#pragma once

#include "tuning/rules.hpp"

// One function a library names an algorithm as its rules do, or gives nothing; another writes the file.
namespace collsim {

std::optional<int> openmpi_id(Collective collective, const std::string& algorithm, const Settings& settings);
std::string openmpi_rules(const std::vector<RuleSet>& sets);

std::optional<std::string> mpich_function(Collective collective, const std::string& algorithm,
                                          const Settings& settings);
std::string mpich_rules(const std::vector<RuleSet>& sets, const std::string& defaults_path);

std::optional<std::string> nccl_name(Collective collective, const std::string& algorithm);
/// Whatever was not tuned gets NCCL's own choice on the platform of `model`.
std::string nccl_rules(const std::vector<RuleSet>& sets, const Point& model);

std::optional<int> nvshmem_number(const std::string& algorithm);
std::string nvshmem_rules(const std::vector<RuleSet>& sets);

}  // namespace collsim
