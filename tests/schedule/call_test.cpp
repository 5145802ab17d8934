#include "schedule/call.hpp"

#include "support/simulate.hpp"

using namespace collsim;
using enum Collective;

TEST_CASE("buffers have NCCL's sizes and in-place offsets") {
  struct Row {
    Collective collective;
    Count root_send, root_receive, other_send, other_receive, shift;
  };
  // 4 ranks, a count of 10 and root 2; the shift is the root's receive pointer minus its send pointer.
  for (const Row& row :
       {Row{allreduce, 10, 10, 10, 10, 0}, Row{broadcast, 10, 10, 0, 10, 0}, Row{reduce, 10, 10, 10, 0, 0},
        Row{allgather, 10, 40, 10, 40, -20}, Row{reduce_scatter, 40, 10, 40, 10, 20}, Row{gather, 10, 40, 10, 0, -20},
        Row{scatter, 40, 10, 0, 10, 20}, Row{alltoall, 40, 40, 40, 40, 0}, Row{sendrecv, 10, 10, 10, 10, 0}}) {
    CAPTURE(name_of(row.collective));
    const Call call{row.collective, 4, 10, 4_B, 2, {Layout::Mode::in_place}};
    CHECK(call.input_count(2) == row.root_send);
    CHECK(call.output_count(2) == row.root_receive);
    CHECK(call.input_count(1) == row.other_send);
    CHECK(call.output_count(1) == row.other_receive);
    CHECK(call.address(2, Buffer::output) - call.address(2, Buffer::input) == row.shift);
    CHECK(call.size() == 4_B * std::max(row.root_send, row.root_receive));
  }
}

TEST_CASE("bus bandwidth has nccl-tests' factors") {
  CHECK(bus_factor(allreduce, 8) == 1.75);
  for (const Collective c : {allgather, reduce_scatter, alltoall, gather, scatter}) CHECK(bus_factor(c, 8) == 0.875);
  for (const Collective c : {broadcast, reduce, sendrecv}) CHECK(bus_factor(c, 8) == 1);
}

TEST_CASE("the three splits of 13 elements into 8 blocks") {
  const auto sizes = [](const Blocks& blocks) {
    std::string text;
    for (int block = 0; block < blocks.size(); ++block) text += std::to_string(blocks[block].size());
    return text;
  };
  CHECK(sizes(split_remainder_last(13, 8)) == "11111116");
  CHECK(sizes(split_evenly(13, 8)) == "22222111");
  CHECK(sizes(split_by_halving(13, 8)) == "12121222");
}
