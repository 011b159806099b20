// Streams, launches and graphs. No stream waits for another, the default one included, but that one
// cannot be used while a blocking stream is captured.
#include <utility>

#include "machine.hpp"

namespace simt::detail {
namespace {

thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

/// Null for a stream that does not exist.
CUstream_st* find_stream(cudaStream_t stream) {
  machine& m = the_machine();
  if (stream == nullptr) return &m.default_streams.at(static_cast<std::size_t>(current_device()));
  return m.streams.contains(stream) ? stream : nullptr;
}

cudaError_t with_stream(cudaStream_t stream, const std::function<cudaError_t(CUstream_st&)>& body,
                        std::source_location caller = std::source_location::current()) {
  return runtime_call(
      [&] {
        CUstream_st* found = find_stream(stream);
        return found != nullptr ? body(*found) : cudaErrorInvalidResourceHandle;
      },
      caller);
}

/// The blocking stream whose capture the default stream would have to wait for, or null.
CUstream_st* capture_implied_by(cudaStream_t stream) {
  for (CUstream_st* other : the_machine().streams) {
    if (stream == nullptr && other->is_blocking && other->device == current_device() &&
        is_capturing(other))
      return other;
  }
  return nullptr;
}

cudaError_t refuse_implicit_capture(cudaStream_t stream) {
  CUstream_st* captured = capture_implied_by(stream);
  if (captured == nullptr) return cudaSuccess;
  captured->capture = cudaStreamCaptureStatusInvalidated;
  return cudaErrorStreamCaptureImplicit;
}

void finish(CUstream_st& stream) {
  the_machine().running_device = stream.device;
  for (; !stream.queued.empty(); stream.queued.pop_front()) stream.queued.front()();
}

}  // namespace

cudaError_t enqueue(cudaStream_t stream, task work) {
  CUstream_st* found = find_stream(stream);
  if (found == nullptr) return cudaErrorInvalidResourceHandle;
  if (const cudaError_t refused = refuse_implicit_capture(stream)) return refused;
  if (found->capture == cudaStreamCaptureStatusNone) {
    found->queued.push_back(std::move(work));
  } else {
    found->captured.tasks.push_back(std::move(work));
  }
  return the_machine().fault;
}

bool is_capturing(cudaStream_t stream) {
  const CUstream_st* found = find_stream(stream);
  return found != nullptr && found->capture != cudaStreamCaptureStatusNone;
}

void finish_all_streams() {
  for (CUstream_st& stream : the_machine().default_streams) finish(stream);
  for (CUstream_st* stream : the_machine().streams) finish(*stream);
}

cudaError_t refuse_during_capture() {
  cudaError_t status = cudaSuccess;
  for (CUstream_st* stream : the_machine().streams) {
    if (capture_mode == cudaStreamCaptureModeRelaxed || !is_capturing(stream)) continue;
    stream->capture = cudaStreamCaptureStatusInvalidated;
    status = cudaErrorStreamCaptureUnsupported;
  }
  return status;
}

cudaError_t launch(const cudaLaunchConfig_t& config, std::function<void()> thread_body) {
  return with_stream(config.stream, [&](const CUstream_st& stream) {
    const dim3 grid = config.gridDim;
    const dim3 block = config.blockDim;
    if (grid.x == 0 || grid.x > 0x7fffffffU || block.x == 0 || block.x > 1024) {
      return cudaErrorInvalidConfiguration;
    }
    // A device would take these. The simulator does not model them, so it must not pass them.
    if (grid.y * grid.z * block.y * block.z != 1 || config.dynamicSmemBytes != 0) {
      return cudaErrorInvalidConfiguration;
    }
    if (stream.device != current_device()) return cudaErrorInvalidResourceHandle;
    ++the_machine().counted.launches;
    return enqueue(config.stream,
                   [grid, block, body = std::move(thread_body)] { run_grid(grid, block, body); });
  });
}

}  // namespace simt::detail

using namespace simt::detail;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return runtime_call([&] {
    *stream = new CUstream_st;
    (*stream)->is_blocking = flags != cudaStreamNonBlocking;
    (*stream)->device = current_device();
    the_machine().streams.insert(*stream);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return runtime_call([&] {
    if (the_machine().streams.erase(stream) == 0) return cudaErrorInvalidResourceHandle;
    finish(*stream);
    delete stream;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  {
    // A real wait fails because the work did, so none is left to run after a planted failure.
    const std::scoped_lock lock(the_machine().mutex);
    CUstream_st* found = find_stream(stream);
    if (the_machine().calls_until_failure == 1 && found != nullptr) finish(*found);
  }
  return with_stream(stream, [&](CUstream_st& found) {
    if (const cudaError_t refused = refuse_implicit_capture(stream)) return refused;
    if (found.capture != cudaStreamCaptureStatusNone) {
      found.capture = cudaStreamCaptureStatusInvalidated;
      return cudaErrorStreamCaptureUnsupported;
    }
    if (const cudaError_t refused = refuse_during_capture()) return refused;
    ++the_machine().counted.synchronisations;
    finish(found);
    trim_pools();
    return the_machine().fault;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return with_stream(stream, [&](const CUstream_st& found) {
    *id = found.id;
    return cudaSuccess;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return runtime_call([&] {
    ++the_machine().handles;
    *event = new CUevent_st;
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return runtime_call([&] {
    const auto mark = std::make_shared<bool>();
    event->pending = mark;
    return enqueue(stream, [mark] {});
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return runtime_call([&] {
    if (const cudaError_t refused = refuse_during_capture()) return refused;
    return event->pending.expired() ? cudaSuccess : cudaErrorNotReady;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return runtime_call([&] {
    --the_machine().handles;
    delete event;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return with_stream(stream, [&](const CUstream_st& found) {
    if (capture_implied_by(stream) != nullptr) return cudaErrorStreamCaptureImplicit;
    *status = found.capture;
    return cudaSuccess;
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return runtime_call([&] {
    std::swap(*mode, capture_mode);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return with_stream(stream, [&](CUstream_st& found) {
    if (stream == nullptr) return cudaErrorStreamCaptureUnsupported;
    found.capture = cudaStreamCaptureStatusActive;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return with_stream(stream, [&](CUstream_st& found) {
    CUgraph_st captured = std::exchange(found.captured, {});
    const bool intact =
        std::exchange(found.capture, cudaStreamCaptureStatusNone) == cudaStreamCaptureStatusActive;
    *graph = intact ? new CUgraph_st(std::move(captured)) : nullptr;
    return intact ? cudaSuccess : cudaErrorStreamCaptureInvalidated;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return runtime_call([&] {
    *runnable = new CUgraphExec_st{*graph};
    return cudaSuccess;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  return runtime_call([&] {
    return enqueue(stream, [tasks = runnable->tasks] {
      for (const task& work : tasks) work();
    });
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) {
  return runtime_call([&] {
    delete runnable;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return runtime_call([&] {
    delete graph;
    return cudaSuccess;
  });
}
