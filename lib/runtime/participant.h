// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "core/compute/device.h"

#include <gnuradio/gpudsp/api.h>

#include <memory>

namespace gr::gpudsp::runtime {

class run_record;

//! Where a source's samples come from, which says what stopping it would lose.
enum class supply : std::uint8_t {
    file,      //!< it has an end, and stopping short of that leaves the outputs incomplete
    generator, //!< it waits for its readers, and goes on where it left off
    pipe,      //!< the same, but what it has read cannot be had again
    radio,     //!< it keeps real time, and loses what is not read
    unknown
};

//! Its samples can be had again.
inline bool can_wait(supply kind) { return kind == supply::file || kind == supply::generator; }

//! How closely a block looks at its input's values.
enum class reading : std::uint8_t {
    exact,
    coarse,        //!< errors of a hundredth of the noise are lost in what it does
    as_its_readers //!< it hands them on
};

//! What a block's neighbours need to know of it. Blocks of other modules work on the host.
class GPUDSP_API participant
{
public:
    virtual ~participant() = default;
    virtual const compute::device& where() const = 0;
    //! It has put out its whole stream, rather than being stopped.
    virtual bool reached_end() const = 0;
    //! The user has asked it to end the stream.
    virtual bool end_requested() const = 0;
    //! The run that it is in, or was last in.
    virtual std::shared_ptr<run_record> last_run() const = 0;
    //! For sources.
    virtual supply supplied_by() const { return supply::unknown; }
    //! The items that it reads before it puts out any.
    virtual std::size_t items_awaited() const { return 0; }
    virtual reading reads() const { return reading::exact; }
    //! What it would have its rings hold where they stay on its GPU.
    virtual std::size_t deep_ring_bytes() const { return 0; }

    //! It reads few of the host's items, where they lie. So they need not be pinned, or in a ring.
    virtual bool reads_sparsely() const { return false; }
    //! For a source that leaves its ring empty for such readers: where an item lies instead.
    virtual const void* lent_item(std::uint64_t /*item*/) const { return nullptr; }
    //! Throws if what it lent was not true.
    virtual void check_lent_items() const {}
};

} // namespace gr::gpudsp::runtime
