// The OpenCL backend with an application's own contexts, queues and buffers, and its failures.
#undef NDEBUG

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <filesystem>

#include "support/expect.hpp"
#include "support/opencl_tuning.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using handle = sl::opencl_handle<float>;

cl::Device default_device() {
  return cl::CommandQueue(sl::opencl_space().value().queue, true).getInfo<CL_QUEUE_DEVICE>();
}

struct application {
  explicit application(cl_command_queue_properties properties = 0)
      : queue(context, default_device(), properties) {}

  [[nodiscard]] cl::Buffer buffer(std::vector<float> values,
                                  cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    return {context, flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data()};
  }
  [[nodiscard]] sl::opencl space() const { return {queue()}; }

  cl::Context context{default_device()};
  cl::CommandQueue queue;
};

// This comes first, because the default device is chosen once.
TEST(OpenClDefault, TheVariableMustNameADevice) {
  for (const char* wrong : {"99", "gpu", "-1"}) {
    setenv("SLUICE_OPENCL_DEVICE", wrong, 1);
    EXPECT_ERROR(sl::zeros<float>({1}, sl::opencl{}), unavailable, "SLUICE_OPENCL_DEVICE", wrong);
  }
  setenv("SLUICE_OPENCL_DEVICE", "0", 1);
  EXPECT_EQ(default_device()(), sl::opencl_devices().value().at(0).id);
}

class OpenCl : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(sl::opencl_space()); }

 private:
  changed_tuning scope_;
};

TEST_F(OpenCl, EachListedDeviceCanBeChosen) {
  const auto devices = sl::opencl_devices();
  ASSERT_OK(devices);
  for (const sl::opencl_device& device : *devices) {
    EXPECT_EQ(device.name, cl::Device(device.id, true).getInfo<CL_DEVICE_NAME>());
    const sl::opencl space = sl::opencl_space(device).value();
    EXPECT_EQ(cl::CommandQueue(space.queue, true).getInfo<CL_QUEUE_DEVICE>()(), device.id);
    EXPECT_VALUE(sl::norm(sl::full({4}, 3.0F, space)), 6);
  }
  EXPECT_EQ(sl::zeros<float>({1}, sl::opencl{})->space(), sl::opencl_space().value());
  EXPECT_ERROR(sl::opencl_space(sl::opencl_device{}), invalid_argument, "CL_INVALID_DEVICE");
}

TEST_F(OpenCl, AnApplicationsBufferIsViewedAtAnOffset) {
  const application own;
  const cl::Buffer memory = own.buffer({9, 3, 9, -4, 9});
  const auto x = sl::view(handle{memory(), 1}, {2}, {2}, own.space());
  EXPECT_VALUE(sl::norm(x), 5);
  EXPECT_VALUE(sl::norm(sl::any_view(*x)), 5);
  EXPECT_VALUE(sl::blas::iamax(2, handle{memory(), 1}, 2, own.space()), 1);
  EXPECT_OK(sl::assign(x, x * 2));
  std::array<float, 5> after{};
  own.queue.enqueueReadBuffer(memory, CL_TRUE, 0, sizeof after, after.data());
  EXPECT_THAT(after, ElementsAre(9, 6, 9, -8, 9));
}

TEST_F(OpenCl, ABufferThatTheHostMayNotTouchIsReachedThroughACopy) {
  const application own;
  for (const cl_mem_flags flags : std::array<cl_mem_flags, 3>{
           CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY}) {
    const cl::Buffer memory = own.buffer({1, 2, 3}, flags);
    const auto x = sl::view(handle{memory(), 1}, {2}, own.space());
    EXPECT_THAT(elements_of(x), ElementsAre(2, 3));
    EXPECT_OK(sl::copy(x, std::array{4.0F, 5.0F}));
    EXPECT_THAT(elements_of(x), ElementsAre(4, 5));
  }
}

