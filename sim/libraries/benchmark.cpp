#include "libraries/benchmark.hpp"

#include <algorithm>

#include "core/builtin.hpp"

namespace collsim {

std::unique_ptr<BenchmarkSetup> LibraryModule::benchmark_setup(const ExportOptions& /*options*/) const {
  throw InputError(std::string("collsim knows no benchmark for ") + name());
}

std::string BenchmarkSetup::script() const { return embedded_source("sim/libraries/benchmark.sh"); }

std::string embedded_source(std::string_view path) {
  const std::string_view text = std::ranges::find(builtin_files(), path, &BuiltinFile::path)->text;
  return std::string(text.starts_with("#!") ? text.substr(text.find('\n') + 1) : text);
}

}  // namespace collsim
