# SPDX-License-Identifier: GPL-3.0-or-later
"""Images and georeferences that GDAL wrote are read, and GDAL reads what is written."""

import json
import socket
import subprocess
import sys

import images
import numpy as np
import pytest
import resources
from flowgraphs import collect, run_chain
from gnuradio import gpudsp
from gnuradio.gpudsp.bench import swath
from gnuradio.gpudsp.bench.timed_command import timed
from gnuradio.gpudsp.pipelines import coregister, interferogram, offsets
from gnuradio.gpudsp.pipelines.parts import coregistration
from image_files import assert_reads, pixels_of, speckle, write_envi

gdal = pytest.importorskip("osgeo.gdal", reason="GDAL (python3-gdal) is not installed")
osr = pytest.importorskip("osgeo.osr")
gdal.UseExceptions()

IMAGE = np.round(speckle(60, 70))
UPRIGHT = (500_000, 10, 0, 4_000_000, 0, -20)
TURNED = (500_000, 8, 12, 4_000_000, 6, -16)


@pytest.fixture(scope="module", autouse=True)
def _with_gdal(tmp_path_factory):
    try:
        gpudsp.image_sink(gpudsp.stream_format("cf32"), tmp_path_factory.mktemp("gdal") / "x.tif")
    except RuntimeError as error:
        if "built without it" not in str(error):
            raise
        pytest.skip("gr-gpudsp was built without GDAL")


def save(path, image, driver="GTiff", kind=gdal.GDT_CFloat32, options=(), place=None, no_data=None):
    """`place` is a transform in UTM, or "points" for some that give TURNED."""
    made = gdal.GetDriverByName(driver).Create(
        str(path), *image.shape[::-1], 1, kind, list(options)
    )
    made.GetRasterBand(1).WriteArray(image)
    utm = osr.SpatialReference()
    utm.ImportFromEPSG(32633)
    if place == "points":
        pixels = [(col, row) for row in (0, 100, 200) for col in (0, 50, 150)]
        made.SetGCPs(
            [gdal.GCP(*gdal.ApplyGeoTransform(TURNED, *at), 35, *at) for at in pixels],
            utm.ExportToWkt(),
        )
    elif place:
        made.SetGeoTransform(place)
        made.SetProjection(utm.ExportToWkt())
    if no_data is not None:
        made.GetRasterBand(1).SetNoDataValue(no_data)
    return path


def vrt(band, attributes=""):
    band = f'<VRTRasterBand dataType="CInt16" band="1" {attributes}>{band}</VRTRasterBand>'
    return f'<VRTDataset rasterXSize="70" rasterYSize="60">{band}</VRTDataset>'


def sourced(name):
    return vrt(
        f'<SimpleSource><SourceFilename relativeToVRT="1">{name}</SourceFilename></SimpleSource>'
    )


def raw_vrt(name, more=""):
    return vrt(
        f'<SourceFilename relativeToVRT="1">{name}</SourceFilename>'
        f"<ByteOrder>MSB</ByteOrder>{more}",
        'subClass="VRTRawRasterBand"',
    )


@pytest.mark.parametrize(
    ("name", "driver", "kind", "options"),
    [
        ("a.tiff", "GTiff", gdal.GDT_CInt16, ["BLOCKYSIZE=1"]),
        ("a.tif", "GTiff", gdal.GDT_CInt16, ["ENDIANNESS=BIG", "BIGTIFF=YES"]),
        ("a.tif", "GTiff", gdal.GDT_CFloat32, ["TILED=YES", "BLOCKXSIZE=32", "COMPRESS=DEFLATE"]),
        ("a.slc", "ISCE", gdal.GDT_CFloat32, []),
        ("a.slc", "ISCE", gdal.GDT_CInt16, []),
        ("a.slc", "ROI_PAC", gdal.GDT_CFloat32, []),
        ("a.ntf", "NITF", gdal.GDT_CFloat32, []),
    ],
)
def test_a_format_is_read_whole_and_in_part(tmp_path, name, driver, kind, options):
    path = save(tmp_path / name, IMAGE, driver, kind, options)
    assert_reads(IMAGE, path)
    assert_reads(IMAGE[5:55, 33:], path, window=(5, 33, 50, 37))
    assert_reads(IMAGE[[5, 6, 7, 25, 26, 27, 45, 46], 1:], path, window=(5, 1, 42, 69, 3, 20))
    assert gpudsp.describe(path).kind == driver.lower().replace("gtiff", "geotiff")
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises((RuntimeError, AssertionError), match=name):
        pixels_of(gpudsp.image_source(path))


