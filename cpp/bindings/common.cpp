#include "bindings/common.hpp"

#include <chrono>
#include <future>
#include <mutex>

namespace clonelink::bindings {
namespace {

// See crew.py for why some jobs take turns.
struct JobCrew : Crew {
    using Crew::Crew;
    std::timed_mutex turn;
};

// The job that the calling thread does for a crew, if any.
class Job {
public:
    Job() = default;
    Job(JobCrew& crew, bool takes_turns) : crew_(&crew), takes_turns_(takes_turns) {}

    JobCrew* crew() const { return crew_; }

    // Without the GIL. A turn only saves time, and its holder may need a lock that this job has, so the wait is short.
    void await_turn() {
        constexpr std::chrono::milliseconds kLongestWait(50);
        if (takes_turns_) turn_ = std::unique_lock(crew_->turn, kLongestWait);
    }
    void end_turn() { turn_ = {}; }

private:
    JobCrew* crew_ = nullptr;
    bool takes_turns_ = false;
    std::unique_lock<std::timed_mutex> turn_;
};

Job& job_of_thread() {
    thread_local Job job;
    return job;
}

template <class Offset>
void append_views(const py::handle& chunk, Strings& views) {
    const auto count = py::len(chunk);
    if (count == 0) return;
    const auto first = chunk.attr("offset").cast<std::size_t>();
    const py::list buffers = chunk.attr("buffers")();
    const auto address = [&](std::size_t index) -> const void* {
        return buffers[index].is_none() ? nullptr : py::buffer(buffers[index]).request().ptr;
    };
    const auto* valid = static_cast<const std::uint8_t*>(address(0));
    const auto* offsets = static_cast<const Offset*>(address(1));
    const auto* bytes = static_cast<const char*>(address(2));
    for (std::size_t row = first; row < first + count; ++row) {
        const bool null = valid != nullptr && (valid[row / 8] >> (row % 8) & 1) == 0;
        views.emplace_back(bytes + offsets[row], null ? 0 : offsets[row + 1] - offsets[row]);
    }
}

}  // namespace

Strings view_strings(const py::handle& column) {
    const std::string type = py::str(py::getattr(column, "type", py::none()));
    const bool large = type == "large_string" || type == "large_binary";
    require(large || type == "string" || type == "binary", "expected a PyArrow array of strings");
    Strings views;
    views.reserve(py::len(column));
    for (const auto chunk : py::getattr(column, "chunks", py::make_tuple(column))) {
        large ? append_views<std::int64_t>(chunk, views) : append_views<std::int32_t>(chunk, views);
    }
    return views;
}

Strings view_rows(const py::handle& column, std::size_t rows) {
    Strings texts = view_strings(column);
    require(texts.size() == rows, "columns differ in length");
    return texts;
}

std::vector<Strings> view_all(const std::vector<py::object>& columns, std::size_t rows) {
    std::vector<Strings> views;
    views.reserve(columns.size());
    for (const py::object& column : columns) views.push_back(view_rows(column, rows));
    return views;
}

py::object to_arrow(OwnedStrings strings) {
    const auto arrow = py::module_::import("pyarrow");
    const std::size_t count = strings.offsets.size() - 1;
    py::list buffers;
    buffers.append(py::none());
    buffers.append(arrow.attr("py_buffer")(to_array(std::move(strings.offsets))));
    buffers.append(arrow.attr("py_buffer")(to_array(std::move(strings.bytes))));
    return arrow.attr("Array").attr("from_buffers")(arrow.attr("large_string")(), count, buffers);
}

Linkage parse_linkage(const std::string& name) {
    if (name == "single") return Linkage::single;
    if (name == "average") return Linkage::average;
    require(name == "complete", "linkage must be single, average or complete");
    return Linkage::complete;
}

// The kernel gets a thread of its own. That leaves the caller free to watch for signals, and OpenMP's pool ends with
// the thread, so a forked child never waits for workers that it did not inherit. A crew's thread is such a one already.
void run_kernel(int threads, const std::function<void(const Workers&)>& kernel) {
    require(threads >= 1 && threads <= 1024, "threads must be between 1 and 1024");
    Job& job = job_of_thread();
    Workers workers(threads, job.crew());
    if (job.crew() != nullptr) return without_gil([&] { job.end_turn(), kernel(workers), job.await_turn(); });
    auto outcome = std::async(std::launch::async, [&] { kernel(workers); });
    const auto finished = [&] {
        const py::gil_scoped_release released;
        return outcome.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
    };
    while (!finished()) {
        if (PyErr_CheckSignals() != 0) {
            workers.cancel();
            without_gil([&] { outcome.wait(); });
            throw py::error_already_set();
        }
    }
    outcome.get();
}

void bind_crew(py::module_ module) {
    const auto start_job = [](JobCrew& self, bool takes_turns) {
        --self.idle, job_of_thread() = {self, takes_turns};
        without_gil([] { job_of_thread().await_turn(); });
    };
    py::class_<JobCrew>(module, "Crew")
        .def(py::init<int>(), py::arg("threads"))
        .def("start_job", start_job, py::arg("takes_turns"))
        .def("end_job", [](JobCrew& self) { ++self.idle, job_of_thread() = {}; })
        .def("cancel", [](JobCrew& self) { self.cancelled = true; });
}

}  // namespace clonelink::bindings