TEST_F(OpenCl, OperandsFromDifferentContextsAreRefused) {
  const application own;
  auto theirs = sl::full({2}, 1.0F, own.space());
  auto ours = sl::full({2}, 2.0F, sl::opencl{});
  EXPECT_ERROR(sl::dot(ours, theirs), invalid_argument, "dot", "another opencl context");
  EXPECT_ERROR(sl::assign(ours, ours + theirs), invalid_argument, "assign", "context");
  EXPECT_ERROR(sl::copy(ours, theirs), invalid_argument, "copy", "context");
  EXPECT_ERROR(sl::sum(ours, sl::into(sl::slice(theirs, 0))), invalid_argument, "context");
  EXPECT_ERROR(sl::norm(theirs, sl::on(sl::opencl{})), invalid_argument, "context");
  EXPECT_ERROR(sl::copy(theirs, std::array{5.0F, 5.0F}, sl::on(sl::opencl{})), invalid_argument,
               "context");
  EXPECT_VALUE(sl::norm(ours, 1), 4);
  EXPECT_VALUE(sl::norm(theirs, 1), 2);
}

TEST_F(OpenCl, ViewsMustKeepToTheirBuffers) {
  const application own;
  const cl::Buffer memory = own.buffer({1, 2, 3, 4});
  const auto at = [&](sl::index offset, sl::index stride) {
    return sl::view(handle{memory(), offset}, {3}, {stride}, own.space());
  };
  EXPECT_ERROR(sl::norm(at(2, 1)), out_of_bounds, "norm", "8 to 20", "buffer of 16");
  EXPECT_ERROR(sl::fill(at(1, -1), 0), out_of_bounds, "fill", "-4 to 8");
  EXPECT_ERROR(sl::to_vector(at(2, 1)), out_of_bounds, "to_vector");
  EXPECT_VALUE(sl::norm(at(3, -1), 1), 9);

  const cl::Buffer constant = own.buffer({1}, CL_MEM_READ_ONLY);
  const cl::Buffer sink = own.buffer({1}, CL_MEM_WRITE_ONLY);
  EXPECT_ERROR(sl::fill(sl::view(handle{constant()}, {1}, own.space()), 0), invalid_argument,
               "CL_MEM_READ_ONLY");
  EXPECT_ERROR(sl::norm(sl::view(handle{sink()}, {1}, own.space())), invalid_argument,
               "CL_MEM_WRITE_ONLY");
}

