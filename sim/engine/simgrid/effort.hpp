#pragma once

#include <unordered_map>

#include "engine/engine.hpp"

namespace collsim {

/// Passes all on to another engine, and adds up the CPU time that SimGrid would take for the same. It counts work and
/// reads no clock, so that the figure is the same on every computer.
class SimGridEffort : public Engine, Engine::Listener {
 public:
  /// For starting SimGrid, and the least for an operation.
  static constexpr Seconds per_replay{3e-3};
  static constexpr Seconds per_operation{1.5e-6};

  /// It stops counting once that exceeds `budget`.
  SimGridEffort(Engine& engine, size_t resources, Seconds budget)
      : engine_(engine), budget_(budget), crossings_(resources, unused) {}

  bool is_within_budget() const { return spent_ <= budget_; }

  Seconds now() const override { return engine_.now(); }
  void after(Seconds delay, Token token) override;
  void start(const Flow& flow, Token token) override;
  void run(Engine::Listener& listener) override;

 private:
  static constexpr int unused = -1;

  void ended(Token token) override;
  void settle() override;

  Engine& engine_;
  Engine::Listener* listener_ = nullptr;
  const Seconds budget_;
  Seconds spent_ = per_replay;
  std::unordered_multimap<Token, std::vector<ResourceId>> flows_;
  std::vector<int> crossings_;   ///< by resource
  double shared_crossings_ = 0;  ///< of resources that have several
  bool has_changed_ = false;     ///< any of those, since the last solution
};

}  // namespace collsim
