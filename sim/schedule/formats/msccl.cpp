#include "schedule/formats/msccl.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "core/xml.hpp"
#include "schedule/formats/msccl_fifo.hpp"

namespace collsim {
namespace {

constexpr int max_chunks = 1 << 24;
constexpr int max_index = 4095;  // of a thread block or a channel

// What a type of step does, in this order.
struct Kind {
  const char* name;
  bool receives;
  bool reads;   ///< its src
  bool writes;  ///< its dst
  bool sends;

  bool adds() const { return receives ? reads : name == std::string_view("re"); }
};

constexpr std::array kinds{Kind{"s", false, true, false, true},    Kind{"r", true, false, true, false},
                           Kind{"rcs", true, false, true, true},   Kind{"rrc", true, true, true, false},
                           Kind{"rrs", true, true, false, true},   Kind{"rrcs", true, true, true, true},
                           Kind{"cpy", false, true, true, false},  Kind{"re", false, true, true, false},
                           Kind{"nop", false, false, false, false}};

using Address = std::tuple<Rank, int, int>;  // a GPU, a thread block and a step

struct Instruction {
  Rank gpu = 0;
  int block = 0;
  int index = 0;
  Kind kind{};
  int line = 0;
  Span source;
  Span target;
  std::optional<Address> awaits;
  bool is_awaited = false;
  Instruction* receiver = nullptr;
  std::optional<OpId> incoming;
  std::optional<OpId> own;  ///< its send, or its local work

  std::string name() const {
    return fmt::format("GPU {}, thread block {}, step {} (line {})", gpu, block, index, line);
  }
  Gate begin() const { return incoming ? Gate(*incoming, Step::apply) : Gate(*own, Step::send); }
  Event end() const { return kind.sends ? released(*own) : delivered(own ? *own : *incoming); }
  const Span& outgoing() const { return kind.receives ? target : source; }
};

// The steps at one end of a connection.
struct End {
  std::string blocks;  ///< that name the peer and the channel, for errors
  std::vector<Instruction*> steps;
};

struct Connection {
  End sender;
  End receiver;
};

// An element holds elements of one kind, and nothing else.
class Document : public XmlFile {
 public:
  using XmlFile::XmlFile;

  pugi::xml_node only(const char* name) const {
    const std::vector<pugi::xml_node> roots = children(root().parent(), name);
    if (roots.size() > 1) fail(roots[1], fmt::format("a file holds one <{}>", name));
    return roots.at(0);
  }

  std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) const {
    std::vector<pugi::xml_node> nodes;
    for (const pugi::xml_node node : parent.children()) {
      if (node.name() != name) fail(node, fmt::format("expected <{}> here", name));
      nodes.push_back(node);
    }
    return nodes;
  }

  int integer(pugi::xml_node node, const char* name, int least, int most, const char* fallback = nullptr) const {
    return as::integer(least, most).parse(attribute(node, name, fallback));
  }
};

class Reader {
 public:
  Reader(const std::string& text, const std::string& path) : xml_(text, path) {}

  ScheduleFile read() {
    const pugi::xml_node algo = xml_.only("algo");
    read_call(algo);
    std::set<Rank> gpus;
    for (const pugi::xml_node gpu : xml_.children(algo, "gpu")) {
      const Rank id = xml_.integer(gpu, "id", 0, schedule_.call.ranks - 1);
      if (!gpus.insert(id).second) xml_.fail(gpu, fmt::format("GPU {} is repeated", id));
      std::set<int> blocks;
      for (const pugi::xml_node block : xml_.children(gpu, "tb")) read_block(id, block, blocks);
    }
    if (std::ssize(gpus) != schedule_.call.ranks)
      xml_.fail(algo, fmt::format("'ngpus' is {}, but there are {} <gpu>", schedule_.call.ranks, gpus.size()));
    for (auto& [ends, connection] : connections_) match(std::get<0>(ends), std::get<1>(ends), connection);
    add_operations();
    for (const auto& entry : instructions_) add_dependencies(entry.second);

    schedule_.library = as::choice<Library>("library").parse(Value::scalar("nccl"));
    ScheduleFile file{std::move(schedule_), parse_size(xml_.attribute(algo, "minBytes", "0"))};
    if (const Bytes most = parse_size(xml_.attribute(algo, "maxBytes", "0")); most > Bytes()) file.most = most;
    file.check_runtime = [program = fifo_program(), chunks = file.schedule.call.count](const Call& call) {
      check_fifos(program, std::max(1_B, call.element * call.count / chunks));
    };
    return file;
  }

