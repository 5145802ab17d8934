#include <memory>

#include "command.hpp"
#include "core/files.hpp"
#include "core/yaml.hpp"
#include "extensions.hpp"
#include "platform/import/import.hpp"
#include "report/platform_graphviz.hpp"
#include "report/platform_simgrid.hpp"
#include "report/platform_text.hpp"
#include "sweep/requests.hpp"

namespace collsim::cli {
namespace {

struct PlatformArguments {
  std::string action;
  std::string subject;
  std::vector<std::string> assignments;
  std::string route;
  bool links = false;
  bool graphviz = false;
  std::string output;
};

std::string asked_route(const Platform& platform, const std::string& text) {
  const Value numbers = parse_yaml("[" + text + "]", {.file = "--route " + text, .on_command_line = true});
  if (numbers.items.size() < 2 || numbers.items.size() > 3) numbers.fail("write FROM,TO or FROM,TO,RAIL");
  const Type<int> rank = as::integer(0, platform.ranks() - 1);
  const Rank from = rank.parse(numbers.items[0]);
  const Rank to = rank.parse(numbers.items[1]);
  if (from == to) numbers.fail("a route needs two different ranks");
  const Type<int> rail = as::integer(0, platform.machine().node.nics - 1);
  return route_table(platform, from, to, numbers.items.size() == 3 ? rail.parse(numbers.items[2]) : any_rail);
}

bool asks_for_text(const PlatformArguments& arguments) { return arguments.links || !arguments.route.empty(); }

bool draws(const PlatformArguments& arguments) {
  return arguments.graphviz || (!asks_for_text(arguments) &&
                                (has_extension(arguments.output, ".dot") || has_extension(arguments.output, ".gv")));
}

std::string show(const Platform& platform, const PlatformArguments& arguments) {
  if (arguments.graphviz && asks_for_text(arguments))
    throw InputError("--graphviz does not go with --route or --links");
  if (draws(arguments)) return platform_graphviz(platform);
  std::string text = platform_summary(platform);
  if (!arguments.route.empty()) text += "\n" + asked_route(platform, arguments.route);
  if (arguments.links) text += "\n" + link_table(platform);
  return text;
}

std::string extension_for(const PlatformArguments& arguments) {
  if (arguments.action != "show") return arguments.action == "export" ? ".xml" : ".yaml";
  return draws(arguments) ? ".dot" : ".txt";
}

std::string answer(const PlatformArguments& arguments) {
  if (arguments.subject.empty()) throw InputError("write `collsim platform show|export PLATFORM`, or `import FILE`");
  if (arguments.action != "show" && (arguments.links || arguments.graphviz || !arguments.route.empty()))
    throw InputError("--route, --links and --graphviz go with `collsim platform show`");
  if (arguments.action == "import") {
    std::vector<std::string> warnings;
    std::string file = import_platform(arguments.subject, &warnings, {arguments.assignments, arguments.output});
    for (const std::string& warning : warnings) warn(warning);
    return file;
  }
  const Platform platform = platform_from_arguments(arguments.subject, arguments.assignments);
  for (const std::string& warning : platform.spec().foreign.warnings) warn(warning);
  return arguments.action == "show" ? show(platform, arguments) : platform_simgrid_xml(platform);
}

}  // namespace

Command platform_command() {
  const auto arguments = std::make_shared<PlatformArguments>();
  return {"platform",
          "Show a platform, export it for SimGrid, or import a node's or a fabric's topology",
          "  collsim platform show dgx-h100 nodes=64 platform.fabric.oversubscription=4 --route 0,511\n"
          "  collsim platform show dgx1-v100 nodes=1 --graphviz -o dgx1.dot\n"
          "  collsim platform export cpu-infiniband nodes=16 -o cluster.xml\n"
          "  collsim platform import topo.xml -o mine.yaml\n"
          "  collsim platform import topology.conf platform=dgx-h100 -o site.yaml",
          {{"action", &arguments->action, "What to do", {"show", "export", "import"}},
           {"platform", &arguments->subject,
            "A name or a path; to import, NCCL's XML, Slurm's topology, or the output of `nvidia-smi topo -m` or "
            "ibnetdiscover"},
           {"keys", &arguments->assignments,
            "nodes, ranks, ranks_per_node, seed and platform.*, as KEY=VALUE; to import a fabric, platform, "
            "platform.*, topology and adapters"},
           {"--route", &arguments->route, "Also show the route between two ranks: FROM,TO or FROM,TO,RAIL"},
           {"--links", &arguments->links, "Also list every link"},
           {"--graphviz", &arguments->graphviz, "Show the machine in Graphviz's DOT language"},
           {"-o,--output", &arguments->output, "Write to this file"}},
          [arguments] {
            require_extension(arguments->output, {extension_for(*arguments)});
            vet_outputs({arguments->output});
            emit(answer(*arguments), arguments->output);
            return Exit::done;
          }};
}

}  // namespace collsim::cli
