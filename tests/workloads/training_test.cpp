#include <fmt/core.h>

#include "calibration/comparison.hpp"
#include "calibration/fit.hpp"
#include "core/files.hpp"
#include "report/formats.hpp"
#include "report/page.hpp"
#include "report/trace.hpp"
#include "report/training.hpp"
#include "support/environment.hpp"
#include "support/simulate.hpp"

using namespace collsim;
using namespace collsim::test;

namespace {

// A layer has 12 h^2 parameters, and costs a token 2 x 12 h^2 + 2 s h FLOPs forward.
constexpr double toy_width = 1000;
constexpr double toy_tokens = 1000;
constexpr double toy_layer_parameters = 12 * toy_width * toy_width;
constexpr double toy_forward = toy_tokens * (2 * toy_layer_parameters + 2 * toy_tokens * toy_width) / 1e12;
constexpr double toy_activation_bytes = 2 * toy_tokens * toy_width;
constexpr double ideal_rate = 25e9;

// On `ideal` without latency, at 1 TFLOP/s. The embedding has only h parameters, and there is no output.
std::string toy(const std::string& keys, const std::string& platform = "") {
  return fmt::format(
      "algorithm=ring platform={{base: ideal, latency: 0s, compute_rate: 1TFLOP/s, {}}} training={{hidden: 1000, "
      "heads: "
      "8, vocab: 1, has_output_projection: false, sequence_length: 1000, {}}} ",
      platform, keys);
}

const std::string free_network = "bandwidth: 1000000000GB/s";

double exposed(const Json& result, const char* kind) { return result["training"]["exposed_s"][kind]; }

double ring_time(double bytes, int ranks) { return bytes * (ranks - 1) / ranks / ideal_rate; }

void check_adds_up(const Json& result) {
  const Json& training = result["training"];
  double sum = training["compute_s"].get<double>() + training["bubble_s"].get<double>();
  for (const Json& part : training["exposed_s"]) {
    CHECK(part >= 0);
    sum += part.get<double>();
  }
  CHECK(result["time_s"] == close_to(sum));
  CHECK(training["bubble_s"] >= 0);
}

}  // namespace

TEST_CASE("one GPU takes three forward passes' FLOPs, and a fourth to recompute") {
  const Json result = result_of(toy("layers: 4, global_batch_sequences: 5") + "ranks=1");
  CHECK(result["time_s"] == close_to(5 * 4 * 3 * toy_forward));
  CHECK(result["training"]["mfu"] == close_to(1));
  CHECK(result["training"]["tokens_per_s"] == close_to(toy_tokens / (4 * 3 * toy_forward)));
  const Json again = result_of(toy("layers: 4, global_batch_sequences: 5, full_recomputation: true") + "ranks=1");
  CHECK(again["training"]["mfu"] == close_to(0.75));
}

TEST_CASE("equal stages take (m + (p - 1) / v)(F + B)") {
  for (const int stages : {2, 3, 4})
    for (const int chunks : {1, 2, 3})
      for (const int microbatches : {1, stages, 3 * stages}) {
        if (chunks > 1 && microbatches == 1) continue;
        const std::string keys = fmt::format("layers: {}, pipeline_parallel: {}, virtual_stages: {}, microbatches: {}",
                                             6 * stages, stages, chunks, microbatches);
        CAPTURE(keys);
        const Json result = result_of(toy(keys, free_network) + fmt::format("ranks={}", stages));
        const double both = 6 * 3 * toy_forward;
        CHECK(result["time_s"] == close_to((microbatches + (stages - 1.0) / chunks) * both, 1e-6));
        CHECK(result["training"]["bubble_s"] == close_to((stages - 1.0) / chunks * both, 1e-6));
        CHECK(result["bytes_sent"] == 2 * microbatches * (stages * chunks - 1) * toy_activation_bytes);
      }
}