 private:
  FifoProgram fifo_program() const {
    std::map<const Instruction*, size_t> numbers;
    for (const auto& entry : instructions_) numbers.emplace(&entry.second, numbers.size());
    FifoProgram program{protocol_, std::vector<FifoProgram::Instruction>(numbers.size())};
    for (const auto& [step, number] : numbers) {
      FifoProgram::Instruction& made = program.instructions[number];
      made.name = step->name();
      made.chunks = std::max(step->source.count, step->target.count);
      made.starts_block = step->index == 0;
      if (step->awaits) made.awaited = numbers.at(&instructions_.at(*step->awaits));
      if (!step->receiver) continue;
      made.receiver = numbers.at(step->receiver);
      program.instructions[numbers.at(step->receiver)].sender = number;
    }
    return program;
  }

  void read_call(pugi::xml_node algo) {
    Call& call = schedule_.call;
    const Value collective = xml_.attribute(algo, "coll");
    call.collective = as::collective().parse(collective);
    if (call.collective == Collective::summa) collective.fail_expecting("a collective of MSCCL");
    call.ranks = xml_.integer(algo, "ngpus", 1, max_ranks);
    const int chunks = xml_.integer(algo, "nchunksperloop", 1, max_chunks);
    const int blocks = blocks_in_size(call.collective, call.ranks);
    if (chunks % blocks != 0) xml_.fail(algo, fmt::format("{} chunks do not divide among {} GPUs", chunks, blocks));
    call.count = chunks / blocks;
    if (xml_.integer(algo, "inplace", 0, 1, "0") == 1) call.layout.mode = Layout::Mode::in_place;
    static constexpr std::array protocols{"ll", "ll128", "simple"};
    protocol_ = {
        protocols[parse_choice(xml_.attribute(algo, "proto", "Simple"), {"LL", "LL128", "Simple"}, "protocol")],
        Transport::Kind::put};
    schedule_.phase_named(name_of(call.collective));
  }

  void read_block(Rank gpu, pugi::xml_node node, std::set<int>& blocks) {
    const int block = xml_.integer(node, "id", 0, max_index);
    if (!blocks.insert(block).second) xml_.fail(node, fmt::format("thread block {} is repeated", block));
    const int channel = xml_.integer(node, "chan", 0, max_index);
    const Rank to = xml_.integer(node, "send", -1, schedule_.call.ranks - 1);
    const Rank from = xml_.integer(node, "recv", -1, schedule_.call.ranks - 1);
    End& out = connections_[{gpu, to, channel}].sender;
    End& in = connections_[{from, gpu, channel}].receiver;
    for (End* end : {&out, &in}) end->blocks += fmt::format(", thread block {}", block);
    int index = 0;
    for (const pugi::xml_node step : xml_.children(node, "step")) {
      Instruction& instruction = instructions_[{gpu, block, index}] = {gpu, block, index};
      ++index;
      read_step(step, instruction);
      if (instruction.kind.sends) enlist(instruction, to, "send", out.steps);
      if (instruction.kind.receives) enlist(instruction, from, "recv", in.steps);
    }
  }

  void read_step(pugi::xml_node node, Instruction& step) {
    step.line = xml_.locate(node).line;
    if (const Value index = xml_.attribute(node, "s"); parse_integer(index) != step.index)
      index.fail(fmt::format("{} is numbered {}", step.name(), index.text));
    std::vector<std::string> names(kinds.size());
    std::ranges::transform(kinds, names.begin(), &Kind::name);
    step.kind = kinds[parse_choice(xml_.attribute(node, "type"), names, "step type")];
    if (step.kind.reads) step.source = read_span(node, step, "srcbuf", "srcoff");
    if (step.kind.writes) step.target = read_span(node, step, "dstbuf", "dstoff");
    if (const int block = xml_.integer(node, "depid", -1, max_index, "-1"); block >= 0)
      step.awaits = {step.gpu, block, xml_.integer(node, "deps", -1, max_chunks)};
    step.is_awaited = xml_.integer(node, "hasdep", 0, 1, "0") == 1;
  }

  Span read_span(pugi::xml_node node, const Instruction& step, const char* buffer, const char* offset) {
    static constexpr std::array lengths{"i_chunks", "o_chunks", "s_chunks"};
    const size_t which = parse_choice(xml_.attribute(node, buffer), {"i", "o", "s"}, "buffer");
    const Span span{step.gpu, static_cast<Buffer>(which), xml_.integer(node, offset, -max_chunks, max_chunks),
                    xml_.integer(node, "cnt", 0, max_chunks)};
    const Count length = xml_.integer(node.parent().parent(), lengths[which], 0, max_chunks);
    if (span.offset < 0 || span.range().end > length)
      throw CheckError(fmt::format("{} reaches out of bounds: chunks {} of the {}, which has {}", step.name(),
                                   to_string(span.range()), name_of(span.buffer), length));
    if (span.buffer == Buffer::scratch) schedule_.scratch_count = std::max(schedule_.scratch_count, length);
    return span;
  }

