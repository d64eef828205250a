// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "engines/pulsar/search/store.h"

namespace gr::gpudsp::search {

//! Series that are sums of others, and can all be made at once.
class sum_table
{
public:
    void add(tap to, const std::vector<tap>& from, float scale);
    void upload(compute::queue& on);

    //! Makes whole tiles.
    void merge(compute::queue& on, const store& memory, std::int64_t first, int count) const;
    //! Each sample is also the sum of `factor` in time. Both that and `count` are powers of two.
    void
    fold(compute::queue& on, const store& memory, std::int64_t first, int count, int factor) const;

private:
    bool d_are_plain = true; //!< each has one tap, with no lag
    std::vector<sum> d_sums;
    std::vector<tap> d_taps;
    compute::buffer d_sums_there;
    compute::buffer d_taps_there;
};

} // namespace gr::gpudsp::search