TEST_CASE("the slowest stage sets the pace, and one microbatch waits for every send") {
  const std::string uneven = "layers: 4, pipeline_parallel: 2, transformer_layers_per_stage: [1, 3], microbatches: ";
  CHECK(time_of(toy(uneven + "8", free_network) + "ranks=2") == close_to((1 + 8 * 3) * 3 * toy_forward, 1e-6));
  const Json result = result_of(toy(uneven + "1") + "ranks=2");
  CHECK(result["time_s"] == close_to(4 * 3 * toy_forward + 2 * toy_activation_bytes / ideal_rate));
  // The first stage is idle anyway while its own send is under way.
  CHECK(exposed(result, "pipeline") == close_to((1 + 2) / 2.0 * toy_activation_bytes / ideal_rate));
}

TEST_CASE("stages are balanced with the output, which Llama 3 405B leaves out of its first and last") {
  const Json stages = result_of(
      "ranks=16 training={model: llama3.1-405b, sequence_length: 8192, microbatches: 1, pipeline_parallel: 16}")
      ["training"]["stages"];
  for (int stage = 0; stage < 16; ++stage) CHECK(stages[stage]["layers"] == (stage % 15 == 0 ? 7 : 8));
}

TEST_CASE("tensor parallelism makes four allreduces a layer, or their halves") {
  const std::string keys = "layers: 3, microbatches: 2, tensor_parallel: 4, sequence_parallel: ";
  const double half = ring_time(toy_activation_bytes, 4);
  const Json plain = result_of(toy(keys + "false") + "ranks=4");
  CHECK(exposed(plain, "tensor") == close_to(2 * (3 * 4 + 1) * 2 * half));
  CHECK(plain["training"]["compute_s"] == close_to(2 * 3 * 3 * toy_forward / 4));
  CHECK(plain["verified"] == true);
  // The two added allgathers of a layer are hidden.
  const Json split = result_of(toy(keys + "true") + "ranks=4");
  CHECK(exposed(split, "tensor") == close_to(2 * (3 * 8 + 2) * half));
  CHECK(split["bytes_sent"] == 2 * (3 * 10 + 2) * 3 * toy_activation_bytes);
  CHECK(exposed(result_of(toy(keys + "false", "software.training.tensor_exposure: 0.25") + "ranks=4"), "tensor") ==
        close_to(2 * (3 * 4 * 0.25 + 1) * 2 * half));
}

TEST_CASE("each stage of ZeRO moves and keeps what its paper says") {
  const double parameters = 4 * toy_layer_parameters + toy_width;
  const auto with = [](int stage) {
    return result_of(toy(fmt::format("layers: 4, microbatches: 1, gradient_precision: bf16, zero_stage: {}", stage)) +
                     "ranks=4");
  };
  // The volume is twice the parameters up to stage 2, and then three times.
  for (const int stage : {0, 1, 2, 3}) CHECK(with(stage)["bytes_sent"] == (stage < 3 ? 2 : 3) * 3 * 2 * parameters);
  const double activations = 4 * 32 * toy_tokens * toy_width;
  CHECK(with(0)["training"]["memory_bytes"] == 16 * parameters + activations);
  CHECK(with(1)["training"]["memory_bytes"] == (4 + 12 / 4.0) * parameters + activations);
  CHECK(with(2)["training"]["memory_bytes"] == (2 + 14 / 4.0) * parameters + activations);
  CHECK(with(3)["training"]["memory_bytes"] == 16 / 4.0 * parameters + 2 * 2 * toy_layer_parameters + activations);
  CHECK(exposed(with(1), "data") == close_to(2 * ring_time(2 * parameters, 4)));
  // Of FSDP, each pass waits for its first gather, and the update for the last scatter.
  CHECK(exposed(with(3), "data") == close_to(3 * ring_time(2 * toy_layer_parameters, 4), 1e-3));
}

