# SPDX-License-Identifier: GPL-3.0-or-later
"""`gpudsp fold`: arrival times and polarisation against the truth, and its files."""

import os
import signal
import sys
import time
from pathlib import Path

import flowgraphs
import folds
import launcher
import numpy as np
import pmt
import psrfits_files
import pytest
import reference
import telescope_files
from canvases import Canvas, succeed
from folds import Archive
from gnuradio import blocks, gpudsp
from gnuradio.gpudsp.pipelines import dedisperse, fold
from mock_radio import MockRadio

RATE, CENTRE, DM, SAMPLES = 2e6, 400e6, 10, 1 << 20
DAY, SECOND = 58849, 1000  # of the first sample
# Position angle 30 degrees, and an ellipticity angle of 15 towards left-handed.
ANGLE, ELLIPSE = np.radians([30, 15])
JONES = np.array([[np.cos(ANGLE), -np.sin(ANGLE)], [np.sin(ANGLE), np.cos(ANGLE)]]) @ [
    np.cos(ELLIPSE),
    1j * np.sin(ELLIPSE),
]
STOKES = [
    *(np.cos(2 * ELLIPSE) * np.array([np.cos(2 * ANGLE), np.sin(2 * ANGLE)])),
    np.sin(2 * ELLIPSE),
]


def phase_at(seconds):
    """A pulsar of 2 ms in an orbit of ten minutes."""
    return 499.987 * seconds + 5 * np.sin(seconds / 95)


def arrivals():
    times = np.linspace(-0.1, 0.7, 100_001)
    phases = phase_at(SECOND + times)
    return np.interp(np.arange(np.ceil(phases[0]), phases[-1]), phases, times)


def observe(path, lower=False, rm=0, circular=False, **keys):
    field = folds.pulsar_voltages(arrivals(), SAMPLES, RATE, CENTRE, DM, JONES, rm, circular)
    return folds.write_dada(path, field, RATE, CENTRE, lower, **keys)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("observations")
    (folder / "psr.dat").write_text(folds.polyco_text(phase_at, ["58849.01157407407"]))
    for side in ("upper", "lower"):
        observe(folder / f"{side}.dada", side == "lower", SOURCE="J1909-3744")
    return folder


def run(inputs, output, **settings):
    paths = fold.run(fold.Settings(inputs=inputs, output=output, **settings)).paths
    return [Archive.read(path) for path in paths]


def errors_in_seconds(archive, dedispersed=False):
    megahertz = archive.keys[""]["OBSFREQ"] if dedispersed else archive.column("DAT_FREQ")
    times = archive.arrivals(DAY, SECOND) - reference.delay(DM, 1e6 * megahertz, CENTRE)
    return ((phase_at(SECOND + times) + 0.5) % 1 - 0.5) / 500


@pytest.mark.parametrize(
    ("side", "start", "settings"),
    [
        ("upper", 0, {}),
        ("lower", 0, {"channels": 1, "decimate": 1, "bins": 4096}),
        ("upper", 0.012_345_5, {"channels": 1, "decimate": 7, "bins": 100}),
        ("lower", 0.1, {"channels": 4, "decimate": 2}),
        ("upper", 0.000_001_5, {"channels": 8, "product": "I", "subint": 0.27}),
    ],
)
def test_arrival_times_are_within_100_ns(device, inputs, tmp_path, side, start, settings):
    options = {"polyco": inputs / "psr.dat", "start": start, "device": device} | settings
    (archive,) = run(inputs / f"{side}.dada", tmp_path / "out.fits", **options)
    assert abs(errors_in_seconds(archive)).max() < 100e-9
    assert archive.column("TSUBINT").sum() == pytest.approx(SAMPLES / RATE - start, abs=1e-5)


