#include "collsim.hpp"
#include "core/files.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

TEST_CASE("a request that a program fills in gives a typed result") {
  const Result result = simulate(Request{.platform = load_platform("ideal", {"latency=10us", "bandwidth=1GB/s"}),
                                         .job = {.ranks = 4},
                                         .collective = Collective::allreduce,
                                         .algorithm = "ring",
                                         .size = Bytes(400'000)});
  REQUIRE(result.is_done());
  CHECK(result.verified == true);
  CHECK(result.time->value() == close_to(6 * (10e-6 + 100e-6)));
  CHECK(result.messages == 24);
  CHECK(
      simulate(Request{.job = {.ranks = 2}, .collective = Collective::allreduce, .algorithm = "nccl-ring", .count = 8})
          .library == Library::nccl);
}

TEST_CASE("a request that is filled in wrongly gives its cause, and no crash") {
  const Request right{.job = {.ranks = 4}, .collective = Collective::reduce, .algorithm = "rabenseifner", .count = 8};
  for (const auto& row : std::vector<std::pair<std::function<void(Request&)>, std::string>>{
           {[](Request& r) { r.platform = nullptr; }, "no platform"},
           {[](Request& r) { r.collective.reset(); }, "say what to run"},
           {[](Request& r) { r.job.ranks = 0; }, "out of range"},
           {[](Request& r) { r.count = -1; }, "below 0"},
           {[](Request& r) { r.root = 4; }, "there is no rank 4"},
           {[](Request& r) { r.iterations = 0; }, "out of range"},
           {[](Request& r) { r.settings["split"] = 3; }, "unknown split"},
           {[](Request& r) { r.settings["spilt"] = "last"; }, "did you mean 'split'"},
           {[](Request& r) { r.algorithm = "nothing"; }, "no algorithm 'nothing'"}}) {
    Request wrong = right;
    row.first(wrong);
    const Result result = simulate(wrong);
    CHECK_CONTAINS(result.cause, row.second);
    CHECK_THROWS_AS(result.require_done(), InputError);
  }
}

TEST_CASE("a result loses nothing on its way through JSON") {
  for (const std::string scenario :
       {"dcn-slack", "lessons/extra-hop", "lessons/in-place", "tensor-and-data-parallel", "lessons/power-of-two"}) {
    const Json json = to_json(simulate(read_requests({scenario}).back(), {.detail = true}));
    CHECK(to_json(result_from_json(Json::parse(json_text(json)))) == json);
  }
  CHECK_THROWS_AS(result_from_json(Json::parse(R"({"platform": 3})")), InputError);
}
