// SPDX-License-Identifier: GPL-3.0-or-later
#include "engines/radio/sparse/settings.h"

#include "core/compute/arithmetic.h"
#include "core/samples/choice.h"

#include <algorithm>
#include <cmath>

namespace gr::gpudsp::sparse {
namespace {

constexpr std::initializer_list<const char*> method_names{ "auto", "sparse", "dense" };
constexpr std::int64_t least_size = 1 << 12;
constexpr std::int64_t most_size = 1 << 27;
constexpr int most_tones = 50000;

} // namespace

method method_named(const std::string& name)
{
    return choice<method>("method", name, method_names);
}

const char* name_of(method way) { return method_names.begin()[static_cast<int>(way)]; }

void settings::check() const
{
    const char* count = between_bins ? "max_tones (--max)" : "k";
    const std::int64_t nearby = compute::power_of_two_from(std::clamp(size, least_size, most_size));
    require(size == nearby,
            "size is {}, which is not supported; use a power of two from {} to {}, such as {}",
            size,
            least_size,
            most_size,
            nearby);
    require(k <= size,
            "{} is {}, but a frame has only {} bins; ask for fewer, or use a larger size",
            count,
            k,
            size);
    require(k >= 1 && k <= most_tones, "{} is {}; it must be from 1 to {}", count, k, most_tones);
    require(method != method::sparse || is_sparse_enough(),
            "{} is {}, and the sparse method finds at most {} in {} samples; ask for fewer, or use "
            "method auto",
            count,
            k,
            size / 16,
            size);
    require(max_unexplained >= 0 && max_unexplained <= 1,
            "max_unexplained is {}; it must be a fraction from 0 to 1",
            max_unexplained);
    require(std::abs(threshold_db.value_or(0)) <= 300,
            "threshold_db (--threshold) is {}; give decibels over the noise, or leave it out",
            threshold_db.value_or(0));
    require(input.channels == 1 && input.polarisations == 1 && input.trials == 1 &&
                !input.is_packed(),
            "format is {}, but frames are cut from one stream of samples of 8 bits or more; unpack "
            "it, or take one channel first",
            input.to_string());
}

} // namespace gr::gpudsp::sparse
