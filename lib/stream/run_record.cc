// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/run_record.h"

#include "stream/registry.h"
#include "stream/topology.h"

namespace gr::gpudsp::stream {

std::shared_ptr<run_record> run_record::join(gr::block& member)
{
    long lowest_id = member.unique_id();
    bool from_file = false;
    for (const gr::block* block : connected_blocks(member)) {
        lowest_id = std::min(lowest_id, block->unique_id());
        from_file = from_file || reads_a_file(*block);
    }
    // All blocks start before any can stop, so a record without members is of an earlier run.
    static registry<long, run_record> records;
    return records.share(lowest_id, [&](std::shared_ptr<run_record> found) {
        if (!found || found->d_members == 0) {
            found = std::make_shared<run_record>();
        }
        ++found->d_members;
        if (from_file) {
            found->note_finite_source();
        }
        return found;
    });
}

void run_record::fail(const std::string& message)
{
    const std::lock_guard lock(d_mutex);
    if (!d_failed) {
        d_error = message;
        d_failed = true;
    }
}

std::string run_record::error() const
{
    const std::lock_guard lock(d_mutex);
    return d_error;
}

} // namespace gr::gpudsp::stream
