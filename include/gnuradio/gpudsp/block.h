// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/gpudsp/api.h>
#include <gnuradio/gpudsp/stream_description.h>
#include <gnuradio/gpudsp/stream_format.h>

#include <string>

namespace gr::gpudsp {

/*!
 * \brief What all blocks of this module have in common.
 *
 * A constructor throws on bad arguments. A failure in a running flowgraph cannot be thrown, so it
 * is logged and ends the flowgraph: ask error() after the run.
 */
class GPUDSP_API block : virtual public gr::block
{
public:
    //! Why the last run failed, in this block or any connected to it. Empty if it did not.
    virtual std::string error() const = 0;
    //! Where the block runs: "cpu" or "cuda:N".
    virtual std::string device() const = 0;
    //! The same for people, such as "cuda:0 (NVIDIA H100 80GB HBM3)".
    virtual std::string device_name() const = 0;

    /*!
     * Ends a running stream here, as if the input had run out. All that this block and those after
     * it hold back is put out and files are completed, where stopping the flowgraph would drop it.
     * Call wait() on the flowgraph next.
     */
    virtual void end_stream() = 0;
};

//! How many GPUs the blocks can use.
GPUDSP_API int gpu_count();

} // namespace gr::gpudsp
