# SPDX-License-Identifier: GPL-3.0-or-later
"""LOFAR observations for tests: written with h5py as the telescope does, or by the module."""

from pathlib import Path

import flowgraphs
import numpy as np
import reference
from gnuradio import gpudsp

COMPONENTS = ("Xr", "Xi", "Yr", "Yi")
START_MJD = 60000.25
BEAM_POSITION = (53.2475, 54.5787)


def components(voltages):
    """The contents of the four files, as [file][time][subband]."""
    x, y = voltages[..., 0], voltages[..., 1]
    return np.stack([x.real, x.imag, y.real, y.imag])


def raw_of(path):
    return path.with_suffix(".raw")


def write_header(path, index, shape, dtype, frequencies, pointing, beam, position):
    import h5py

    rate = reference.SUBBAND_RATE
    with h5py.File(path, "w") as root:
        root.attrs.update(TELESCOPE="LOFAR", FILETYPE="bf", TARGETS=["FIELD", "OTHER"])
        station = root.create_group(f"SUB_ARRAY_POINTING_{pointing:03d}")
        station.attrs.update(EXPTIME_START_MJD=START_MJD, POINT_RA=50.0, POINT_DEC=50.0)
        tied = station.create_group(f"BEAM_{beam:03d}")
        tied.attrs.update(
            TARGETS=["B0329+54"],
            POINT_RA=position[0],
            POINT_DEC=position[1],
            NOF_SAMPLES=np.uint32(shape[0]),
            SAMPLING_RATE=rate,
            SAMPLING_RATE_UNIT="Hz",
            SAMPLING_TIME=1 / rate,
            SAMPLING_TIME_UNIT="s",
            SUBBAND_WIDTH=rate,
            SUBBAND_WIDTH_UNIT="Hz",
            CHANNEL_WIDTH=rate,
            CHANNEL_WIDTH_UNIT="Hz",
            CHANNELS_PER_SUBBAND=np.uint32(1),
            BEAM_FREQUENCY_CENTER=np.mean(frequencies) / 1e6,
            BEAM_FREQUENCY_CENTER_UNIT="MHz",
            COMPLEX_VOLTAGE=np.int32(1),
            STOKES_COMPONENTS=[COMPONENTS[index]],
            DEDISPERSION="NONE",
            DISPERSION_MEASURE=0.0,
        )
        tied.create_group("COORDINATES/COORDINATE_0").attrs.update(
            INCREMENT=1 / rate, AXIS_UNITS=["us"]
        )
        tied.create_group("COORDINATES/COORDINATE_1").attrs.update(
            AXIS_VALUES_WORLD=frequencies, AXIS_UNITS=["Hz"]
        )
        storage = [(raw_of(path).name, 0, h5py.h5f.UNLIMITED)]
        tied.create_dataset(f"STOKES_{index}", shape, dtype, external=storage).attrs.update(
            DATATYPE="char" if np.dtype(dtype) == np.int8 else "float",
            STOKES_COMPONENT=COMPONENTS[index],
            NOF_SAMPLES=np.uint32(shape[0]),
            NOF_SUBBANDS=np.uint32(shape[1]),
            NOF_CHANNELS=np.ones(shape[1], np.uint32),
        )


def write(
    folder,
    voltages,
    frequencies=None,
    dtype="i1",
    pointing=0,
    beam=0,
    part=0,
    position=BEAM_POSITION,
    leading_zeros=0,
):
    """Returns the four .h5 paths. The leading zeros are a hole, which takes no disk space."""
    samples, subbands, _ = voltages.shape
    frequencies = reference.subbands(subbands) if frequencies is None else frequencies
    shape = (leading_zeros + samples, subbands)
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for index, values in enumerate(components(voltages).astype(dtype)):
        path = folder / f"L123456_SAP{pointing:03d}_B{beam:03d}_S{index}_P{part:03d}_bf.h5"
        write_header(path, index, shape, dtype, frequencies, pointing, beam, position)
        with open(raw_of(path), "wb") as raw:
            raw.seek(leading_zeros * values[0].nbytes)
            raw.write(values.tobytes())
        paths.append(path)
    return paths


def edit(paths, change):
    """Calls `change` with the beam's group in each file."""
    import h5py

    for path in paths:
        with h5py.File(path, "r+") as root:
            change(root["SUB_ARRAY_POINTING_000/BEAM_000"])


def set_attributes(paths, place=".", **attributes):
    """`place` is relative to the beam's group, or absolute."""
    edit(paths, lambda beam: beam[place].attrs.update(attributes))


def write_scaled(folder, voltages, record):
    """The 8-bit variant, with `record` samples to a scale. A last incomplete record is dropped.

    Returns the paths and the voltages that the files stand for.
    """
    paths = write(folder, voltages, dtype="<f4")
    subbands = voltages.shape[1]
    whole = len(voltages) // record * record
    restored = []
    for index, values in enumerate(components(voltages[:whole])):
        records = values.reshape(-1, record, subbands)
        factors = (5 * records.std(1) / 128).astype(np.float32)
        levels = (records / factors[:, None]).clip(-128, 127).astype(np.int8)
        levels.tofile(raw_of(paths[index]))
        restored.append((levels * factors[:, None]).reshape(whole, subbands))

        def add_table(beam, name=f"STOKES_{index}", factors=factors):
            beam[name].attrs["DATATYPE"] = "int8"
            table = beam.create_dataset(f"{name}_i2f", data=factors)
            table.attrs.update({f"{name}_recsize": record * subbands, f"{name}_nsig": 5.0})

        edit([paths[index]], add_table)
    xr, xi, yr, yi = restored
    return paths, np.stack([xr + 1j * xi, yr + 1j * yi], -1)


def write_with_sink(folder, voltages, frequencies=None, sample_type="cs8", **fields):
    """The same through gpudsp.lofar_sink, which needs no h5py."""
    frequencies = reference.subbands(voltages.shape[1]) if frequencies is None else frequencies
    format, source = flowgraphs.voltage_source(voltages, frequencies, sample_type, **fields)
    sink = gpudsp.lofar_sink(format, folder)
    flowgraphs.run_chain(source, sink)
    assert sink.error() == "", sink.error()
    return [Path(path) for path in sink.paths()]
