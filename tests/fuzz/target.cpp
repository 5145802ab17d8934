// libFuzzer's entry. COLLSIM_READER names the reader, and COLLSIM_INPUT the file through which it gets each input.
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "support/readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::string reader = std::getenv("COLLSIM_READER");
  static const std::string path = std::getenv("COLLSIM_INPUT");
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  collsim::test::exercise(reader, path);
  return 0;
}