TEST_CASE("DDP's buckets never split a matrix, and hide behind the backward pass") {
  // From the last, the matrices of a layer have 16, 16, 4 and 12 MB of gradients. The first bucket closes at 1 MiB.
  const Json result = result_of(toy("layers: 2, microbatches: 3") + "ranks=2");
  std::vector<std::pair<int64_t, int>> buckets;
  for (const Json& call : result["steps"]) buckets.emplace_back(call["size_bytes"], call["calls"]);
  CHECK(buckets == std::vector<std::pair<int64_t, int>>{{16'000'000, 1}, {16'004'000, 1}, {32'000'000, 2}});
  CHECK(exposed(result, "data") == close_to(2 * ring_time(48'004'000, 2)));
  CHECK(exposed(result_of(toy("layers: 2, microbatches: 3, overlap_data: false") + "ranks=2"), "data") ==
        close_to(2 * ring_time(96'004'000, 2)));
}

TEST_CASE("computing is slower while a collective runs beside it, and never faster than the host") {
  const std::string job = "layers: 2, microbatches: 1, bucket_size: 1";
  const double beside = 2 * ring_time(4 * toy_layer_parameters, 2);
  CHECK(time_of(toy(job, "software.training.overlap_loss: 0.2") + "ranks=2") - time_of(toy(job) + "ranks=2") ==
        close_to(beside * 0.2, 1e-6));
  const Json bound = result_of(toy("layers: 2, microbatches: 3", "software.training.layer_floor: 1s") + "ranks=2");
  CHECK(bound["training"]["compute_s"] == close_to(2 * 3));
}

TEST_CASE("a pass takes as long in one task as in many") {
  // Only the second has data-parallel calls, and so tasks for each block. Their gradients are free.
  const std::string platform =
      "bandwidth: 1000000000GB/s, node: {devices: 4, nics: 4, bandwidth: 1GB/s}, software.training: {tensor_exposure: "
      "0.3, overlap_loss: 0.4, layer_floor: 20ms}";
  const std::string keys = "layers: 3, microbatches: 2, tensor_parallel: 2, context_parallel: 1, zero_stage: 3";
  const Json whole = result_of(toy(keys, platform) + "nodes=1 ranks=2");
  const Json parts = result_of(toy(keys, platform) + "nodes=2 ranks=4");
  CHECK(parts["time_s"] == close_to(whole["time_s"], 1e-5));
  CHECK(exposed(parts, "tensor") == close_to(exposed(whole, "tensor"), 1e-5));
}

TEST_CASE("overlapping collectives contend as in the program that has every message") {
  // Tensor and data groups share each rank's one link. Each layer's four buckets follow its backward pass.
  for (const char* bandwidth : {"25GB/s", "2GB/s", "1GB/s", "0.25GB/s"}) {
    const std::string tensor = "collective: allreduce, group: tensor, size: 2MB";
    std::string steps = fmt::format("{{name: s0, {}}}", tensor);
    int last = 0;
    const auto then = [&](const std::string& step) {
      steps += fmt::format(", {{name: s{}, after: s{}, {}}}", last + 1, last, step);
      ++last;
    };
    std::string bucket;
    for (int pass = 0; pass < 12; ++pass) {
      const int factor = pass < 6 ? 1 : 2;
      for (const int milliseconds : {5, 8}) {
        then(tensor);
        then(fmt::format("compute: {}ms", milliseconds * factor));
      }
      for (int matrix = 0; factor == 2 && matrix < 4; ++matrix) {
        const std::string name = fmt::format("b{}-{}", pass, matrix);
        steps += fmt::format(", {{name: {}, after: [s{}{}], collective: allreduce, group: data, size: {}MB}}", name,
                             last, bucket, std::array{8, 8, 2, 6}[matrix]);
        bucket = ", " + name;
      }
    }
    const std::string link = fmt::format("bandwidth: {}", bandwidth);
    const double program = time_of(fmt::format(
        "algorithm=ring engine=fast platform={{base: ideal, latency: 0s, {}}} mesh={{data: 4, tensor: 2}} steps=[{}]",
        link, steps));
    const Json step = result_of(
        toy("layers: 6, microbatches: 1, tensor_parallel: 2, sequence_parallel: false, bucket_size: 1", link) +
        "ranks=8");
    CAPTURE(bandwidth);
    CHECK(step["time_s"] == close_to(program, 0.01));
    check_adds_up(step);
  }
}