@pytest.mark.parametrize(
    ("lower", "circular", "rm"), [(0, 0, 0), (1, 1, 0), (1, 0, 3000), (0, 1, -3000)]
)
def test_polarisation_comes_back(device, inputs, tmp_path, lower, circular, rm):
    """That RM turns the plane by 8 radians within each channel."""
    path = observe(tmp_path / "in.dada", lower, rm, circular)
    feeds = "circular" if circular else "linear"
    options = {"polyco": inputs / "psr.dat", "feeds": feeds, "rm": rm, "channels": 2}
    (archive,) = run(path, tmp_path / "out.fits", device=device, **options)
    stokes = archive.profiles()[0].sum(-1)
    np.testing.assert_allclose((stokes[1:] / stokes[0]).T, [STOKES] * 2, atol=1e-3)
    assert archive.keys[""]["FD_POLN"] == ("CIRC" if circular else "LIN")
    assert (archive.keys["SUBINT"]["RM"], archive.tables["HISTORY"]["RM_CORR"]) == (rm, rm != 0)


@pytest.mark.parametrize("align", [False, True])
def test_a_filterbank_gives_the_times_and_polarisation_of_its_voltages(inputs, tmp_path, align):
    made = {
        "dms": [DM],
        "channels": 4,
        "decimate": 2,
        "product": "IQUV",
        "bits": 32,
        "align": align,
    }
    spectra = dedisperse.run(
        dedisperse.Settings(inputs=inputs / "upper.dada", output=tmp_path / "x", **made)
    )
    (archive,) = run(spectra.paths, tmp_path / "out.fits", polyco=inputs / "psr.dat")
    # Its header holds the start to 0.3 us, and aligning is to half a spectrum.
    assert abs(errors_in_seconds(archive, align)).max() < 0.4e-6 + 2e-6 * align
    assert archive.tables["HISTORY"]["DEDISP"] == align
    stokes = archive.profiles()[0].sum((1, 2))
    np.testing.assert_allclose(stokes[1:] / stokes[0], STOKES, atol=1e-3)


def test_the_command_writes_the_header_and_a_picture(inputs, tmp_path):
    words = ["fold", inputs / "upper.dada", "--polyco", inputs / "psr.dat", "-o", "!a[1].fits"]
    said = launcher.succeed(*words, "--plot", "a.png", cwd=tmp_path).stderr
    assert "wrote !a[1].fits (1 x 2 channels x 1024 bins of IQUV)" in said
    assert sorted(os.listdir(tmp_path)) == ["!a[1].fits", "!a[1].fits.json", "a.png"]
    archive = Archive.read(tmp_path / "!a[1].fits")
    expected = {"SRC_NAME": "J1909-3744", "TELESCOP": "Parkes", "OBSFREQ": 400, "OBSBW": -2}
    assert expected.items() <= archive.keys[""].items()
    assert {"DM": DM, "POL_TYPE": "IQUV", "NBIN": 1024}.items() <= archive.keys["SUBINT"].items()
    np.testing.assert_allclose(archive.column("DAT_WTS"), SAMPLES / RATE, rtol=0.01)
    assert "already exists" in launcher.fail(*words, cwd=tmp_path)


def two_pulsars(path):
    times = (np.arange(20_000) + 0.5)[:, None] / 1000 - reference.delay(
        30, 1e6 * (400 - np.arange(8)), 400e6
    )
    pulses = sum(abs((times / period + 0.5 - 0.25) % 1 - 0.5) < 0.02 for period in (0.2137, 0.0911))
    values = np.random.default_rng(1).normal(size=times.shape) + 2 * pulses
    values[:, 3] = 0
    levels = np.rint(100 + 10 * values)[..., None]
    Path(path).write_bytes(telescope_files.filterbank(levels, 8, fch1=400.0, foff=-1.0))
    return path


def test_several_pulsars_and_recordings_get_an_archive_each_and_resume(tmp_path):
    paths = [two_pulsars(tmp_path / f"{name}.fil") for name in "ab"]
    options = {"period": [0.2137, 0.0911], "dm": 30, "bins": 64, "plot": tmp_path / "p.png"}
    settings = fold.Settings(inputs=paths, output=tmp_path / "out.ar", resume=True, **options)
    endings = [f"_{name}_{period}s" for name in "ab" for period in options["period"]]
    assert fold.run(settings).paths == [f"{tmp_path}/out{each}.ar" for each in endings]
    for ending in endings:
        assert (tmp_path / f"p{ending}.png").exists()
        profiles = Archive.read(tmp_path / f"out{ending}.ar").profiles()
        assert profiles.shape == (2, 1, 8, 64)
        assert folds.centroid(profiles[:, 0, 0].sum(0)) == pytest.approx(0.25, abs=0.03)
    os.remove(tmp_path / f"out{endings[1]}.ar")
    assert len(fold.run(settings).kept) == 3
    with pytest.raises(RuntimeError, match="made with --bins 64"):
        fold.run(fold.Settings(**vars(settings) | {"bins": 32}))


