// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/run_record.h"

#include "stream/registry.h"

#include <gnuradio/block_detail.h>

#include <set>

namespace gr::gpudsp::stream {
namespace {

//! A name that all blocks joined by streams agree on, with stock blocks between them or not.
long lowest_connected_id(gr::block& first)
{
    std::set<long> seen{ first.unique_id() };
    std::vector<gr::block_detail_sptr> waiting{ first.detail() };
    const auto visit = [&](const gr::block_sptr& neighbour) {
        if (seen.insert(neighbour->unique_id()).second) {
            waiting.push_back(neighbour->detail());
        }
    };
    while (!waiting.empty()) {
        const gr::block_detail_sptr ports = waiting.back();
        waiting.pop_back();
        for (int port = 0; port < ports->ninputs(); ++port) {
            if (ports->input(port)) {
                visit(ports->input(port)->buffer()->link());
            }
        }
        for (int port = 0; port < ports->noutputs(); ++port) {
            for (std::size_t i = 0; i < ports->output(port)->nreaders(); ++i) {
                visit(ports->output(port)->reader(i)->link());
            }
        }
    }
    return *seen.begin();
}

} // namespace

std::shared_ptr<run_record> run_record::join(gr::block& member)
{
    // All blocks start before any can stop, so a record without members is of an earlier run.
    static registry<long, run_record> records;
    return records.share(lowest_connected_id(member), [](std::shared_ptr<run_record> found) {
        if (!found || found->d_members == 0) {
            found = std::make_shared<run_record>();
        }
        ++found->d_members;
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
