#include "check/memory.hpp"

#include <doctest/doctest.h>

#include <array>

#include "core/random.hpp"

using namespace collsim;

TEST_CASE("a memory of many pages holds what a plain array does") {
  constexpr Count length = 600;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    uint64_t thrown = 0;
    // Mostly short, so that there are many segments, but some span several pages.
    const auto random_range = [&] {
      const auto below = [&](Count bound) { return static_cast<Count>(mix(seed, thrown++) % bound); };
      const Count begin = below(length);
      return Range{begin, std::min(length, begin + 1 + below(below(50) == 0 ? length : 4))};
    };
    std::pmr::monotonic_buffer_resource pool;
    Memory memory(&pool);
    std::vector<OpId> writers(length, Segment::none);
    for (OpId op = 0; op < 1000; ++op) {
      const Range written = random_range();
      memory.write(written, {}, op);
      std::fill(writers.begin() + written.begin, writers.begin() + written.end, op);

      const Range read = random_range();
      std::vector<OpId> seen;
      memory.for_each(read, [&](Range part, const Segment& at) { seen.insert(seen.end(), part.size(), at.writer); });
      REQUIRE(seen == std::vector(writers.begin() + read.begin, writers.begin() + read.end));
    }
  }
}

TEST_CASE("a rank that moves whole buffers takes a quarter of a KiB, so that a million can be checked") {
  alignas(Segment) std::array<std::byte, 256> room{};
  std::pmr::monotonic_buffer_resource pool(room.data(), room.size(), std::pmr::null_memory_resource());
  const auto write_input_and_output = [&] {
    Memory memory(&pool);
    memory.write({100, 200}, {}, 0);
    memory.write({300, 400}, {}, 1);
  };
  CHECK_NOTHROW(write_input_and_output());
}
