// The one parallel loop that every kernel uses.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <stdexcept>

namespace clonelink {

struct Cancelled : std::exception {};

// The data are valid but past what the machine or a stated limit allows. Python sees it as a DataError.
struct TooLarge : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The CPUs of jobs that run side by side. Each job has one, and its kernels borrow those that have no job.
struct Crew {
    explicit Crew(int threads) : idle(threads) {}

    int borrow(int most) {
        int free = idle.load(std::memory_order_relaxed);
        while (free > 0 && !idle.compare_exchange_weak(free, free - std::min(free, most))) {
        }
        return std::clamp(free, 0, most);
    }

    std::atomic<int> idle;
    std::atomic<bool> cancelled{false};
};

class Workers {
public:
    explicit Workers(int threads, Crew* crew = nullptr) : threads_(std::max(threads, 1)), crew_(crew) {}

    int threads() const { return threads_; }

    // Safe from any thread: the kernel unwinds with Cancelled at its next task or check.
    void cancel() { cancelled_.store(true, std::memory_order_relaxed); }

    // Call inside any task that can run for longer than a fraction of a second.
    void check() const {
        if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled{};
        if (crew_ != nullptr && crew_->cancelled.load(std::memory_order_relaxed)) throw Cancelled{};
    }

    // Runs task(0) ... task(count - 1), handed out in order. The first exception skips the rest and is rethrown.
    // Called from inside a task, it runs on that task's thread.
    template <class Task>
    void for_each(std::size_t count, Task&& task) const {
        std::size_t done = 0;
        int helpers = 0;
        for (; done < count && (helpers = helpers_for(count - done)) == 0; ++done) {
            check();
            task(done);
        }
        if (helpers == 0) return;
        std::atomic<std::size_t> next{done};
        std::atomic<bool> failed{false};
        std::exception_ptr failure;
#pragma omp parallel num_threads(1 + helpers)
        {
            inside_task() = true;
            try {
                for (std::size_t index = next++; index < count && !failed; index = next++) {
                    check();
                    task(index);
                }
            } catch (...) {
                if (!failed.exchange(true)) failure = std::current_exception();
            }
            inside_task() = false;
        }
        if (crew_ != nullptr) crew_->idle += helpers;
        if (failure) std::rethrow_exception(failure);
    }

    // Runs task(begin, end) over [0, count) in pieces of `grain`, which do not depend on the thread count.
    template <class Task>
    void for_ranges(std::size_t count, std::size_t grain, Task&& task) const {
        for_each((count + grain - 1) / grain,
                 [&](std::size_t piece) { task(piece * grain, std::min(count, (piece + 1) * grain)); });
    }

    // Runs task(0) ... task(count - 1) in such pieces, for tasks that are too small to be handed out one by one.
    template <class Task>
    void for_each(std::size_t count, std::size_t grain, Task&& task) const {
        for_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
            for (std::size_t index = begin; index < end; ++index) task(index);
        });
    }

private:
    // The threads that can join this one now.
    int helpers_for(std::size_t tasks) const {
        if (threads_ == 1 || tasks == 1 || inside_task()) return 0;
        if (crew_ == nullptr) return threads_ - 1;
        return crew_->borrow(static_cast<int>(std::min<std::size_t>(threads_, tasks)) - 1);
    }

    static bool& inside_task() {
        thread_local bool inside = false;
        return inside;
    }

    int threads_;
    Crew* crew_;
    std::atomic<bool> cancelled_{false};
};

}  // namespace clonelink
