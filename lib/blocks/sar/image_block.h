// SPDX-License-Identifier: GPL-3.0-or-later
// How images differ from other streams: they are counted from the first item, whatever the tags.
#pragma once

#include "engines/sar/scene_engine.h"
#include "engines/sar/tile_engine.h"
#include "runtime/transform_block.h"

namespace gr::gpudsp {

class image_block : virtual public image_transform, public runtime::transform_block
{
public:
    std::int64_t output_rows() const final { return d_images.output_rows(); }
    std::int64_t output_cols() const final { return d_images.output_cols(); }

protected:
    explicit image_block(const kernel::engine::sptr& engine);

private:
    const kernel::image_engine& d_images;
};

//! For an engine that makes one tile of each tile. Tags move with their pixels.
class tile_block : public image_block
{
protected:
    explicit tile_block(const kernel::engine::sptr& engine);

    bool passes_on(gr::tag_t& tag, int port) override;
    void started() override;

private:
    void check_ending() final;
    std::size_t items_awaited() const final { return d_tiles.input_piece(); }
    std::size_t deep_ring_bytes() const final { return d_deep_ring; }
    pmt::pmt_t redescribed(const pmt::pmt_t& value);

    const sar::tile_engine& d_tiles;
    std::size_t d_deep_ring;
    bool d_within_image = false; //!< the input is tagged as an image, which cannot lose pixels
};

//! For an engine of whole scenes. The first input's tags move to the result whose cell holds their
//! pixel, or to the next one.
class scene_block : public image_block
{
protected:
    explicit scene_block(const kernel::engine::sptr& engine);

private:
    bool passes_on(gr::tag_t& tag, int port) final;
    void started() final;
    void check_ending() final;
    std::size_t items_awaited() const final { return d_scenes.pixels_awaited(); }

    const sar::scene_engine& d_scenes;
};

} // namespace gr::gpudsp
