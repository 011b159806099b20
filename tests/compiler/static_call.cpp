// With and without DIRECT, this must compile to the same instructions.
#include <sluice/dispatch.hpp>

namespace is = sluice::is;

double scale_whole(long x, double by);
double scale_real(double x, double by);

struct scale_fn : sluice::generic<scale_fn> {
  static constexpr auto methods() {
    return sluice::method_table(sluice::method<is::integer, is::real>("whole", scale_whole),
                                sluice::method<is::real, is::real>(
                                    "real", [](auto x, auto by) { return scale_real(x, by); }));
  }
};

#ifdef DIRECT
double of_whole(long x, double by) { return scale_whole(x, by); }
double of_real(float x) { return scale_real(x, 2) + 1; }
#else
double of_whole(long x, double by) { return scale_fn{}(x, by); }
double of_real(float x) { return scale_fn{}(x, 2) + 1; }
#endif
