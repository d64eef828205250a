// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpudsp/description_tags.h>
#include <gnuradio/gpudsp/recording.h>

#include <pybind11/operators.h>

namespace gr::gpudsp::python {
namespace {

void bind_format(py::module& module)
{
    py::class_<stream_format>(
        module,
        "stream_format",
        "The layout of one item of a stream: [trial][channel][polarisation] if channel_major, and "
        "else [trial][polarisation][channel].")
        .def(py::init<const std::string&, int, int, int, bool>(),
             arg("sample_type"),
             arg("channels") = 1,
             arg("polarisations") = 1,
             arg("trials") = 1,
             arg("channel_major") = true,
             "sample_type is c (complex) or r (real), then s8, u8, s16, u16, f32, f64, u1, u2 or "
             "u4.")
        .def_property_readonly("sample_type", &stream_format::sample_type, "Such as 'cs8'.")
        .def_readonly("is_complex", &stream_format::is_complex, "Or else real.")
        .def_readonly("channels", &stream_format::channels, "Frequency channels or subbands.")
        .def_readonly("polarisations", &stream_format::polarisations, "Or products of them.")
        .def_readonly("trials", &stream_format::trials, "Trial DMs.")
        .def_readonly("channel_major", &stream_format::channel_major)
        .def_property_readonly("values", &stream_format::values, "Real numbers at one instant.")
        .def_property_readonly("bits", &stream_format::bits, "In one real number.")
        .def_property_readonly(
            "instants", &stream_format::instants, "In one item: 1 unless packed.")
        .def_property_readonly("item_size", &stream_format::item_size, "Bytes in one item.")
        .def("__eq__", &stream_format::operator==, py::is_operator())
        .def("__str__", &stream_format::to_string)
        .def("__repr__", [](const stream_format& format) {
            return py::str("stream_format({!r}, {}, {}, {}, {})")
                .format(format.sample_type(),
                        format.channels,
                        format.polarisations,
                        format.trials,
                        format.channel_major);
        });
}

void bind_timestamp(py::module& module)
{
    py::class_<timestamp>(module, "timestamp", "UTC, as whole seconds since 1970 and a fraction.")
        .def(py::init<std::int64_t, double>(), arg("seconds") = 0, arg("fraction") = 0.0)
        .def_readwrite("seconds", &timestamp::seconds)
        .def_readwrite("fraction", &timestamp::fraction)
        .def_static("from_mjd", &timestamp::from_mjd, arg("mjd"), "From a Modified Julian Date.")
        .def("mjd", &timestamp::mjd, "The Modified Julian Date, to 0.63 microseconds.")
        .def("advanced",
             &timestamp::advanced,
             arg("samples"),
             arg("sample_rate"),
             "The time so many samples later.")
        .def("seconds_since", &timestamp::seconds_since, arg("earlier"), "The time between two.")
        .def("__repr__", [](const timestamp& time) {
            return py::str("timestamp({}, {!r})").format(time.seconds, time.fraction);
        });
}

//! Text from a file need not be UTF-8, and must not make the description unreadable.
template <typename Class>
void def_text(Class& bound,
              const char* name,
              std::string stream_description::*field,
              const char* help)
{
    bound.def_property(
        name,
        [field](const stream_description& self) { return readable(self.*field); },
        [field](stream_description& self, const std::string& text) { self.*field = text; },
        help);
}

void bind_description(py::module& module)
{
    using self = stream_description;
    py::class_<self> bound(
        module,
        "stream_description",
        "What a stream's samples mean. What is not known is zero, empty or None.");
    bound.def(py::init<>())
        .def_readwrite("sample_rate", &self::sample_rate, "Instants a second.")
        .def_readwrite(
            "frequencies",
            &self::frequencies,
            "In Hz. That of voltages is at their 0 Hz, and that of any other channel its centre.")
        .def_readwrite("channel_width", &self::channel_width, "In Hz.")
        .def_readwrite("lower_sideband",
                       &self::lower_sideband,
                       "Sky frequency falls as baseband frequency rises.")
        .def_readwrite("start_time", &self::start_time, "A timestamp.")
        .def_readwrite("right_ascension", &self::right_ascension, "J2000, in degrees.")
        .def_readwrite("declination", &self::declination, "J2000, in degrees.")
        .def_readwrite("origin", &self::origin, "The file that the samples came from.")
        .def_readwrite("part", &self::part, "Which part of the observation's band this is.")
        .def_readwrite("dms", &self::dms, "The DM already removed from each trial.")
        .def_readwrite("fft_size", &self::fft_size, "The dedisperser's.")
        .def_readwrite("overlap", &self::overlap, "The dedisperser's.")
        .def_readwrite("fft_span", &self::fft_span, "The items that one of its FFTs covers.")
        .def_readwrite("powers_averaged", &self::powers_averaged, "In each detected value.")
        .def_readwrite("exposure_lead",
                       &self::exposure_lead,
                       "Seconds of a spectrum's exposure that precede its time.")
        .def_readwrite("aligned", &self::aligned, "The delays between channels have been removed.")
        .def_readwrite("aligned_frequency",
                       &self::aligned_frequency,
                       "Whose times aligned spectra have, in Hz; 0 is the top channel.")
        .def_readwrite("rm", &self::rm, "The Faraday rotation that is removed, in rad/m^2.")
        .def_readwrite("host_clock", &self::host_clock, "Times are the host's, not the radio's.")
        .def_readwrite("circular_feeds", &self::circular_feeds, "The polarisations are L and R.")
        .def_readwrite("image_rows", &self::image_rows, "Of the image whose pixels the items are.")
        .def_readwrite("image_cols", &self::image_cols, "Of that image.")
        .def_property(
            "barycentric",
            [](const self& one) { return one.sigproc.barycentric != 0; },
            [](self& one, bool is_so) { one.sigproc.barycentric = is_so ? 1 : 0; },
            "Times are those at the solar system's barycentre.")
        .def("__copy__", [](const self& one) { return one; })
        .def("center_frequency",
             &self::center_frequency,
             "Half way between the lowest and the highest channel, in Hz.");
    def_text(bound, "source_name", &self::source_name, "What was observed.");
    def_text(bound, "telescope", &self::telescope, "Such as 'LOFAR'.");
    def_text(bound, "product", &self::product, "'voltages', 'I', 'IQUV' or 'coherence'.");
}

} // namespace

void bind_descriptions(py::module& module)
{
    bind_format(module);
    bind_timestamp(module);
    bind_description(module);

    py::class_<recording>(module, "recording", "What a file holds.")
        .def_readonly("kind",
                      &recording::kind,
                      "'dada', 'guppi', 'vdif', 'lofar', 'filterbank', 'psrfits', 'wav', 'sigmf', "
                      "'sdriq', 'gnuradio', 'raw', 'envi', 'hdf5', 'geotiff', 'nitf', 'vrt', "
                      "'isce', 'roi_pac' or 'gamma'.")
        .def_readonly("format", &recording::format, "As its source block gives it.")
        .def_readonly("description", &recording::description, "As its source block gives it.")
        .def_readonly("samples", &recording::samples, "Instants in the whole recording.")
        .def_readonly("bits", &recording::bits, "In one stored value.")
        .def_readonly("data_offset", &recording::data_offset, "Bytes before the first sample.")
        .def_readonly("rate_changes", &recording::rate_changes, "Instants, and the rate from each.")
        .def_readonly("warnings",
                      &recording::warnings,
                      "Faults, such as a cut data file, and what was taken from its name.")
        .def_readonly("dataset", &recording::dataset, "The HDF5 image that is described.")
        .def_readonly("datasets", &recording::datasets, "All of an HDF5 file's images.");

    module.def("describe",
               &describe,
               arg("path"),
               arg("dataset") = "",
               "Reads the headers of a recording or an image. Of several images, it describes "
               "`dataset` or else the first.");
    module.def("description_tags",
               &description_tags,
               arg("format"),
               arg("description"),
               arg("offset") = 0,
               "The tags that describe a stream from item `offset` on.");
    module.def("read_description",
               &read_description,
               arg("value"),
               "Parses the value of a gpudsp_description tag.");
}

} // namespace gr::gpudsp::python
