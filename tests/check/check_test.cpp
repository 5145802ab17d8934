#include "check/check.hpp"

#include "check/layout.hpp"
#include "schedule/builder.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

std::string fault_of(const Call& call, const std::function<void(Builder&)>& algorithm) {
  return error_of([&] { check(build_schedule(call, algorithm)); });
}

// Each of `senders` adds its vector to rank 0's, a round each.
std::string fault_of_reduce(const std::vector<Rank>& senders) {
  return fault_of({Collective::reduce, 3, 8}, [&](Builder& b) {
    b.work_on_copy_of_input();
    for (const Rank sender : senders) {
      b.round("reduce");
      b.reduce(sender, 0, {0, 8});
    }
  });
}

std::string fault_of_broadcast(const std::function<void(Builder&)>& rest) {
  return fault_of({Collective::broadcast, 3, 8, 4_B, 0, {Layout::Mode::in_place}}, [&](Builder& b) {
    b.round("first");
    rest(b);
  });
}

Call with_offsets(Collective collective, Count count, Offset receive) {
  return {collective, 4, count, 4_B, 1, {Layout::Mode::offsets, {}, std::move(receive)}};
}

}  // namespace

TEST_CASE("a missing or doubled contribution is named") {
  CHECK(fault_of_reduce({1, 2}).empty());
  CHECK(fault_of_reduce({1}) == "rank 0, output[0, 8): rank 2's data is missing\n  it is last carried by operation 2");
  CHECK(fault_of_reduce({1, 2, 1}) ==
        "rank 0, output[0, 8): rank 1's data is added twice (by operation 3 and operation 5)");
}

TEST_CASE("a wrong offset is named") {
  CHECK(fault_of_broadcast([](Builder& b) {
          b.copy(0, 1, {0, 8});
          b.copy(0, 2, {0, 4});
          b.copy(b.output(0)[{0, 4}], b.output(2)[{4, 8}]);
        }) ==
        "rank 2, output[4, 8): holds rank 0's input[0, 4), where rank 0's input[4, 8) belongs\n  it is read by "
        "operation 2");
}

TEST_CASE("unwritten and out-of-bounds memory is named") {
  CHECK(fault_of_broadcast([](Builder& b) {
          b.copy(1, 2, {0, 8});
        }) == "rank 1, output[0, 8): operation 0 reads it before it is written");
  CHECK(fault_of_broadcast([](Builder& b) {
          b.copy(0, 1, {0, 8});
        }) == "rank 2, output[0, 8): nothing is ever written there");
  CHECK_CONTAINS(fault_of_broadcast([](Builder& b) { b.copy(0, 1, {0, 9}); }), "out of bounds; the buffer has 8");
}

TEST_CASE("accesses in no order are a race, though one order gives the right result") {
  CHECK(fault_of_broadcast([](Builder& b) {
          b.copy(0, 1, {0, 8});
          b.copy(1, 2, {0, 8});
        }) == "rank 1, output[0, 8): operation 1 reads it and operation 0 writes it, in either order: a race");
}

TEST_CASE("a deadlock names its cycle") {
  const auto both_send_first = [](Transport transport) {
    return fault_of({Collective::sendrecv, 2, 8}, [&](Builder& b) {
      b.use({.transport = transport});
      b.copy(b.input(0), b.output(1));
      b.copy(b.input(1), b.output(0));
      b.schedule().require(released(0), {1, Step::receive});
      b.schedule().require(released(1), {0, Step::receive});
    });
  };
  CHECK(both_send_first(Transport::buffered).empty());
  CHECK_CONTAINS(both_send_first(Transport::message), "deadlock");
  CHECK_CONTAINS(both_send_first(Transport::message), "operation 0 (0 to 1) waits for");
  CHECK_CONTAINS(both_send_first(Transport::message), "operation 1 (1 to 0) waits for");
}

TEST_CASE("a barrier must carry every rank's arrival to every other") {
  const auto rounds = [](int count) {
    return fault_of({Collective::barrier, 4}, [&](Builder& b) {
      for (int round = 0; round < count; ++round) {
        b.round("signal");
        for (const Rank r : b.ranks()) b.signal(r, b.next(r, 1 << round));
      }
    });
  };
  CHECK(rounds(2).empty());
  CHECK(rounds(1) == "rank 0 can leave the barrier before rank 1 has entered it");
}

TEST_CASE("a switch's reduction and multicast are followed") {
  const auto through_switch = [](const std::vector<Rank>& summed) {
    return fault_of({Collective::allreduce, 3, 8}, [&](Builder& b) {
      Operation op = Operation::copy(b.input(0), b.output(0));
      op.action = Action::switch_reduce;
      b.use({.group = summed});
      b.add(op);
      b.round("multicast");
      op = Operation::copy(b.output(0), b.output(0));
      op.action = Action::multicast;
      b.use({.group = b.ranks()});
      b.add(op);
    });
  };
  CHECK(through_switch({0, 1, 2}).empty());
  CHECK_CONTAINS(through_switch({0, 2}), "rank 0, output[0, 8): rank 1's data is missing");
}

TEST_CASE("buffers must be apart or exactly in place") {
  using enum Collective;
  CHECK_FALSE(layout_fault(with_offsets(allreduce, 1024, {0})));
  CHECK_FALSE(layout_fault(with_offsets(allreduce, 1024, {1024})));
  CHECK_CONTAINS(layout_fault(with_offsets(allreduce, 1024, {512})).value(), "overlap in [512, 1024)");

  CHECK_FALSE(layout_fault(with_offsets(reduce_scatter, 1024, {.per_rank = 1024})));
  const std::string fault = layout_fault(with_offsets(reduce_scatter, 1024, {0})).value();
  CHECK_CONTAINS(fault, "rank 0: recv_offset is 0 (legal)");
  CHECK_CONTAINS(fault, "rank 3: recv_offset is 0 (wrong); in place is 3072, out of place is 4096 or more");

  CHECK_FALSE(layout_fault(with_offsets(scatter, 1024, {1024})));  // only the root, rank 1, has both buffers
  CHECK(layout_fault(with_offsets(scatter, 1024, {0})));
}

TEST_CASE("with a partial overlap, a read of overwritten input is named") {
  const std::string fault = fault_of(with_offsets(Collective::allreduce, 1024, {512}), [](Builder& b) {
    for (const Range half : {Range{0, 512}, Range{512, 1024}}) {
      b.round("copy");
      b.copy(b.input(0)[half], b.output(0)[half]);
    }
  });
  CHECK_CONTAINS(fault, "rank 0, input[512, 1024): operation 1 reads it after operation 0 has overwritten it");
}

TEST_CASE("a scan must add the ranks up to each, and no others") {
  const auto fault_of_scan = [](const std::vector<std::pair<Rank, Rank>>& sums) {
    return fault_of({Collective::scan, 3, 8}, [&](Builder& b) {
      b.work_on_copy_of_input();
      for (const auto& [from, to] : sums) {
        b.round("add");
        b.reduce(from, to, {0, 8});
      }
    });
  };
  CHECK(fault_of_scan({{0, 1}, {1, 2}}).empty());
  CHECK_CONTAINS(fault_of_scan({{1, 2}, {0, 1}}), "rank 2, output[0, 8): rank 0's data is missing");
  CHECK_CONTAINS(fault_of_scan({{2, 0}}), "rank 0, output[0, 8): rank 2's data is added, and does not belong");
}
