// Calls from a file that is compiled with -ffast-math.
#pragma once

#include <sluice/result.hpp>
#include <string>
#include <tuple>
#include <vector>

namespace fast_math {

sluice::result<float> norm(const std::vector<float>& x, double p);
sluice::result<std::tuple<float, float>> deferred_norm(const std::vector<float>& x, double p);

/// What Sluice's functions say of a result that holds x.
std::string facts_of(float x);

sluice::result<void> fill_integers(double value);

}  // namespace fast_math
