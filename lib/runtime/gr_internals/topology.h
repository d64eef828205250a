// SPDX-License-Identifier: GPL-3.0-or-later
// Questions about a running flowgraph, answered by following its rings.
#pragma once

#include <gnuradio/block.h>

namespace gr::gpudsp::runtime {

//! All blocks that streams join to `member`, itself included, with stock blocks between or not.
std::vector<gr::block*> connected_blocks(gr::block& member);

/*!
 * Whether the ended stream into `reader` was cut off by another branch. When one reader of a block
 * ends, the scheduler ends the block too, and the other readers see what looks like a normal end.
 * A live stream may end anywhere, unless a Head block on its way gives it a length.
 * It may wait for the next call of a block upstream.
 */
bool cut_by_another_branch(gr::block& reader, bool finite_source);

//! Whether all that `writer` puts out ends in blocks whose reading is coarse.
bool is_only_read_coarsely(const gr::block& writer);

/*!
 * If the two inputs of `reader` part from one ring, and a block on one way waits for more than the
 * other way can hold meanwhile, that block's name. Otherwise an empty string.
 */
std::string block_that_would_stall(gr::block& reader);

} // namespace gr::gpudsp::runtime
