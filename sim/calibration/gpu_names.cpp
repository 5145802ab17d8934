#include "calibration/gpu_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <map>

namespace collsim {
namespace {

struct KnownGpu {
  Gpu generation;
  const char* platform;
};

const std::map<std::string, KnownGpu> known_gpus{{"v100", {Gpu::volta, "dgx1-v100"}},
                                                 {"v100s", {Gpu::volta, "dgx1-v100"}},
                                                 {"a100", {Gpu::ampere, "dgx-a100"}},
                                                 {"a800", {Gpu::ampere, "dgx-a100"}},
                                                 {"h100", {Gpu::hopper, "dgx-h100"}},
                                                 {"h800", {Gpu::hopper, "dgx-h100"}},
                                                 {"h20", {Gpu::hopper, "dgx-h100"}},
                                                 {"h200", {Gpu::hopper, "dgx-h200"}},
                                                 {"gh200", {Gpu::hopper, "alps"}},
                                                 {"b100", {Gpu::blackwell, "dgx-b200"}},
                                                 {"b200", {Gpu::blackwell, "dgx-b200"}},
                                                 {"b300", {Gpu::blackwell, "dgx-b300"}},
                                                 {"gb200", {Gpu::blackwell, "gb200-nvl72"}},
                                                 {"gb300", {Gpu::blackwell, "gb300-nvl72"}},
                                                 {"mi210", {Gpu::cdna2, ""}},
                                                 {"mi250", {Gpu::cdna2, ""}},
                                                 {"mi250x", {Gpu::cdna2, ""}},
                                                 {"mi300a", {Gpu::cdna3, "mi300x"}},
                                                 {"mi300x", {Gpu::cdna3, "mi300x"}},
                                                 {"mi308x", {Gpu::cdna3, "mi300x"}},
                                                 {"mi325x", {Gpu::cdna3, "mi300x"}},
                                                 {"mi350x", {Gpu::cdna4, "mi355x"}},
                                                 {"mi355x", {Gpu::cdna4, "mi355x"}}};

bool has_digit(const std::string& word) { return word.find_first_of("0123456789") != std::string::npos; }

bool is_instinct(const std::string& word) { return word.starts_with("mi") && word.find_first_of("123456789") == 2; }

std::vector<std::string> lower_words(const std::string& text) {
  const std::string lower = lower_case(text);
  const boost::tokenizer<boost::char_separator<char>> words(lower, boost::char_separator<char>(" -_,;/.()"));
  return {words.begin(), words.end()};
}

// Its first word with a digit; empty if it has none.
std::string model_in(const std::string& logged) {
  const std::vector<std::string> words = lower_words(logged);
  const auto model = std::ranges::find_if(words, has_digit);
  return model == words.end() ? "" : *model;
}

}  // namespace

std::string platform_with_gpu(const std::string& logged) {
  const auto known = known_gpus.find(model_in(logged));
  return known == known_gpus.end() ? "" : known->second.platform;
}

std::string gpu_mismatch(const std::string& logged, const PlatformSpec& platform) {
  const std::string model = model_in(logged);
  if (model.empty()) return "";
  const Gpu generation = platform.node.gpu;
  const std::string base = platform.name.substr(platform.name.rfind('/') + 1);
  // Only its name and description give a platform's model, and they are its base's if `node.gpu` says otherwise.
  std::vector<std::string> own = lower_words(platform.description + " " + base);
  std::erase_if(own, [&](const std::string& word) {
    return known_gpus.contains(word) ? known_gpus.at(word).generation != generation
                                     : word != model && !is_instinct(word);
  });
  if (std::ranges::count(own, model) > 0) return "";
  if (own.empty() && known_gpus.contains(model) && known_gpus.at(model).generation == generation) return "";

  std::string theirs = own.empty() ? name_of(generation) + " GPUs" : own[0];
  if (!own.empty())
    std::ranges::transform(theirs, theirs.begin(),
                           [](char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; });
  const std::string better = platform_with_gpu(logged);
  return fmt::format(
      "the log's GPU is {}, but {} has {}; take {}, or name the GPU in platform.description once the platform's keys "
      "describe it",
      logged, platform.name, own.empty() && generation == Gpu::none ? "no GPUs" : theirs,
      better.empty() || better == base ? "a platform that has this GPU" : "platform=" + better);
}

std::string example_platform(const std::string& suggested) {
  return suggested.empty() ? "platform=dgx-h100" : "platform=" + suggested + ", which suits the log's GPU";
}

}  // namespace collsim
