#include "engine/simgrid/simgrid_engine.hpp"

#include <simgrid/kernel/Timer.hpp>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/kernel/routing/StarZone.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "engine/simgrid/versions.hpp"

namespace collsim {
namespace {

namespace s4u = simgrid::s4u;
namespace kernel = simgrid::kernel;

// Routes are ours to choose, so SimGrid sees two hosts, joined by the links of whichever flow is starting.
class FlowZone : public kernel::routing::StarZone {
 public:
  using StarZone::StarZone;

  void get_local_route(const kernel::routing::NetPoint* /*from*/, const kernel::routing::NetPoint* /*to*/,
                       kernel::routing::Route* route, double* /*latency*/) override {
    route->link_list_ = links;
  }

  std::vector<kernel::resource::StandardLinkImpl*> links;
};

s4u::Engine* configured_engine() {
  xbt_log_control_set("root.thresh:critical");
  auto* engine = new s4u::Engine("collsim");  // never deleted: the process ends with the replay
  for (const char* setting : {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:1e30"})
    s4u::Engine::set_config(setting);
  s4u::Engine::set_config(simgrid_version::timing_precision, 1e-15);
  s4u::Engine::set_config(simgrid_version::work_precision, 1e-12);
  return engine;
}

class SimGridEngine : public Engine {
 public:
  explicit SimGridEngine(const std::vector<Rate>& capacities) : capacities_(capacities), links_(capacities.size()) {
    simgrid_version::add_to_platform(*zone_, *engine_);
    from_ = simgrid_version::add_host(*zone_, "from");
    to_ = simgrid_version::add_host(*zone_, "to");
    zone_->get_iface()->seal();
    link_store_->set_network_model(zone_->get_network_model());
    for (kernel::resource::Model* model : engine_->get_all_models())
      if (model->get_name() == "Network_CM02") network_ = model;
    simgrid_version::on_completion([this](const s4u::Activity& comm) { on_completion(comm); });
  }

  Seconds now() const override { return Seconds(s4u::Engine::get_clock()); }

  void after(Seconds delay, Token token) override { due_at(now() + delay).push_back(token); }

  void start(const Flow& flow, Token token) override {
    zone_->links.clear();
    for (const ResourceId resource : flow.resources) zone_->links.push_back(link(resource));
    const s4u::CommPtr comm = s4u::Comm::sendto_async(from_, to_, 1);
    // A comm takes only whole bytes, and ignores a cap; its action takes all three.
    kernel::resource::Action& action = network_->get_started_action_set()->back();
    action.set_remains(flow.bytes);
    if (flow.cap < unlimited) action.set_bound(flow.cap.value());
    if (flow.weight != 1) action.set_sharing_penalty(1 / flow.weight);
    flows_.emplace(comm.get(), std::pair(comm, token));
  }

  void run(Listener& listener) override {
    listener_ = &listener;
    engine_->run();
  }

 private:
  // Links have no latency, since CM02 would share them in inverse proportion to it.
  kernel::resource::StandardLinkImpl* link(ResourceId resource) {
    if (!links_[resource])
      links_[resource] =
          simgrid_version::add_link(*link_store_, std::to_string(resource), capacities_[resource].value())
              ->seal()
              ->get_impl();
    return links_[resource];
  }

  // One timer serves all that is due at one time, so that it can be put in order.
  std::vector<Token>& due_at(Seconds time) {
    const auto [entry, is_new] = due_.try_emplace(time);
    if (is_new) set_timer(time);
    return entry->second;
  }

  void set_timer(Seconds time) {
    kernel::timer::Timer::set(time.value(), [this] { on_timer(); });
  }

  // SimGrid runs its timers before it reports the flows that end with them. The last of those then sets another.
  void on_timer() {
    if (!network_->get_finished_action_set()->empty()) return;
    finished_.clear();
    std::vector<Token> batch;
    for (auto due = due_.begin(); due != due_.end() && due->first <= now() * rounding; due = due_.erase(due))
      batch.insert(batch.end(), due->second.begin(), due->second.end());
    std::ranges::sort(batch);
    for (const Token token : batch) listener_->ended(token);
    listener_->settle();
  }

  // SimGrid is still busy with the comm here, so the listener hears of it from a timer.
  void on_completion(const s4u::Activity& comm) {
    const auto flow = flows_.extract(&comm);
    if (!flow) return;
    finished_.push_back(flow.mapped().first);
    due_[now()].push_back(flow.mapped().second);
    if (network_->get_finished_action_set()->empty()) set_timer(now());
  }

  const std::vector<Rate>& capacities_;
  s4u::Engine* engine_ = configured_engine();
  FlowZone* zone_ = new FlowZone("hosts");        // SimGrid owns its zones
  FlowZone* link_store_ = new FlowZone("links");  // outside the platform, so never sealed against new links
  s4u::Host* from_ = nullptr;
  s4u::Host* to_ = nullptr;
  kernel::resource::Model* network_ = nullptr;
  std::vector<kernel::resource::StandardLinkImpl*> links_;  ///< made when first used
  std::map<Seconds, std::vector<Token>> due_;
  std::unordered_map<const s4u::Activity*, std::pair<s4u::CommPtr, Token>> flows_;
  std::vector<s4u::CommPtr> finished_;
  Listener* listener_ = nullptr;
};

}  // namespace

std::unique_ptr<Engine> make_simgrid_engine(const std::vector<Rate>& capacities) {
  return std::make_unique<SimGridEngine>(capacities);
}

}  // namespace collsim