TEST_CASE("a ring of context hides its sends behind attention, and Ulysses waits for its alltoalls") {
  const std::string keys = "layers: 1, microbatches: 1, context_parallel: 4, overlap_data: false";
  const double keys_and_values = 2 * toy_activation_bytes / 4;
  const double attention_block = 2 * toy_tokens * toy_width * toy_tokens / 16 / 1e12;
  CHECK(exposed(result_of(toy(keys) + "ranks=4"), "context") == 0);
  CHECK(exposed(result_of(toy(keys, "bandwidth: 1GB/s") + "ranks=4"), "context") ==
        close_to(3 * 3 * (keys_and_values / 1e9 - attention_block)));
  CHECK(exposed(result_of(toy(keys + ", context_method: ulysses") + "ranks=4"), "context") ==
        close_to(8 * ring_time(toy_activation_bytes / 4, 4)));
}

TEST_CASE("experts cost four alltoalls a layer, and all wait for the fullest") {
  const std::string keys = "layers: 1, microbatches: 1, experts: 4, experts_per_token: 2, expert_parallel: 2";
  const double experts = 3 * toy_tokens * 2 * 2 * 8 * toy_width * toy_width / 1e12;
  const double rest = 3 * toy_forward - experts / 2;
  const Json even = result_of(toy(keys) + "ranks=2");
  CHECK(exposed(even, "expert") == close_to(4 * ring_time(2 * toy_activation_bytes, 2)));
  CHECK(even["training"]["compute_s"] == close_to(rest + experts));
  CHECK_CONTAINS(even["warning"], "not validated");
  // The two ranks draw 2/3 and 1/3 of the tokens.
  const Json skewed = result_of(toy(keys + ", routing_skew: 1") + "ranks=2");
  CHECK(skewed["training"]["compute_s"] == close_to(rest + experts * 4 / 3, 1e-5));
  CHECK(exposed(skewed, "expert") == close_to(exposed(even, "expert") * 4 / 3, 1e-5));
}

TEST_CASE("one slow GPU holds up all") {
  const std::string keys = "layers: 2, microbatches: 2";
  CHECK(time_of(toy(keys, free_network + ", faults: [{rank: 2, speed: 0.5}]") + "ranks=4") ==
        close_to(2 * 2 * 2 * 3 * toy_forward, 1e-6));
}

TEST_CASE("across slices, a bucket has the rest of the backward pass as its slack") {
  const std::string slices = "dcn: {pods: 2, latency: 0s, bandwidth: 10GB/s}";
  const Json waited = result_of(toy("layers: 2, microbatches: 1, overlap_data: false", slices) + "ranks=2");
  CHECK(waited["dcn_stall_s"] == close_to(96'004'000 / 10e9));
  CHECK(waited["steps"][0]["dcn"]["transmitted_bytes"] == 96'004'000);
  CHECK(waited["steps"][0]["dcn"]["slack_s"] == 0);
  const Json hidden = result_of(toy("layers: 2, microbatches: 1", slices) + "ranks=2");
  CHECK(hidden["dcn_stall_s"] == close_to(48'004'000 / 10e9));
  CHECK(hidden["steps"][0]["dcn"]["slack_s"] == close_to(2 * toy_forward));
  CHECK(hidden["steps"][0]["dcn"]["stall_s"] == 0);
}

