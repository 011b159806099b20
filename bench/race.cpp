#include "race.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>

namespace bench {
namespace {

/// Collects the median seconds of each benchmark, and prints nothing.
class median_collector : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Aggregate && run.aggregate_name != "median") continue;
      seconds[run.run_name.function_name] = run.GetAdjustedRealTime() * 1e-9;
    }
  }

  std::map<std::string, double> seconds;
};

std::string key_of(const race& event, const std::string& name) { return event.name + "/" + name; }

void enter(const race& event, const contender& runner) {
  const auto body = [&](benchmark::State& state) {
    state.SetLabel(event.label);
    if (runner.seconds) {
      for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(runner.seconds());
    } else {
      for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(runner.run());
    }
  };
  auto* entered = benchmark::RegisterBenchmark(key_of(event, runner.name).c_str(), body);
  runner.seconds ? entered->UseManualTime() : entered->UseRealTime();
}

/// The time for the race's bytes, at this contender's rate.
double scaled(const race& event, const contender& runner, double seconds) {
  return runner.bytes == 0 ? seconds : seconds * event.bytes / runner.bytes;
}

/// Prints one race, and returns its exit status.
int report(const race& event, const std::map<std::string, double>& seconds) {
  const auto ours = seconds.find(key_of(event, event.contenders.front().name));
  if (ours == seconds.end()) return 0;
  int status = 0;
  std::printf("\n%s\n", event.name.c_str());
  for (const contender& runner : event.contenders) {
    const auto found = seconds.find(key_of(event, runner.name));
    if (found == seconds.end()) continue;
    const double error = std::abs(runner.run() - event.expected);
    const bool wrong = runner.is_peer && !(error <= 1e-3 * std::abs(event.expected));
    if (found == ours && !(error <= 32 * 0x1p-23 * std::abs(event.expected))) status = 1;
    const double time = scaled(event, runner, found->second);
    std::printf("  %-22s%12.3f us%9.1f GB/s   Sluice is %6.2fx%s\n", runner.name.c_str(),
                found->second * 1e6, event.bytes / time / 1e9, time / ours->second,
                wrong || (found == ours && status == 1) ? "   WRONG ANSWER" : "");
  }
  for (const target& goal : event.targets) {
    double fastest = INFINITY;
    std::string names;
    for (const std::string& name : goal.against) {
      const auto found = seconds.find(key_of(event, name));
      const contender& runner = *std::ranges::find(event.contenders, name, &contender::name);
      if (found != seconds.end()) fastest = std::min(fastest, scaled(event, runner, found->second));
      names += (names.empty() ? "" : ", ") + name;
    }
    if (std::isinf(fastest)) continue;
    const bool met = fastest / ours->second >= goal.ratio;
    std::printf("  target %.2fx the fastest of %s: %.2fx, %s\n", goal.ratio, names.c_str(),
                fastest / ours->second, met ? "met" : "MISSED");
    if (!met && status == 0) status = 2;
  }
  return status;
}

}  // namespace

int run_races(int argc, char** argv, const std::vector<race>& races) {
  std::vector<std::string> words{argv[0], "--benchmark_repetitions=15", "--benchmark_min_time=0.03",
                                 "--benchmark_enable_random_interleaving=true"};
  words.insert(words.end(), argv + 1, argv + argc);
  std::vector<char*> flags(words.size());
  std::ranges::transform(words, flags.begin(), [](std::string& word) { return word.data(); });
  int count = static_cast<int>(flags.size());
  benchmark::Initialize(&count, flags.data());
  if (benchmark::ReportUnrecognizedArguments(count, flags.data())) return 1;

  for (const race& event : races) {
    for (const contender& runner : event.contenders) enter(event, runner);
  }
  median_collector medians;
  benchmark::RunSpecifiedBenchmarks(&medians);
  int status = 0;
  for (const race& event : races) {
    const int outcome = report(event, medians.seconds);
    if (outcome != 0 && status != 1) status = outcome;
  }
  return status;
}

}  // namespace bench
