// Lists of places in other lists.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace clonelink {

// 0 ... count - 1.
inline std::vector<std::int32_t> all_places(std::size_t count) {
    std::vector<std::int32_t> places(count);
    std::iota(places.begin(), places.end(), 0);
    return places;
}

// Places that tie keep their order.
template <class Before>
std::vector<std::int32_t> sorted_places(std::size_t count, Before&& before) {
    std::vector<std::int32_t> places = all_places(count);
    std::stable_sort(places.begin(), places.end(), before);
    return places;
}

// An order for tasks, so that no thread is left alone with a large one at the end. Those below `smallest` are left out.
template <class SizeOf>
std::vector<std::size_t> by_falling_size(std::size_t count, std::size_t smallest, SizeOf&& size_of) {
    std::vector<std::size_t> order;
    for (std::size_t place = 0; place < count; ++place) {
        if (size_of(place) >= smallest) order.push_back(place);
    }
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return size_of(a) > size_of(b); });
    return order;
}

}  // namespace clonelink