TEST_CASE("every kind of parallelism at once adds up, on both engines") {
  const std::string job =
      "platform=dgx-h100 nodes=2 training={model: mixtral-8x7b, layers: 4, tied_embeddings: true, sequence_length: "
      "512, "
      "microbatches: 2, tensor_parallel: 2, context_parallel: 2, pipeline_parallel: 2, expert_parallel: 4, ";
  for (const char* keys : {"zero_stage: 0", "zero_stage: 1, overlap_data: true, virtual_stages: 2",
                           "zero_stage: 2, overlap_data: false", "zero_stage: 3, shard_ranks: 2, routing_skew: 1"}) {
    if (is_sanitized && keys[12] != '3') continue;
    CAPTURE(keys);
    const Json result = result_of(job + keys + "}");
    check_adds_up(result);
    CHECK(result["library"] == "nccl");
    for (const char* kind : {"tensor", "pipeline", "data", "expert"}) CHECK(exposed(result, kind) > 0);
    CHECK(to_json(result_from_json(result)) == result);
  }
  const std::string small = toy("layers: 2, microbatches: 2, tensor_parallel: 2, zero_stage: 3", "bandwidth: 1GB/s");
  const Json on_simgrid = result_of(small + "ranks=4 engine=simgrid");
  CHECK(on_simgrid["engine"] == "simgrid");
  CHECK(on_simgrid["time_s"] == close_to(time_of(small + "ranks=4"), 1e-6));
}

TEST_CASE("built-in models have their published numbers of parameters, and so has a config.json") {
  const auto parameters = [](const std::string& model) {
    return result_of("ranks=1 training={sequence_length: 8, microbatches: 1, model: " + model +
                     "}")["training"]["parameters"]
        .get<double>();
  };
  for (const auto& [model, billions] : std::map<std::string, double>{{"llama2-7b", 6.74},
                                                                     {"llama3.2-1b", 1.236},
                                                                     {"llama3-8b", 8.03},
                                                                     {"llama3-70b", 70.55},
                                                                     {"llama3.1-405b", 405.85},
                                                                     {"gpt3-175b", 174.6},
                                                                     {"mixtral-8x7b", 46.7},
                                                                     {"qwen3-30b-a3b", 30.5}})
    CHECK_MESSAGE(parameters(model) == close_to(billions * 1e9, 0.002), model);
  CHECK(parameters(source_path("tests/fuzz/samples/config/config.json")) == parameters("mixtral-8x7b"));
  const Folder folder;
  folder.write("config.json", R"({"n_embd": 768, "n_layer": 12, "n_head": 12, "vocab_size": 50257})");
  const Json unsure = result_of("ranks=1 training={sequence_length: 8, microbatches: 1, model: " + folder.path() + "}");
  CHECK(unsure["training"]["parameters"] == close_to(124e6, 0.01));  // GPT-2
  CHECK_CONTAINS(unsure["warning"], "check training.gated_mlp");
}

TEST_CASE("a layout that does not divide or fit is skipped, and bad keys are errors") {
  const std::string llama = "platform=dgx-h100 nodes=1 training={model: llama3-8b, sequence_length: 8192, ";
  for (const auto& [keys, reason] : std::map<std::string, std::string>{
           {"microbatches: 1", "of memory, and has 80 GiB"},
           {"microbatches: 1, tensor_parallel: 3", "does not divide the heads"},
           {"microbatches: 1, pipeline_parallel: 3", "does not divide the GPUs"},
           {"global_batch_sequences: 12", "does not divide the global batch"},
           {"microbatches: 3, pipeline_parallel: 2, virtual_stages: 2", "a multiple of pipeline_parallel"},
           {"microbatches: 1, expert_parallel: 2", "needs a model with experts"}})
    CHECK_CONTAINS(results_of(llama + keys + "}")[0].value("skipped", ""), reason);
  CHECK_CONTAINS(refusal_of(llama + "microbatches: 1} size=1MB"), "'size' does not go with 'training'");
  CHECK_CONTAINS(refusal_of(llama + "microbatches: 9000000, zero_stage: 3}"), "at most 1000000");
  CHECK_CONTAINS(refusal_of(llama + "transformer_layers_per_stage: [1, 2], microbatches: 1}"), "add up to 3 layers");
  CHECK_CONTAINS(refusal_of("ranks=1 training.model=lama3-8b"), "llama3-8b");
}

