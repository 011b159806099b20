// norm and iamax on the default OpenCL device, at 64 MiB of float, beside CLBlast.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>

#include <iostream>
#include <sluice/sluice.hpp>

#include "layouts.hpp"
#include "race.hpp"

namespace {

namespace sl = sluice;

/// Runs a CLBlast routine that leaves one T on the device, and returns that.
template <class T, class Routine>
bench::contender clblast_contender(const sl::array<float, 1, sl::opencl>& x, Routine routine) {
  auto out = std::make_shared<sl::array<T, 1, sl::opencl>>(sl::zeros<T>({1}, x.space()).value());
  return {"CLBlast", [&x, out, routine] {
            cl_command_queue queue = x.space().queue;
            const auto status = routine(static_cast<std::size_t>(x.size()), out->data().buffer, 0,
                                        x.data().buffer, 0, 1, &queue, nullptr);
            return status == clblast::StatusCode::kSuccess ? sl::to_vector(*out).value()[0]
                                                           : double{NAN};
          }};
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it ends the run
  const bench::window whole = bench::dense(4096);
  std::vector<float> host(static_cast<std::size_t>(whole.size()));
  bench::fill_at_random(host.data(), whole.size());
  host[host.size() / 3] = -2;  // so that no tie decides
  const auto placed = sl::to(sl::opencl{}, host);
  if (!placed) {
    std::cout << "SKIPPED: " << placed.error() << '\n';
    return 77;
  }
  const auto& x = *placed;
  const auto grid = sl::reshape(x, {whole.rows, whole.columns});
  auto norms = sl::zeros<float>({whole.rows}, x.space());

  const auto norm = [&] { return double{sl::norm(x).value_or(NAN)}; };
  const auto iamax = [&] { return static_cast<double>(sl::iamax(x).value_or(-1)); };
  std::vector<bench::race> races{
      {"OpenCL, 64 MiB, 2-norm",
       whole.bytes(),
       bench::plain_norm(host.data(), whole, 2),
       {{"Sluice", norm}, clblast_contender<float>(x, clblast::Nrm2<float>)},
       {{5, {"CLBlast"}}}},
      {"OpenCL, 64 MiB, iamax",
       whole.bytes(),
       bench::plain_iamax(host.data(), whole.size()),
       {{"Sluice", iamax}, clblast_contender<unsigned>(x, clblast::Amax<float>)},
       {{5, {"CLBlast"}}}}};
  for (const int axis : {0, 1}) {
    const auto last_norm = [&, axis] {
      return sl::norm(grid, sl::axes{axis}, sl::into(norms))
          .and_then([&] { return sl::to_vector(norms); })
          .map([](const auto& all) { return double{all.back()}; })
          .value_or(NAN);
    };
    races.push_back({sl::detail::concat({"OpenCL, 64 MiB, 2-norms along axis ", axis}),
                     whole.bytes(),
                     bench::plain_norm(host.data(), bench::last_line(whole, axis), 2),
                     {{"Sluice", last_norm}},
                     {}});
  }
  // Kernels are built at their first call, which is not to be timed.
  for (const bench::race& event : races) {
    for (const bench::contender& runner : event.contenders) runner.run();
  }
  return bench::run_races(argc, argv, races);
}