def test_the_sink_shows_the_dedispersed_profile(tmp_path):
    source = gpudsp.recording_source(two_pulsars(tmp_path / "a.fil"))
    predictor = gpudsp.predictor.from_period(0.0911, 30)
    folder = gpudsp.folder(source.output_format(), predictor, 64, subint=0, cut=0.75)
    sink, shown = (
        gpudsp.archive_sink(folder.output_format(), tmp_path / "a.fits"),
        blocks.message_debug(),
    )
    graph = flowgraphs.connect(source, folder, sink)
    graph.msg_connect(sink, "profile", shown, "store")
    flowgraphs.run(graph)
    assert sink.subintegrations() == len(Archive.read(tmp_path / "a.fits").profiles()) == 221
    assert np.argmax(sink.profile()) in (15, 16)
    assert max(sink.profile()) > 50
    assert np.shape(sink.phase_time()) == (111, 64)
    assert set(np.delete(np.argmax(sink.phase_frequency(), 1), 3)) <= {14, 15, 16, 17}
    assert len(pmt.to_python(pmt.cdr(shown.get_message(0)))) == 64


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "no pulsar is named"),
        (["--period", 0.1], 2, "give --dm"),
        (["--polyco", "psr.dat", "--telescope", "GBT"], 2, "but the stream is from 'GBT'"),
        (["--polyco", "psr.dat", "--start-time", "2020-01-01T00:17:09.8"], 2, "reaches MJD"),
        (["--polyco", "upper.dada"], 1, "is no file of up to 16 MiB"),
        (["--polyco", "absent"], 1, "absent is no file"),
    ],
)
def test_refusals_leave_no_file(inputs, tmp_path, words, status, message):
    result = launcher.attempt("fold", "upper.dada", *words, "-o", tmp_path / "out.fits", cwd=inputs)
    assert (result.returncode, message in result.stderr) == (status, True), result.stderr
    assert not os.listdir(tmp_path)


def test_companion_folds_by_polycos(inputs, tmp_path):
    canvas = Canvas(tmp_path)
    canvas.chain(
        canvas.add("gpudsp_recording_source", path=inputs / "lower.dada"),
        canvas.add("gpudsp_dedisperser", dms=[1, DM], channels=2),
        canvas.add("gpudsp_folder", phase_from="polyco", polyco=inputs / "psr.dat"),
        canvas.add("gpudsp_archive_sink"),
    )
    succeed(sys.executable, canvas.generate(), cwd=tmp_path)
    assert abs(errors_in_seconds(Archive.read(tmp_path / "folded.fits"))).max() < 100e-9


def test_locking_a_flowgraph_changes_no_byte(inputs, tmp_path):
    def fold_into(name, locks):
        source = gpudsp.recording_source(inputs / "upper.dada")
        slow = blocks.throttle(source.output_format().item_size, RATE if locks else 1e12)
        spectra = gpudsp.dedisperser(source.output_format(), [DM], 2)
        predictor = gpudsp.predictor.from_polyco(inputs / "psr.dat")
        folder = gpudsp.folder(spectra.output_format(), predictor, 64, 0.01)
        sink = gpudsp.archive_sink(folder.output_format(), tmp_path / name)
        graph = flowgraphs.connect(source, slow, spectra, folder, sink)
        graph.start()
        for done in range(locks):
            flowgraphs.wait_until(lambda: sink.subintegrations() > 2 * done)  # noqa: B023
            graph.lock()
            graph.unlock()
        flowgraphs.wait(graph)
        assert sink.error() == ""
        return (tmp_path / name).read_bytes()

    assert fold_into("locked.fits", 3) == fold_into("plain.fits", 0)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize("gap", [0.123, 1000.037])