def test_a_long_compressed_image_is_read_in_strips(tmp_path):
    image = np.arange(4500 * 1000).reshape(4500, 1000).astype(np.uint16)
    path = save(tmp_path / "a.tif", image, kind=gdal.GDT_UInt16, options=["COMPRESS=PACKBITS"])
    assert_reads(image[1:, 990:].astype("f4"), path, window=(1, 990, 4499, 10))
    for band, period in ((7, 300), (1000, 3000)):
        taken = image[1:, 990:][np.arange(4499) % period < band]
        assert_reads(taken.astype("f4"), path, window=(1, 990, 4499, 10, band, period))


@pytest.mark.parametrize(
    ("options", "no_data", "kept"),
    [
        (["BLOCKYSIZE=1"], None, "cs16"),
        (["BLOCKYSIZE=7"], 0, "cs16"),
        ([], -32768, "cf32"),
        (["ENDIANNESS=BIG"], None, "cf32"),
        (["COMPRESS=DEFLATE"], None, "cf32"),
        (["TILED=YES", "BLOCKXSIZE=32"], None, "cf32"),
    ],
    ids=str,
)
def test_plain_int16_may_come_as_it_is_stored(tmp_path, options, no_data, kept):
    path = save(tmp_path / "a.tif", IMAGE, kind=gdal.GDT_CInt16, options=options, no_data=no_data)
    source = gpudsp.image_source(path, sample_type="compact", window=(5, 33, 50, 37))
    assert source.output_format().sample_type == kept
    np.testing.assert_array_equal(collect(source).data().reshape(50, 37), IMAGE[5:55, 33:])


def test_a_tiff_whose_strips_are_out_of_order(tmp_path):
    path = tmp_path / "a.tif"
    options = ["BLOCKYSIZE=10", "SPARSE_OK=YES"]
    made = gdal.GetDriverByName("GTiff").Create(str(path), 70, 60, 1, gdal.GDT_CInt16, options)
    for first in (0, 10, 30, 20, 40, 50):
        made.GetRasterBand(1).WriteArray(IMAGE[first : first + 10], 0, first)
        made.FlushCache()
    del made
    assert_reads(IMAGE, path, sample_type="compact")


def test_the_chain_on_a_long_pair_of_int16_shares_a_pass(tmp_path, device, monkeypatch):
    monkeypatch.setattr(coregistration, "_LEAST_ROWS_TO_SHARE_A_PASS", 1000)
    reference, secondary = swath.write_pair(tmp_path, (6000, 200))
    chain = {"coregister": True, "flatten": True, "step": (128, 40), "device": device}
    result = interferogram.run(
        interferogram.Settings(
            reference=reference, secondary=secondary, output=tmp_path / "x", **chain
        )
    )
    assert result.fit.at([3000], [100]).ravel() == pytest.approx((3.3, 41.6), abs=0.02)
    assert result.ramp == pytest.approx((0.02, -0.2), abs=2e-4)
    assert result.mean_coherence == pytest.approx(0.8, abs=0.02)


def test_the_whole_command_is_timed(device):
    assert swath.run(device, (300, 320), runs=1)["coherence"] == pytest.approx(0.8, abs=0.02)


def test_a_timed_commands_memory_is_its_own():
    resources.skip_if_sanitized()
    ballast = np.ones(512 << 20, np.uint8)
    assert 16 << 20 < timed("bench", "--help")[1] < ballast.nbytes / 2


