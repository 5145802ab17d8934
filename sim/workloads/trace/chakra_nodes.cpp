#include "workloads/trace/chakra_nodes.hpp"

#include <fmt/core.h>

#include <array>
#include <protozero/pbf_reader.hpp>

#include "core/error.hpp"
#include "workloads/trace/rank_trace.hpp"

namespace collsim::trace {
namespace {

using protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

constexpr uint32_t varint_field(uint32_t number) { return protozero::tag_and_type(number, Wire::varint); }
constexpr uint32_t bytes_field(uint32_t number) { return protozero::tag_and_type(number, Wire::length_delimited); }

std::string_view bytes_in(pbf_reader& message) {
  const protozero::data_view view = message.get_view();
  return {view.data(), view.size()};
}

// An attribute's value has a field for each of protobuf's types.
std::optional<double> number_in(pbf_reader& attribute) {
  const uint32_t field = attribute.tag();
  switch (attribute.wire_type()) {
    case Wire::varint:
      return static_cast<double>(field == 15 || field == 17 ? attribute.get_sint64() : attribute.get_int64());
    case Wire::fixed64: return field == 3 ? attribute.get_double() : static_cast<double>(attribute.get_sfixed64());
    case Wire::fixed32:
      if (field == 5) return attribute.get_float();
      return field == 19 ? static_cast<double>(attribute.get_fixed32()) : attribute.get_sfixed32();
    default: attribute.skip(); return std::nullopt;
  }
}

void read_attribute(pbf_reader attribute, ChakraNode& node) {
  static constexpr auto numbers = std::to_array<std::pair<std::string_view, std::optional<double> ChakraNode::*>>(
      {{"is_cpu_op", &ChakraNode::is_cpu_op},
       {"comm_type", &ChakraNode::comm_type},
       {"comm_size", &ChakraNode::comm_size},
       {"comm_src", &ChakraNode::comm_src},
       {"comm_dst", &ChakraNode::comm_dst},
       {"comm_tag", &ChakraNode::comm_tag},
       {"num_ops", &ChakraNode::num_ops}});
  std::string_view name;
  std::string_view text;
  std::optional<double> number;
  while (attribute.next()) {
    if (attribute.tag_and_type() == bytes_field(1))
      name = bytes_in(attribute);
    else if (attribute.tag_and_type() == bytes_field(29))
      text = bytes_in(attribute);
    else if (const std::optional<double> value = number_in(attribute))
      number = value;
  }
  for (const auto& [known, field] : numbers)
    if (name == known) node.*field = number.value_or(0);
  if (name == "pg_name") node.pg_name = number ? fmt::format("{}", *number) : std::string(text);
}

ChakraNode node_in(pbf_reader message) {
  ChakraNode node;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case varint_field(1): node.id = message.get_uint64(); break;
      case bytes_field(2): node.name = bytes_in(message); break;
      case varint_field(3): node.type = message.get_uint64(); break;
      case varint_field(5): node.data_dependencies.push_back(message.get_uint64()); break;
      case bytes_field(5):
        for (const uint64_t id : message.get_packed_uint64()) node.data_dependencies.push_back(id);
        break;
      case varint_field(7): node.microseconds = message.get_uint64(); break;
      case bytes_field(8):
        if (pbf_reader inputs = message.get_message(); inputs.next(1, Wire::length_delimited))
          node.input_values = bytes_in(inputs);
        break;
      case bytes_field(10): read_attribute(message.get_message(), node); break;
      default: message.skip();
    }
  }
  return node;
}

// A node has numbers in it, and the header has none.
bool is_header(pbf_reader message) {
  for (; message.next(); message.skip())
    if (message.wire_type() != Wire::length_delimited) return false;
  return true;
}

}  // namespace

std::vector<ChakraNode> read_chakra_nodes(std::string_view bytes, const std::string& path) {
  std::vector<ChakraNode> nodes;
  const char* const end = bytes.data() + bytes.size();
  for (const char* at = bytes.data(); at < end;) {
    const auto offset = at - bytes.data();
    bool is_whole = false;
    try {
      const uint64_t length = protozero::decode_varint(&at, end);
      if (length > static_cast<uint64_t>(end - at)) throw protozero::end_of_buffer_exception();
      is_whole = true;
      const pbf_reader message(at, length);
      at += length;
      if (offset > 0)
        nodes.push_back(node_in(message));
      else if (!is_header(message))
        throw InputError({path},
                         "it has no header, as in Chakra's earliest files, whose fields differ; convert it again");
    } catch (const protozero::exception&) {
      throw InputError({path},
                       is_whole ? fmt::format("the message at byte {} is damaged, or this is no Chakra trace", offset)
                                : fmt::format("the file is cut off in the message at byte {}", offset));
    }
    if (nodes.size() > most_events) throw InputError({path}, fmt::format("it has more than {} nodes", most_events));
  }
  if (nodes.empty()) throw InputError({path}, "the file is cut off after its header: it has no nodes");
  return nodes;
}

}  // namespace collsim::trace