TEST_CASE("a sweep's table is ranked, and the report and the trace have every pass") {
  const std::string job = toy("layers: 4, microbatches: 4, pipeline_parallel: 2", free_network) + "ranks=2 ";
  const std::vector points{request_of(job), request_of(job + "training.virtual_stages=2")};
  std::vector results{simulate(points[0]), simulate(points[1])};
  const std::string table = render(results, Format::table);
  CHECK(table.find(to_string(Seconds(4.5 * 6 * toy_forward))) < table.find(to_string(Seconds(5 * 6 * toy_forward))));
  CHECK_CONTAINS(run_report(points, results), R"("pipeline":{"stages":2)");

  results.resize(20, {.status = Status::skipped, .cause = "it needs 90 GiB"});
  results.back().cause = "it needs 120 GiB";
  CHECK_CONTAINS(render(results, Format::table), "18 like: it needs 90 GiB");

  std::string order;
  const Json trace = Json::parse(chrome_trace(traced_training(points[0])));
  for (const Json& event : trace["traceEvents"])
    if (const std::string name = event["name"];
        event["pid"] == 1 && (name.starts_with("for") || name.starts_with("back")))
      order += {name[0], name.back()};
  CHECK(order == "f0f1b0f2b1f3b2b3");
}

TEST_CASE("measured layer times replace the FLOPs and the layers' collectives") {
  const std::string times = "layer_times: " + source_path("tests/fuzz/samples/layer-times/times.csv");
  const std::string keys = times + ", layers: 3, microbatches: 2, tensor_parallel: ";
  CHECK(time_of(toy(keys + "2") + "ranks=2") == close_to(2 * (0.001 + 3 * 0.03 + 0.005)));
  CHECK_CONTAINS(refusal_of(toy(keys + "4") + "ranks=4"), "tensor_parallel 4");
}

TEST_CASE("a table of steps is compared and fitted as it stands") {
  // One H100 runs a 70B-wide layer at 400 TFLOP/s, whatever it does; the last two rows must not count.
  const Folder folder;
  std::string table =
      "model,gpu,nodes,gpus,layers,hidden,heads,vocab,gated_mlp,sequence_length,microbatches,reliable,"
      "step_time_s\n";
  const auto seconds = [](int layers) { return 8 * 3 * 128 * layers * 2 * 12 * 8192.0 * 8192 / 400e12; };
  for (const int layers : {40, 50, 60, 70, 80, 90})
    table += fmt::format("mine,H100,1,1,{},8192,64,1,0,128,8,1,{}\n", layers, seconds(layers));
  table += "mine,H100,1,1,80,8192,64,1,0,128,8,0,100\nmine,A100,1,1,80,8192,64,1,0,128,8,1,100\n";
  const std::string path = folder.write("steps.csv", table);
  const std::string base = "platform={base: dgx-h100, copy_rate: unlimited, software.training.layer_floor: 0s}";
  const Measurements rows = read_measurements({path, base});
  CHECK(compare(rows, {.jobs = 1}).rows.size() == 7);  // although none fits the memory
  CHECK(rows.left_out.size() == 1);

  const Fit fit = calibrate(rows, {.jobs = 1});
  CHECK(fit.ratios_after.size() == 6);
  for (const FittedValue& value : fit.values) CHECK(value.key.starts_with("software.training."));
  const std::string fitted = folder.write("fitted.yaml", fitted_file(fit, folder.path("fitted.yaml")));
  CHECK(time_of("ranks=1 training={layers: 200, hidden: 8192, heads: 64, vocab: 1, sequence_length: 128, microbatches: "
                "8, check_memory: false} platform=" +
                fitted) == close_to(seconds(200), 0.03));
  CHECK(read_measurements({path, base, "only.layers.from=80", "only.reliable=1"}).rows.size() == 2);
}
