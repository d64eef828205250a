// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpudsp/sparse_fft.h>
#include <gnuradio/gpudsp/tone_finder.h>
#include <gnuradio/gpudsp/tones_sink.h>

namespace gr::gpudsp::python {
namespace {

constexpr const char* frames_help = "Frames done in this run.";
constexpr const char* next_frame_help = "From the next frame.";

void bind_tuning(py::module& module)
{
    using self = sparse_tuning;
    py::class_<self>(
        module,
        "sparse_tuning",
        "The sparse FFT's parameters. Those that are left out follow from the size and k.")
        .def(py::init<int, int, int, int, double, int, int>(),
             arg("buckets") = 0,
             arg("location_loops") = 0,
             arg("estimation_loops") = 0,
             arg("votes") = 0,
             arg("tolerance") = 0.0,
             arg("filter_size") = -1,
             arg("filter_loops") = 0)
        .def_readwrite("buckets",
                       &self::buckets,
                       "In each loop: a power of two, from 4 k up. More are slower and more "
                       "sensitive. Chosen from the largest of 16 k, sqrt(size) / 2 and 256.")
        .def_readwrite("location_loops",
                       &self::location_loops,
                       "Loops that vote for bins, up to 32. Chosen as 7, or more until few bins "
                       "would win by chance.")
        .def_readwrite("estimation_loops",
                       &self::estimation_loops,
                       "Loops in the median, up to 32. Chosen as those that vote, and at least 7.")
        .def_readwrite("votes", &self::votes, "That a bin needs. Chosen as all but one.")
        .def_readwrite(
            "tolerance",
            &self::tolerance,
            "The window's leakage, 1e-14 to 1e-2. Chosen as 1e-6, or 1e-12 in double precision.")
        .def_readwrite("filter_size",
                       &self::filter_size,
                       "The pre-filter's residues. Chosen as 4 times the buckets, or 0 (none) "
                       "where a bucket has 256 bins or fewer.")
        .def_readwrite(
            "filter_loops", &self::filter_loops, "The pre-filter's loops, up to 32. Chosen as 2.")
        .def("__repr__", [](const self& tuning) {
            return py::str("sparse_tuning({}, {}, {}, {}, {}, {}, {})")
                .format(tuning.buckets,
                        tuning.location_loops,
                        tuning.estimation_loops,
                        tuning.votes,
                        tuning.tolerance,
                        tuning.filter_size,
                        tuning.filter_loops);
        });
}

void bind_sparse_fft(py::module& module)
{
    bound<sparse_fft>(module,
                      "sparse_fft",
                      R"(The k strongest bins of each frame, and their coefficients X[f] / size.

Each frame gives a message on the port 'bins', and an item on two optional outputs: k int32 bins
padded with -1, and k complex coefficients. For tones between bins use tone_finder.
size: a power of two from 2^12 to 2^27. k: up to 50,000.
method: sparse, dense, or auto, which takes the faster and does a frame again densely if the sparse
    answer leaves over max_unexplained of its energy.
precision: of sums and coefficients: single, double, or auto, which is double for cf64.
tuning: a sparse_tuning. device: auto, cpu, cuda or cuda:N.)")
        .def(py::init(&sparse_fft::make),
             arg("size"),
             arg("k"),
             arg("method") = "auto",
             arg("max_unexplained") = 0.01,
             arg("sample_type") = "cf32",
             arg("precision") = "auto",
             arg("seed") = 0,
             arg("tuning") = sparse_tuning(),
             arg("device") = "auto")
        .def("set_max_unexplained",
             &sparse_fft::set_max_unexplained,
             arg("max_unexplained"),
             next_frame_help)
        .def("tuning", &sparse_fft::tuning, "The sparse method's parameters, all filled in.")
        .def("frames", &sparse_fft::frames, frames_help);
}

void bind_tone_finder(py::module& module)
{
    bound<tone_finder>(
        module, "tone_finder", R"(The frequency, amplitude, phase and SNR of each frame's tones.

Each frame gives a message on the port 'tones', and an item on two optional outputs: max_tones rows
of those four doubles, padded with NaN; and display_points levels in dB across the band, up to 65536.
size: a power of two from 2^12 to 2^27. max_tones: up to 50,000.
method, max_unexplained: as for sparse_fft.
threshold_db: the least SNR, in a band of rate / size. None is one that noise seldom reaches.
sample_rate, center_freq: in Hz; 0 and None take them from the tags.
device: auto, cpu, cuda or cuda:N.)")
        .def(py::init(&tone_finder::make),
             arg("format"),
             arg("size"),
             arg("max_tones"),
             arg("method") = "auto",
             arg("threshold_db") = py::none(),
             arg("max_unexplained") = 0.01,
             arg("sample_rate") = 0.0,
             arg("center_freq") = py::none(),
             arg("display_points") = 1024,
             arg("seed") = 0,
             arg("device") = "auto")
        .def("set_max_tones",
             &tone_finder::set_max_tones,
             arg("max_tones"),
             "From the next frame, up to the number that it was made with.")
        .def("set_threshold_db",
             &tone_finder::set_threshold_db,
             arg("threshold_db"),
             next_frame_help)
        .def("set_max_unexplained",
             &tone_finder::set_max_unexplained,
             arg("max_unexplained"),
             next_frame_help)
        .def("frames", &tone_finder::frames, frames_help)
        .def("set_center_freq", &tone_finder::set_center_freq, arg("center_freq"), retune_help)
        .def("dense_frames", &tone_finder::dense_frames, "Those that the dense method answered.")
        .def("most_unexplained",
             &tone_finder::most_unexplained,
             "The greatest fraction of a frame's energy that its tones left.");
}

void bind_tones_sink(py::module& module)
{
    bound_sink<tones_sink>(
        module, "tones_sink", R"(Writes the tone finder's first output as CSV, a line for each tone.

The columns are frame,frequency_hz,amplitude,phase,snr_db,method,drift_hz_per_s,tones_in_frame.
max_tones: the tone finder's.)")
        .def(py::init(&tones_sink::make), arg("max_tones"), arg("path"), arg("overwrite") = false)
        .def("path", &tones_sink::path, "The file's final name.")
        .def("tones", &tones_sink::tones, "Tones written so far.");
}

} // namespace

void bind_sparse(py::module& module)
{
    bind_tuning(module);
    bind_sparse_fft(module);
    bind_tone_finder(module);
    bind_tones_sink(module);
}

} // namespace gr::gpudsp::python