  static void enlist(Instruction& step, Rank peer, const char* role, std::vector<Instruction*>& queue) {
    if (peer < 0 || peer == step.gpu)
      throw CheckError(fmt::format("{} needs another GPU as its thread block's '{}'", step.name(), role));
    if (!queue.empty() && queue.back()->block != step.block)
      throw CheckError(fmt::format("{} shares its peer and channel with {}, so their messages have no order",
                                   step.name(), queue.back()->name()));
    queue.push_back(&step);
  }

  // First in, first out.
  static void match(Rank from, Rank to, const Connection& connection) {
    const std::vector<Instruction*>& sends = connection.sender.steps;
    const std::vector<Instruction*>& receives = connection.receiver.steps;
    if (sends.size() != receives.size())
      throw CheckError(fmt::format(
          "{}\n  GPU {}{} sends {} on that channel, and GPU {}{} receives {}",
          sends.size() > receives.size() ? sends.back()->name() + " sends a message that is never received"
                                         : receives.back()->name() + " waits for a message that is never sent",
          from, connection.sender.blocks, sends.size(), to, connection.receiver.blocks, receives.size()));
    for (size_t i = 0; i < sends.size(); ++i) sends[i]->receiver = receives[i];
  }

  void add_operations() {
    std::vector<Instruction*> steps;
    std::vector<Count> scratch_used(schedule_.call.ranks, schedule_.scratch_count);
    for (auto& [address, step] : instructions_) {
      steps.push_back(&step);
      if (!step.kind.receives || step.kind.writes) continue;
      // A sum that is only passed on needs a place all the same.
      step.target = {step.gpu, Buffer::scratch, scratch_used[step.gpu], step.source.count};
      scratch_used[step.gpu] += step.source.count;
    }
    schedule_.scratch_count = std::ranges::max(scratch_used);

    std::ranges::stable_sort(steps, {}, &Instruction::index);
    std::vector<std::string> names;
    for (Instruction* step : steps) {
      if (step->kind.receives && !step->kind.sends) continue;
      Instruction& last = step->kind.sends ? *step->receiver : *step;
      Operation operation = operation_of(*step, last);
      operation.traits = schedule_.add(Traits{.round = step->index + 1,
                                              .transport = step->kind.sends ? protocol_ : Transport::message,
                                              .source_lane = step->block,
                                              .target_lane = last.block});
      step->own = schedule_.add(operation);
      if (step->kind.sends) last.incoming = step->own;
      names.push_back(step->kind.sends ? fmt::format("the message from {} to {}", step->name(), last.name())
                                       : step->name());
    }
    name_operations(schedule_, std::move(names));
  }

  // `last` receives what `first` sends, or is the same step.
  static Operation operation_of(const Instruction& first, const Instruction& last) {
    if (!first.kind.reads && !first.kind.sends) return Operation::on(first.gpu, Action::wait);
    const Span& source = first.outgoing();
    if (source.count != last.target.count)
      throw CheckError(fmt::format("{} sends {} chunks, but {} receives {}", first.name(), source.count, last.name(),
                                   last.target.count));
    if (!last.kind.adds()) return Operation::copy(source, last.target);
    return Operation::reduce(source, last.kind.receives ? last.source : last.target, last.target);
  }

  void add_dependencies(const Instruction& step) {
    if (step.index > 0) schedule_.require(instructions_.at({step.gpu, step.block, step.index - 1}).end(), step.begin());
    if (step.incoming && step.own) schedule_.require(delivered(*step.incoming), {*step.own, Step::send});
    if (!step.awaits) return;
    const auto awaited = instructions_.find(*step.awaits);
    if (awaited == instructions_.end())
      throw CheckError(fmt::format("{} waits for thread block {}, step {}, which does not exist", step.name(),
                                   std::get<1>(*step.awaits), std::get<2>(*step.awaits)));
    if (!awaited->second.is_awaited)
      throw CheckError(
          fmt::format("{} waits forever for {}, which lacks hasdep=\"1\"", step.name(), awaited->second.name()));
    schedule_.require(awaited->second.end(), step.begin());
  }

  Document xml_;
  Schedule schedule_;
  Transport protocol_;
  std::map<Address, Instruction> instructions_;
  std::map<std::tuple<Rank, Rank, int>, Connection> connections_;  ///< by sender, receiver and channel
};

}  // namespace

ScheduleFile read_msccl(const std::string& text, const std::string& path) { return Reader(text, path).read(); }

}  // namespace collsim
