#include "calibration/gpu_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <map>

namespace collsim {
namespace {

const std::map<std::string, Gpu> gpu_generations{
    {"v100", Gpu::volta},      {"v100s", Gpu::volta},    {"a100", Gpu::ampere},    {"a800", Gpu::ampere},
    {"h100", Gpu::hopper},     {"h200", Gpu::hopper},    {"h800", Gpu::hopper},    {"h20", Gpu::hopper},
    {"gh200", Gpu::hopper},    {"b100", Gpu::blackwell}, {"b200", Gpu::blackwell}, {"b300", Gpu::blackwell},
    {"gb200", Gpu::blackwell}, {"gb300", Gpu::blackwell}};

bool has_digit(const std::string& word) { return word.find_first_of("0123456789") != std::string::npos; }

bool is_instinct(const std::string& word) { return word.starts_with("mi") && word.find_first_of("123456789") == 2; }

std::vector<std::string> lower_words(const std::string& text) {
  const std::string lower = lower_case(text);
  const boost::tokenizer<boost::char_separator<char>> words(lower, boost::char_separator<char>(" -_,;/.()"));
  return {words.begin(), words.end()};
}

}  // namespace

std::string gpu_mismatch(const std::string& logged, const PlatformSpec& platform) {
  const std::vector<std::string> words = lower_words(logged);
  const auto model = std::ranges::find_if(words, has_digit);
  if (model == words.end()) return "";
  const Gpu generation = platform.node.gpu;
  const std::string base = platform.name.substr(platform.name.rfind('/') + 1);
  // Only its name and description give a platform's model, and they are its base's if `node.gpu` says otherwise.
  std::vector<std::string> own = lower_words(platform.description + " " + base);
  std::erase_if(own, [&](const std::string& word) {
    return gpu_generations.contains(word) ? gpu_generations.at(word) != generation
                                          : word != *model && !is_instinct(word);
  });
  if (std::ranges::count(own, *model) > 0) return "";
  if (own.empty() && gpu_generations.contains(*model) && gpu_generations.at(*model) == generation) return "";

  std::string theirs = own.empty() ? name_of(generation) + " GPUs" : own[0];
  if (!own.empty())
    std::ranges::transform(theirs, theirs.begin(),
                           [](char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; });
  return fmt::format(
      "the log's GPU is {}, but {} has {}; take a platform that has this GPU, or name the GPU in "
      "platform.description once the platform's keys describe it",
      logged, platform.name, own.empty() && generation == Gpu::none ? "no GPUs" : theirs);
}

}  // namespace collsim
