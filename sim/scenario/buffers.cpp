#include "scenario/buffers.hpp"

namespace collsim {
namespace {

// Small enough that any rank's multiple of it stays far below the address of scratch.
constexpr Count max_offset = Count{1} << 36;

Count parse_elements(const Value& value) {
  const Count elements = as::count().parse(value);
  if (elements > max_offset) value.fail_expecting("at most " + std::to_string(max_offset) + " elements");
  return elements;
}

Offset parse_offset(const Value& value) {
  if (!value.is_map()) return {parse_elements(value)};
  const Type<Count> elements{"elements", parse_elements};
  Offset offset;
  Keys keys;
  keys.add("first", offset.first, elements, "Rank 0's offset");
  keys.add("per_rank", offset.per_rank, elements, "What each further rank adds");
  keys.add("ranks", offset.listed, as::list_of(elements), "Each rank's offset");
  keys.read(value);
  if (value.find("ranks") && (value.items.size() > 1 || offset.listed.empty()))
    value.fail("'ranks' lists every rank's offset, and goes with no other key");
  return offset;
}

Layout parse_layout(const Value& value) {
  if (!value.is_map())
    return {static_cast<Layout::Mode>(parse_choice(value, {"out-of-place", "in-place"}, "buffer mode"))};
  const Type<Offset> offset{"an offset", parse_offset};
  Layout layout{Layout::Mode::offsets};
  Keys keys;
  keys.add("send_offset", layout.send, offset, "Where the input starts");
  keys.add("recv_offset", layout.receive, offset, "Where the output starts");
  keys.read(value);
  return layout;
}

}  // namespace

Type<Layout> as::layout() { return {"out-of-place | in-place | {send_offset, recv_offset}", parse_layout}; }

}  // namespace collsim