def test_big_endian_pixels_are_read_by_their_side_file(tmp_path):
    path = save(tmp_path / "isce.slc", IMAGE, "ISCE")
    IMAGE.astype(">c8").tofile(path)
    side = tmp_path / "isce.slc.xml"
    side.write_text(side.read_text().replace("<value>l<", "<value>b<"))
    assert_reads(IMAGE, path, rows=60, cols=70)

    for data, name in (("a.coco", "a.coco.vrt"), ("b.slc", "b.vrt")):
        IMAGE.view("f4").astype(">i2").tofile(tmp_path / data)
        (tmp_path / name).write_text(raw_vrt(data))
        assert_reads(IMAGE, tmp_path / data)
        assert_reads(IMAGE, tmp_path / name)
    (tmp_path / "b.vrt").write_text(raw_vrt("b.slc", "<ImageOffset>8</ImageOffset>"))
    with pytest.raises(RuntimeError, match="b.slc has 16800 bytes.*end at byte 16808"):
        gpudsp.image_source(tmp_path / "b.slc")
    (tmp_path / "b.slc.vrt").write_text(raw_vrt("a.coco"))
    with pytest.raises(RuntimeError, match="takes its pixels from other files"):
        gpudsp.image_source(tmp_path / "b.slc")


def test_the_files_within_vrts_are_inputs(tmp_path):
    path = save(tmp_path / "a 2023-03-19T05:12.tif", IMAGE, kind=gdal.GDT_CInt16)
    (tmp_path / "inner.vrt").write_text(sourced(path.name))
    (tmp_path / "outer.vrt").write_text(sourced("inner.vrt"))
    assert_reads(IMAGE, tmp_path / "outer.vrt")
    pair = dict.fromkeys(("reference", "secondary"), tmp_path / "outer.vrt")
    with pytest.raises(ValueError, match="is an input"):
        offsets.run(offsets.Settings(**pair, output=path, overwrite=True))


def test_no_name_leads_to_a_server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.tif"
        (tmp_path / "inner.vrt").write_text(sourced(f"/vsicurl/{url}"))
        (tmp_path / "service.xml").write_text(
            f'<GDAL_WMS><Service name="TMS"><ServerUrl>{url}</ServerUrl></Service></GDAL_WMS>'
        )
        for text, words in [
            (sourced(url), "not a plain local file"),
            (sourced("inner.vrt"), "not a plain local file"),
            (sourced("/vsizip/a.zip/a.tif"), "not a plain local file"),
            (sourced("GTIFF_DIR:1:a.tif"), "not a plain local file"),
            (raw_vrt(f"/vsicurl/{url}"), "not a plain local file"),
            (sourced("service.xml"), "service.xml cannot be read as GeoTIFF"),
            (sourced("absent.tif"), "absent.tif, which is missing"),
            (sourced("a.vrt"), "within 8 other VRTs"),
            (vrt("", 'subClass="VRTDerivedRasterBand"'), "uses VRTDerivedRasterBand"),
        ]:
            (tmp_path / "a.vrt").write_text(text)
            with pytest.raises(RuntimeError, match=words):
                gpudsp.image_source("a.vrt")
        with pytest.raises(RuntimeError, match="is missing"):
            gpudsp.image_source(f"/vsicurl/{url}")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    save(tmp_path / "GTIFF_DIR:1:a.tif", IMAGE)
    assert_reads(IMAGE, "GTIFF_DIR:1:a.tif")


def test_the_no_data_value_is_missing_and_a_zero_part_is_not(tmp_path):
    image, expected = IMAGE.copy(), IMAGE.copy()
    image[0, 0] = expected[0, 0] = 5j
    assert_reads(image, save(tmp_path / "a.tif", image, no_data=0))
    image[:, :4], expected[:, :4] = -32768, np.nan
    assert_reads(expected, save(tmp_path / "b.tif", image, kind=gdal.GDT_CInt16, no_data=-32768))


