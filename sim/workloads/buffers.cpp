#include "workloads/buffers.hpp"

namespace collsim {
namespace {

// Small enough that any rank's multiple of it stays far below the address of scratch.
constexpr Count max_offset = Count{1} << 36;

Count parse_elements(const Value& value) {
  const Count elements = as::count().parse(value);
  if (elements > max_offset) value.fail_expecting("at most " + std::to_string(max_offset) + " elements");
  return elements;
}

struct OffsetKeys : Offset {
  void declare(Keys& keys) {
    const Type<Count> elements{"elements", parse_elements};
    keys.add("first", first, elements, "Rank 0's offset");
    keys.add("per_rank", per_rank, elements, "What each further rank adds");
    keys.add("ranks", listed, as::list_of(elements), "Each rank's offset");
  }
};

Offset parse_offset(const Value& value) {
  if (!value.is_map()) return {parse_elements(value)};
  Offset offset = read_record<OffsetKeys>(value);
  if (value.find("ranks") && (value.items.size() > 1 || offset.listed.empty()))
    value.fail("'ranks' lists every rank's offset, and goes with no other key");
  return offset;
}

struct LayoutKeys : Layout {
  void declare(Keys& keys) {
    keys.add("send_offset", send, map_like<OffsetKeys>(parse_offset), "Where the input starts, in elements");
    keys.add("recv_offset", receive, map_like<OffsetKeys>(parse_offset), "Where the output starts, in elements");
  }
};

Type<size_t> buffer_mode() { return as::one_of({"out-of-place", "in-place"}, "buffer mode"); }

Layout parse_layout(const Value& value) {
  if (!value.is_map()) return {static_cast<Layout::Mode>(buffer_mode().parse(value))};
  return read_record<LayoutKeys>(value, {{Layout::Mode::offsets}});
}

}  // namespace

Type<Layout> as::layout() {
  Type<Layout> type = map_like<LayoutKeys>(parse_layout);
  type.hints.words = buffer_mode().hints.words;
  return type;
}

}  // namespace collsim