def test_a_filterbanks_gap_biases_and_moves_nothing(tmp_path, dtype, gap):
    """The sink fills the short one, and only notes the long one."""
    ticks = np.concatenate([np.arange(1000), round(1000 * gap) + np.arange(1000, 2000)])
    values = np.where(ticks % 100 == 30, 250, 200).astype(dtype)[:, None].repeat(2, 1)
    layout = gpudsp.stream_format("ru8" if dtype == "u1" else "rf32", 2, 1, 1, False)
    about = flowgraphs.description([400e6, 399e6], 1000, product="I", dms=[0], channel_width=1e6)
    tags = [*gpudsp.description_tags(layout, about), flowgraphs.time_tag(1000, 1 + gap)]
    sink = gpudsp.filterbank_sink(layout, tmp_path / "x")
    flowgraphs.run_chain(flowgraphs.Source(values, tags), sink)
    (archive,) = run(sink.paths(), tmp_path / "out.fits", period=0.1, bins=100)
    assert archive.column("DAT_WTS").sum(0) == pytest.approx([2, 2], rel=1e-3)
    for profile in archive.profiles().reshape(-1, 100):
        np.testing.assert_allclose(profile, np.where(np.arange(100) == 30, 250, 200), atol=0.05)


def test_psrfits_keeps_its_feeds_keys_and_dead_channels(tmp_path):
    keys = {"FD_HAND": -1, "FD_SANG": 0.0, "FD_XYPH": 90.0, "BE_PHASE": -1, "BE_DCC": 0}
    levels = np.random.default_rng(1).integers(0, 100, (4, 64, 4, 3))
    stored = psrfits_files.search_file(levels, 8, weights=[1, 0, 1], POL_TYPE="AABBCRCI", **keys)
    (tmp_path / "in.fits").write_bytes(stored)
    (archive,) = run(tmp_path / "in.fits", tmp_path / "out.fits", period=0.016, dm=0, bins=16)
    assert keys.items() <= archive.keys[""].items()
    assert archive.keys["SUBINT"]["POL_TYPE"] == "AABBCRCI"
    np.testing.assert_allclose(archive.column("DAT_WTS"), [[0.256, 0, 0.256]], rtol=1e-6)
    expected = levels.reshape(-1, 16, 4, 3).mean(0).transpose(1, 2, 0) * [[1], [0], [1]]
    np.testing.assert_allclose(archive.profiles()[0], expected, atol=1e-3)


def test_four_products_of_no_stated_kind_are_not_called_stokes(tmp_path):
    levels = np.random.default_rng(1).integers(0, 100, (4, 64, 4, 3))
    (tmp_path / "in.fits").write_bytes(psrfits_files.search_file(levels, 8, POL_TYPE="UNKNOWN"))
    (archive,) = run(tmp_path / "in.fits", tmp_path / "out.fits", period=0.016, dm=0, bins=16)
    assert archive.keys["SUBINT"]["POL_TYPE"] == "UNKNOWN"


def test_the_polycos_are_not_overwritten(inputs, tmp_path):
    (path := tmp_path / "psr.fits").write_bytes((inputs / "psr.dat").read_bytes())
    with pytest.raises((ValueError, RuntimeError), match="input"):
        run(inputs / "upper.dada", path, polyco=path, overwrite=True)
    assert path.read_bytes() == (inputs / "psr.dat").read_bytes()


def test_ctrl_c_completes_a_radios_archive(tmp_path):
    radio = MockRadio(
        tmp_path, background=reference.noise(25_000, 1, 1).ravel() / 200, clock="host"
    )
    tuned = [f"soapy:{radio.device}", "--rate", radio.rate, "--center", radio.center]
    now = f"{40587 + time.time() / 86400:.11f}"
    (tmp_path / "now.dat").write_text(folds.polyco_text(lambda t: 10 * t, [now], 600, spin=10))
    folding = ["--polyco", "now.dat", "--dm", 1, "--subint", 0.3, "--bins", 32, "--channels", 4]
    with launcher.running("fold", *tuned, *folding, "-o", "live.fits", cwd=tmp_path) as process:
        launcher.wait_for_a_file(process, tmp_path, "live.fits.part")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130, process.stderr.read()
    archive = Archive.read(tmp_path / "live.fits")
    assert archive.column("TSUBINT").sum() > 0.3
    assert archive.keys[""]["STT_IMJD"] == pytest.approx(float(now), abs=1.1)
    assert archive.keys[""]["TELESCOP"] == "Parkes"