TEST_F(OpenCl, AWriteThatASubBufferWouldReadIsRefused) {
  const application own;
  cl::Buffer whole = own.buffer(std::vector<float>(2048, 1));
  const auto part = [&](std::size_t first, std::size_t bytes) {
    const cl_buffer_region region{first, bytes};
    return whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  const std::array buffers{whole, part(0, 4096), part(4096, 4096), part(0, 8192)};
  const auto in = [&](std::size_t k) {
    return sl::view(handle{buffers.at(k)()}, {1024}, own.space());
  };
  EXPECT_ERROR(sl::assign(in(2), in(0) * 2), overlap, "sub-buffer");
  EXPECT_ERROR(sl::assign(in(2), in(3) * 2), overlap, "sub-buffer");
  EXPECT_ERROR(sl::clip_norm(std::array{in(1), in(3)}, sl::inf), overlap, "sub-buffer");
  EXPECT_OK(sl::assign(in(2), in(1) * 2));
  EXPECT_VALUE(sl::dot(in(2), in(0)), 2048);
}

TEST_F(OpenCl, ClippingWritesNothingIfOneEntryIsReadOnly) {
  const application own;
  const cl::Buffer constant = own.buffer({0}, CL_MEM_READ_ONLY);
  auto x = sl::full({1}, 5.0F, own.space());
  auto total = sl::zeros<double>({}, own.space());
  const auto halves = sl::view(sl::opencl_handle<sl::float16>{constant()}, {2}, own.space());
  EXPECT_ERROR(sl::clip_norm(std::vector<sl::any_view>{*x, *halves}, 1, sl::into(total)),
               invalid_argument, "CL_MEM_READ_ONLY");
  EXPECT_THAT(elements_of(x), ElementsAre(5));
  EXPECT_THAT(elements_of(total), ElementsAre(0));
}

TEST_F(OpenCl, OnlyACallThatReturnsValuesWaits) {
  for (const bool in_order : {true, false}) {
    const application own(in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl::UserEvent gate(own.context);
    const std::vector<cl::Event> waits{gate};
    own.queue.enqueueBarrierWithWaitList(&waits);
    ocl::tuning.steps = sl::detail::step_choice::two;
    std::vector<float> source(40000, 1);
    auto x = sl::to(own.space(), source);
    source.assign(source.size(), 7);
    auto total = sl::zeros<float>({2}, own.space());
    for (const int k : {0, 1}) {
      EXPECT_OK(sl::assign(x, x * 2));
      EXPECT_OK(sl::norm(x, sl::into(sl::slice(total, k))));
    }
    gate.setStatus(CL_COMPLETE);
    EXPECT_THAT(elements_of(total), ElementsAre(400, 800));
  }
}

TEST_F(OpenCl, AnArrayKeepsItsQueueAlive) {
  const auto x = sl::full({4}, 3.0F, application().space());
  EXPECT_VALUE(sl::norm(x), 6);
  const application own;
  const cl_uint before = own.queue.getInfo<CL_QUEUE_REFERENCE_COUNT>();
  const auto empty = sl::zeros<float>({0}, own.space());
  EXPECT_EQ(own.queue.getInfo<CL_QUEUE_REFERENCE_COUNT>(), before + 1);
}

TEST_F(OpenCl, OldContextsAreLetGo) {
  const application first;
  const cl_uint alone = first.context.getInfo<CL_CONTEXT_REFERENCE_COUNT>();
  EXPECT_OK(sl::synchronize(first.space()));
  EXPECT_GT(first.context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(), alone);
  for (std::size_t i = 0; i != ocl::most_contexts; ++i)
    EXPECT_OK(sl::synchronize(application().space()));
  EXPECT_EQ(first.context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(), alone);
}

TEST_F(OpenCl, AFailedBuildCarriesItsLog) {
  const auto x = sl::full({4}, 3.0F, sl::opencl{});
  ocl::tuning.build_options = "-DINLINE=planted_fault";
  EXPECT_ERROR(sl::norm(x), device, "norm", "could not build", "planted_fault", "base.cl");
  ocl::tuning.build_options = "";
  EXPECT_VALUE(sl::norm(x), 6);
}

TEST_F(OpenCl, AFailedAllocationNamesTheLimit) {
  EXPECT_ERROR(sl::zeros<char>({sl::index{1} << 50}, sl::opencl{}), out_of_memory, "zeros",
               "1125899906842624",
               std::to_string(default_device().getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()));
  EXPECT_VALUE(sl::norm(sl::full({4}, 3.0F, sl::opencl{})), 6);
}

TEST_F(OpenCl, KernelsAreKeptOnDiskAndDamagedOnesRebuilt) {
  namespace fs = std::filesystem;
  const char* given = std::getenv("SLUICE_CACHE_DIR");
  const std::string before = given != nullptr ? given : "";
  std::string folder = testing::TempDir() + "sluice-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  setenv("SLUICE_CACHE_DIR", folder.c_str(), 1);
  // A new context has no kernels in memory. An entry that is written anew is another file.
  const auto entry_after_a_call = [&] {
    EXPECT_VALUE(sl::norm(sl::to(application().space(), std::array{3.0F, 4.0F})), 5);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
    return fs::directory_iterator(folder)->path();
  };
  const fs::path entry = entry_after_a_call();
  const fs::path link = folder + ".link";
  fs::create_hard_link(entry, link);
  EXPECT_TRUE(fs::equivalent(entry_after_a_call(), link));
  fs::resize_file(entry, fs::file_size(entry) - 1);
  EXPECT_FALSE(fs::equivalent(entry_after_a_call(), link));
  fs::remove(link);
  fs::remove_all(folder);
  setenv("SLUICE_CACHE_DIR", before.c_str(), 1);
}

TEST_F(OpenCl, SingleElementsAreGuarded) {
  auto x = sl::full({3}, 2.0F, sl::opencl{});
  EXPECT_ERROR(sl::get(x, 1), scalar_indexing, "get", "opencl", "allow_scalar", __FILE__);
  EXPECT_ERROR(sl::set(x, 5, 1), scalar_indexing, "set");
  const sl::allow_scalar scope;
  EXPECT_VALUE(sl::get(x, 1), 2);
  EXPECT_OK(sl::set(x, 5, 1));
  EXPECT_THAT(elements_of(x), ElementsAre(2, 5, 2));
}

}  // namespace
}  // namespace test
