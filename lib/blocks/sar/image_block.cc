// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/sar/image_block.h"

#include "blocks/sar/image_tags.h"
#include "core/samples/mebibyte.h"
#include "core/samples/require.h"
#include "runtime/gr_internals/deep_rings.h"
#include "runtime/gr_internals/topology.h"

namespace gr::gpudsp {
namespace {

//! Returns whether the output has a georeference.
bool regrid(gr::tag_t& georeference, const std::optional<sar::cell_grid>& cells)
{
    if (cells) {
        georeference.value = georeference_value(
            read_georeference(georeference.value).of_cells(cells->corner, cells->step));
    }
    return cells.has_value();
}

} // namespace

image_block::image_block(const kernel::engine::sptr& engine)
    : transform_block(engine,
                      runtime::trait::one_segment | runtime::trait::drops_silently |
                          runtime::trait::spins),
      d_images(dynamic_cast<kernel::image_engine&>(*engine))
{
}

tile_block::tile_block(const kernel::engine::sptr& engine)
    : image_block(engine),
      d_tiles(dynamic_cast<sar::tile_engine&>(*engine)),
      d_deep_ring(runtime::deep_ring_for(queue()))
{
    const std::size_t ring = (where().is_gpu() ? 64 : 16) * mebibyte;
    size_input_rings(ring);
    size_output_ring(ring);
    // Python's own limit on a call is less than half of a large ring.
    set_max_noutput_items(std::numeric_limits<int>::max());
    this->engine().reserve();
}

void tile_block::started()
{
    const bool interrupted = in_segment();
    transform_block::started();
    if (std::exchange(d_within_image, false) && interrupted) {
        fail("restarting the flowgraph dropped pixels of the image going into {}; run it again "
             "without stopping or locking it",
             name());
    }
    if (interrupted) {
        d_logger->warn("restarting the flowgraph dropped items, so tiles are counted afresh");
    }
}

bool tile_block::passes_on(gr::tag_t& tag, int /*port*/)
{
    if (tag.key == runtime::keys().georeference) {
        return regrid(tag, d_tiles.cells());
    }
    if (tag.key == runtime::keys().description) {
        tag.value = redescribed(tag.value);
    } else if (tag.key == runtime::keys().rate && pmt::is_number(tag.value)) {
        stream_description rated;
        rated.sample_rate = pmt::to_double(tag.value);
        tag.value = pmt::from_double(engine().describe(rated)[0].sample_rate);
    }
    return true;
}

pmt::pmt_t tile_block::redescribed(const pmt::pmt_t& value)
{
    const stream_description description = read_description(value);
    const stream_format tagged = runtime::read_format(value);
    // A stock Stream to Vector makes rows of pixels, and leaves their tags as they were.
    const stream_format pixels(input_layout().sample_type());
    if (tagged != input_layout() && !runtime::agrees_with(value, pixels)) {
        fail("{} takes {}, but its input is tagged as {}; give it that sample type, or convert "
             "the stream",
             name(),
             input_layout().to_string(),
             tagged.to_string());
    }
    d_within_image = d_within_image || description.image_cols > 0;
    return runtime::description_value(
        tagged == input_layout() ? output_format() : stream_format(output_format().sample_type()),
        engine().describe(description)[0]);
}

void tile_block::check_ending()
{
    if (const std::string fault = d_tiles.fault_of_length(input().position()); !fault.empty()) {
        report_cut_stream(fault);
    }
}

scene_block::scene_block(const kernel::engine::sptr& engine)
    : image_block(engine), d_scenes(dynamic_cast<sar::scene_engine&>(*engine))
{
    size_input_rings((where().is_gpu() ? 32 : 4) * mebibyte);
    // A GPU's strips of a large image are written straight into the ring.
    const bool is_large = where().is_gpu() && output_rows() * output_cols() >= std::int64_t{ 1 }
                                                                                   << 25;
    int port = 0;
    for (const stream_format& format : engine->output_formats()) {
        // As many items on each, since the scheduler offers every port what the fullest can take.
        size_output_ring(format.item_size() << (is_large ? 24 : 19), port++);
    }
}

void scene_block::started()
{
    const bool interrupted = in_segment();
    transform_block::started();
    const std::string waiter = input_count() > 1 ? runtime::block_that_would_stall(*this) : "";
    if (!waiter.empty()) {
        fail("both inputs of {} come from one stream, and {} on one way waits for a tile that the "
             "other way cannot hold; give each input a source of its own",
             name(),
             waiter);
    }
    if (interrupted) {
        fail("restarting the flowgraph dropped pixels of the scenes going into {}; run it again "
             "without stopping or locking it",
             name());
    }
}

bool scene_block::passes_on(gr::tag_t& tag, int port)
{
    if (tag.key == runtime::keys().georeference) {
        return regrid(tag, d_scenes.cells());
    }
    if (tag.key != runtime::keys().description) {
        return tag.key != runtime::keys().rate && tag.key != runtime::keys().slopes;
    }
    const stream_description tagged = read_description(tag.value);
    const stream_format& wanted = engine().input_formats()[port];
    if (!runtime::agrees_with(tag.value, wanted)) {
        fail("{} takes {} floats, but its {} is tagged as {}; convert it to {}",
             name(),
             wanted.is_complex ? "complex" : "real",
             d_scenes.role_of(port),
             runtime::read_format(tag.value).to_string(),
             wanted.sample_type());
    }
    d_scenes.check_shape(port, tagged);
    if (port == 0) {
        engine().add_mark({ 0, tag.offset, tagged });
    }
    return false;
}

void scene_block::check_ending()
{
    const int ended = input(0).drained() ? 0 : 1;
    const bool together = input_count() == 1 || input(1 - ended).drained();
    const sar::shape scene = d_scenes.scene();
    if (!together || input().position() % scene.pixels() != 0) {
        report_cut_stream(fmt::format(
            "the {} going into {} ended {}, after {} pixels, where an image is {} rows of {}; "
            "check rows and cols, and the length of each input",
            d_scenes.role_of(ended),
            name(),
            together ? "inside an image"
                     : fmt::format("before the {}", d_scenes.role_of(1 - ended)),
            input().position(),
            scene.rows,
            scene.cols));
    }
}

} // namespace gr::gpudsp
