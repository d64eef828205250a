// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "engines/radio/sparse/finder.h"

namespace gr::gpudsp::sparse {

//! Throws what an analyser's constructor would for these settings, without allocating.
void check_plan(const settings& asked);

//! The method that a frame meets first. It depends on nothing that is timed, so runs repeat.
method first_method(const settings& asked, const compute::device& where);

//! Finds the tones of frames by the method that was asked for, or chooses and checks one.
class analyser
{
public:
    //! Frames lie in the memory of `on.reader`. Only the method `sparse` reads them in place.
    analyser(const settings& asked, const devices& on);

    /*!
     * \param storage a frame of finite samples
     * \param mean_power of all of them, if it is known. It shows up a burst that the check misses.
     */
    answer run(const void* storage,
               std::optional<double> mean_power = std::nullopt,
               const bin_ports& ports = {});
    //! The method must not be `sparse`, and the frame is in the worker's memory.
    answer run_densely(const void* storage) const { return run(*d_dense, storage, std::nullopt); }

private:
    bool is_complete(const answer& sparse) const;
    answer run(finder& chosen,
               const void* storage,
               std::optional<double> mean_power,
               const bin_ports& ports = {}) const;

    settings d_asked;
    compute::queue& d_worker;
    std::unique_ptr<finder> d_sparse;
    std::unique_ptr<finder> d_dense;
    compute::buffer d_uploaded;
};

} // namespace gr::gpudsp::sparse
