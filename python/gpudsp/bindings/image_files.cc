// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpudsp/image_sink.h>
#include <gnuradio/gpudsp/image_source.h>
#include <gnuradio/gpudsp/offsets_sink.h>

namespace gr::gpudsp::python {
namespace {

void bind_image_source(py::module& module)
{
    bound_source<image_source>(module,
                               "image_source",
                               R"(Streams an image row by row, as pixels.

path: GeoTIFF, NITF, VRT, HDF5, or raw pixels with or without a header of ENVI, ISCE, ROI_PAC or GAMMA.
rows, cols: 0 takes them from the file. A raw file without a header needs cols.
dataset: in an HDF5 file, a path or the end of one, such as 'frequencyA/HH'; empty for the only image.
sample_type: of the output, and of a raw file without a header: cf32, cf64, rf32 or rf64. Empty
    follows the file, and is cf32 without a header. compact is cs16 where the file holds plain
    complex int16, for an unpacker on a GPU, and else cf32.
window: (row, col, rows, cols) of the part to read; empty for all. With (..., band, period) only the
    first `band` of every `period` of those rows are read.)")
        .def(py::init(&image_source::make),
             arg("path"),
             arg("rows") = 0,
             arg("cols") = 0,
             arg("dataset") = "",
             arg("sample_type") = "",
             arg("window") = py::tuple())
        .def("rows", &image_source::rows, "The image's length, in azimuth.")
        .def("cols", &image_source::cols, "The image's width, in range.")
        .def("georeference",
             &image_source::georeference,
             "The value of its gpudsp_georeference tag, or PMT_NIL.");
}

void bind_image_sink(py::module& module)
{
    bound_sink<image_sink>(
        module,
        "image_sink",
        R"(Writes a stream of pixels as a raw image with an ENVI header, or as a GeoTIFF.

format: one channel of cf32, cf64, rf32 or rf64.
path: of the data. It is a GeoTIFF if it ends in .tif, and else has a header with .hdr added.
cols: pixels in a row; 0 takes it from the tags.)")
        .def(py::init(&image_sink::make),
             arg("format"),
             arg("path"),
             arg("cols") = 0,
             arg("overwrite") = false)
        .def("paths", &image_sink::paths, "The final names of the data and any header.")
        .def("place_at",
             &image_sink::place_at,
             arg("value"),
             "Before the run, overrules the tags with an image_source's georeference().")
        .def("samples", &image_sink::samples, "Pixels written so far.");
}

void bind_offsets_sink(py::module& module)
{
    bound_sink<offsets_sink>(module,
                             "offsets_sink",
                             R"(Writes the offset tracker's output as CSV, a line for each window.

The columns are row,col,azimuth_offset,range_offset,peak,snr,valid. A path that ends in .tif gives
a GeoTIFF of the offsets, the peak and the snr.)")
        .def(py::init(&offsets_sink::make), arg("path"), arg("overwrite") = false)
        .def("path", &offsets_sink::path, "The file's final name.")
        .def("windows", &offsets_sink::windows, "Windows written so far.");
}

} // namespace

void bind_image_files(py::module& module)
{
    bind_image_source(module);
    bind_image_sink(module);
    bind_offsets_sink(module);
}

} // namespace gr::gpudsp::python
