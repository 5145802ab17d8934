// The fuzzer starts from these samples, and each input that it found to do harm joins them as `found-*`.
#include <filesystem>

#include "core/files.hpp"
#include "support/environment.hpp"
#include "support/readers.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

TEST_CASE("every sample is read, and whatever the fuzzer found is read or refused") {
  const Folder folder;
  int samples = 0;
  for (const auto& reader : std::filesystem::directory_iterator(source_path("tests/fuzz/samples")))
    for (const auto& sample : std::filesystem::directory_iterator(reader)) {
      const std::string name = sample.path().filename();
      CAPTURE(name);
      bool went_through = false;
      CHECK_NOTHROW(went_through = exercise(reader.path().filename(), folder.write(name, read_file(sample.path()))));
      if (!name.starts_with("found-")) CHECK(went_through);
      ++samples;
    }
  CHECK(samples > 10);
}