def assert_placed(path, whole, corner, step):
    """Its pixels are `step` of those that `whole` places, from `corner` on."""
    info = gdal.Info(str(path), format="json")
    found = info.get("geoTransform") or gdal.GCPsToGeoTransform(gdal.Open(str(path)).GetGCPs())
    for row, col in ((0, 0), (7, 0), (0, 11)):
        expected = gdal.ApplyGeoTransform(
            whole, corner[1] + col * step[1], corner[0] + row * step[0]
        )
        assert gdal.ApplyGeoTransform(found, col, row) == pytest.approx(expected, abs=0.01)
    assert "UTM zone 33N" in json.dumps(info)


@pytest.mark.parametrize(
    ("driver", "place"),
    [("ENVI", UPRIGHT), ("GTiff", TURNED), ("GTiff", "points"), ("ENVI", "points")],
)
def test_every_output_lies_where_its_pixels_did(tmp_path, driver, place):
    reference = save(tmp_path / "a", images.speckle((200, 220)), driver, place=place)
    secondary = save(tmp_path / "b", images.speckle((200, 220), (2, -3)), place=(0, 5, 0, 0, 0, -5))
    whole = TURNED if place == "points" else place
    pair = {
        "reference": reference,
        "secondary": secondary,
        "window_of": (10, 20, 180, 190),
        "device": "cpu",
    }

    options = {"looks": (6, 4), "coregister": True, "flatten": True, "filter": 0.5}
    for path in interferogram.run(
        interferogram.Settings(**pair, **options, output=tmp_path / "x")
    ).paths:
        assert_placed(path, whole, (10, 20), (6, 4))
    for name in ("moved.slc", "moved.tif"):
        coregister.run(coregister.Settings(**pair, output=tmp_path / name))
        assert_placed(tmp_path / name, whole, (10, 20), (1, 1))
    np.testing.assert_array_equal(
        gdal.Open(str(tmp_path / "moved.tif")).ReadAsArray().ravel(),
        np.fromfile(tmp_path / "moved.slc", "c8"),
    )

    offsets.run(offsets.Settings(**pair, step=(40, 20), output=tmp_path / "x.tif"))
    assert_placed(tmp_path / "x.tif", whole, (10 + 40 - 20, 20 + 40 - 10), (40, 20))
    bands = gdal.Open(str(tmp_path / "x.tif")).ReadAsArray()
    assert bands.shape == (4, 3, 6)
    assert abs(bands[:3].T - (2, -3, 1)).max() < 0.02


def test_tile_blocks_move_the_georeference_and_an_old_one_goes(tmp_path):
    def write(block):
        source = gpudsp.image_source(save(tmp_path / "a.tif", IMAGE, place="points"))
        sink = gpudsp.image_sink(block.output_format(), tmp_path / "b", overwrite=True)
        run_chain(source, block, sink)
        assert sink.error() == ""

    write(gpudsp.upsample(60, 70, 2, 4, device="cpu"))
    assert_placed(tmp_path / "b", TURNED, (0.25, 0.375), (0.5, 0.25))
    write(gpudsp.fft(60, 70, device="cpu"))
    assert not {"gcps", "geoTransform"} & set(gdal.Info(str(tmp_path / "b"), format="json"))


def test_a_geotiff_holds_one_image_of_known_length(tmp_path):
    for tags, words in (((), "give 0 rows"), (images.image_tags(IMAGE[:30]), "holds one image")):
        sink = gpudsp.image_sink(gpudsp.stream_format("cf32"), tmp_path / "x.tif", 70, True)
        run_chain(images.source(IMAGE, tags), sink)
        assert words in sink.error()
        assert not (tmp_path / "x.tif").exists()
        del sink


def test_other_images_do_not_load_it(tmp_path):
    program = (
        "import sys; from gnuradio import gpudsp; gpudsp.image_source(sys.argv[1]); "
        "print(open('/proc/self/maps').read())"
    )
    for path, loads in (
        (write_envi(tmp_path / "a", IMAGE), False),
        (save(tmp_path / "b", IMAGE), True),
    ):
        maps = subprocess.run(
            [sys.executable, "-c", program, path], capture_output=True, check=True
        )
        assert (b"libgdal" in maps.stdout) == loads
