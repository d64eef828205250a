# SPDX-License-Identifier: GPL-3.0-or-later
"""The image source on HDF5 files, NISAR's among them."""

import json
import sys
import zlib

import h5py
import launcher
import numpy as np
import pytest
import resources
from flowgraphs import run_chain
from gnuradio import blocks, gpudsp
from image_files import assert_reads, pixels_of, speckle

IMAGE = speckle(37, 53)
SWATHS = "/science/LSAR/RSLC/swaths"
NISAR_STORAGE = {"chunks": (16, 16), "compression": "gzip", "shuffle": True}
STORAGES = {
    "contiguous": {},
    "chunked": {"chunks": (5, 53)},
    "shuffled": {"chunks": (37, 7), "shuffle": True},
    "gzip": {"chunks": (64, 64), "maxshape": (None, None), "compression": "gzip"},
    "nisar": NISAR_STORAGE,
    "checksummed": NISAR_STORAGE | {"fletcher32": True},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scene.h5"


def save(path, datasets, user_block=0, **storage):
    with h5py.File(path, "w", userblock_size=user_block) as file:
        for name, data in datasets.items():
            file.create_dataset(name, data=data, **storage)
    return path


def pairs(image, dtype):
    """The image as a compound type of r and i, and the pixels that this holds."""
    stored = np.zeros(image.shape, dtype)
    stored["r"], stored["i"] = image.real, image.imag
    exact = "<c16" if stored["r"].itemsize == 8 else "<c8"
    return stored, stored["r"].astype(exact) + 1j * stored["i"].astype(exact)


class TestPixels:
    @pytest.mark.parametrize("storage", ["contiguous", "nisar"])
    @pytest.mark.parametrize("dtype", ["<i2", "<f4"])
    def test_packed_values_are_unpacked(self, path, dtype, storage):
        stored = speckle(37, 53, "<i2").astype(dtype)
        with h5py.File(save(path, {"image": stored}, **STORAGES[storage]), "a") as file:
            file["image"].attrs.update(scale_factor=np.float32([0.25]), add_offset=-7.0)
        assert_reads(np.float32(stored / 4 - 7), path)

    @pytest.mark.parametrize("storage", STORAGES)
    @pytest.mark.parametrize("part", ["<f2", ">f2", "<f4", ">f4", "<f8", ">f8", "<i2", ">i2"])
    def test_complex(self, path, part, storage):
        stored, expected = pairs(speckle(37, 53, "<c16"), [("r", part), ("i", part)])
        assert_reads(expected, save(path, {"slc": stored}, **STORAGES[storage]))

    @pytest.mark.parametrize(("stored", "read"), [("<f2", "<f4"), (">f4", "<f4"), ("<f8", "<f8")])
    def test_real(self, path, stored, read):
        image = speckle(37, 53, stored)
        assert_reads(image.astype(read), save(path, {"coherence": image}, **NISAR_STORAGE))

    @pytest.mark.parametrize("storage", ["contiguous", "nisar"])
    @pytest.mark.parametrize("offsets", [(4, 0), (0, 8)], ids=["imaginary first", "padded"])
    def test_members_go_by_their_names(self, path, offsets, storage):
        dtype = np.dtype({"names": ["r", "i"], "formats": ["<f4"] * 2, "offsets": offsets})
        stored, expected = pairs(IMAGE, dtype)
        assert_reads(expected, save(path, {"slc": stored}, **STORAGES[storage]))

    @pytest.mark.parametrize(("sample_type", "wide"), [("cf32", "<f4"), ("cf64", "<f8")])
    def test_every_float16_is_exact(self, path, sample_type, wide):
        halves = np.arange(2**16, dtype="<u2").view("<f2").reshape(128, 512)
        save(path, {"slc": halves.view([("r", "<f2"), ("i", "<f2")])})
        found = pixels_of(gpudsp.image_source(path, sample_type=sample_type)).view(wide)
        with np.errstate(invalid="ignore"):
            np.testing.assert_array_equal(found, halves.astype(wide))
        np.testing.assert_array_equal(np.signbit(found), np.signbit(halves))

    @pytest.mark.parametrize("storage", ["contiguous", "nisar"])
    @pytest.mark.parametrize("size", [512, 4096])
    def test_user_block(self, path, size, storage):
        assert_reads(IMAGE, save(path, {"slc": IMAGE}, size, **STORAGES[storage]))

    def test_unwritten_chunks_hold_the_fill_value(self, path):
        with h5py.File(path, "w") as file:
            image = file.create_dataset("a", (37, 53), "<f4", fillvalue=np.nan, **NISAR_STORAGE)
            image[20:30, 20:30] = 1
            expected = image[:]
        assert_reads(expected, path)

    def test_unwritten_dataset_gets_a_warning(self, path):
        with h5py.File(path, "w", userblock_size=512) as file:
            file.create_dataset("slc", (3, 5), "<c8")
        assert_reads(np.zeros((3, 5), "<c8"), path)
        assert "never written" in gpudsp.describe(path).warnings[0]

    def test_chunk_that_skipped_a_filter(self, path):
        with h5py.File(save(path, {"slc": IMAGE}, **NISAR_STORAGE), "r+") as file:
            unshuffled = zlib.compress(IMAGE[:16, :16].tobytes())
            file["slc"].id.write_direct_chunk((0, 0), unshuffled, filter_mask=1)
        assert_reads(IMAGE, path)

    def test_link_to_another_file(self, path):
        save(path.with_name("other.h5"), {"slc": IMAGE})
        with h5py.File(path, "w") as file:
            file["linked"] = h5py.ExternalLink("other.h5", "slc")
        assert_reads(IMAGE, path, dataset="linked")

    def test_several_strips_join(self, path):
        image = np.arange(2500 * 2100, dtype="<f8").reshape(2500, 2100)
        save(path, {"ramp": image}, **NISAR_STORAGE | {"chunks": (300, 512), "compression": 1})
        source = gpudsp.image_source(path)
        run_chain(source, gpudsp.image_sink(source.output_format(), path.with_name("copy")))
        np.testing.assert_array_equal(np.fromfile(path.with_name("copy")), image.ravel())

    def test_memory_does_not_depend_on_the_length(self, path):
        program = (
            "import sys; from gnuradio import blocks, gpudsp, gr; graph = gr.top_block();"
            "source = gpudsp.image_source(sys.argv[1]); graph.connect(source, blocks.null_sink(8));"
            "graph.run(); assert source.error() == ''"
        )

        def peak_mib(rows):
            chunk = zlib.compress(bytes(512 * 512 * 8))
            with h5py.File(path, "w") as file:
                storage = NISAR_STORAGE | {"chunks": (512, 512)}
                image = file.create_dataset("slc", (rows, 2048), "<c8", **storage)
                for row, col in np.ndindex(rows // 512, 4):
                    image.id.write_direct_chunk((512 * row, 512 * col), chunk)
            return resources.peak_memory([sys.executable, "-c", program, path]) / 2**20

        assert peak_mib(32768) < peak_mib(8192) + 100  # the image grows by 384 MiB


class TestChoosing:
    @pytest.fixture
    def product(self, path):
        images = {"frequencyA/HH": IMAGE, "frequencyA/HV": 2 * IMAGE, "frequencyB/HH": IMAGE[:, :9]}
        return save(path, {f"{SWATHS}/{name}": image for name, image in images.items()})

    @pytest.mark.parametrize("group", ["LSAR/SLC/swaths", "SSAR/RSLC/swaths", "LSAR/GSLC/grids"])
    def test_nisar_tables_are_not_images(self, path, group):
        tables = f"science/{group.rpartition('/')[0]}/metadata/calibrationInformation/frequencyA/HH"
        datasets = {
            f"science/{group}/frequencyA/HH": IMAGE,
            f"science/{group}/frequencyA/validSamplesSubSwath1": np.ones((37, 2), "<i2"),
            f"{tables}/elevationAntennaPattern": IMAGE[:4],
        }
        assert_reads(IMAGE, save(path, datasets))
        assert_reads(IMAGE[:4], path, dataset="elevationAntennaPattern")

    @pytest.mark.parametrize(
        "name", ["HV", "frequencyA/HV", f"{SWATHS}/frequencyA/HV", f"{SWATHS[1:]}/frequencyA/HV"]
    )
    def test_end_of_a_path_is_enough(self, product, name):
        assert_reads(2 * IMAGE, product, dataset=name)

    @pytest.mark.parametrize(
        ("name", "message"),
        [
            ("", "3 images"),
            ("HH", "2 images named HH"),
            ("V", "no image 'V'"),
            (SWATHS, "no image"),
        ],
    )
    def test_otherwise_the_candidates_are_listed(self, product, name, message):
        with pytest.raises(ValueError, match=f"scene.h5 has {message}.*A/HH, .*B/HH$"):
            gpudsp.image_source(product, dataset=name)

    def test_info_lists_the_images(self, product):
        facts = json.loads(launcher.succeed("info", product, "--json").stdout)
        assert (facts["kind"], facts["dataset"]) == ("hdf5", f"{SWATHS}/frequencyA/HH")
        assert [image["cols"] for image in facts["datasets"]] == [53, 53, 9]
        text = launcher.succeed("info", product, "--dataset", "frequencyB/HH").stdout
        assert "37 rows of 9 pixels" in text
        assert "frequencyA/HV: 37 x 53" in text


class TestFaults:
    @pytest.mark.parametrize(
        ("data", "message"),
        [
            (IMAGE.reshape(1, 37, 53), r"shape \[1, 37, 53\]"),
            (IMAGE[:0], r"shape \[0, 53\]"),
            (np.ones((3, 5), "<u2"), "neither floats nor int16"),
            (np.ones((3, 5), [("r", "<f4"), ("i", "<f8")]), "neither floats nor int16"),
            (np.ones((3, 5), [("x", "<f4"), ("y", "<f4")]), "neither floats nor int16"),
        ],
    )
    def test_dataset_that_is_no_image(self, path, data, message):
        with pytest.raises(RuntimeError, match=f"/slc in .*scene.h5 .*{message}"):
            gpudsp.image_source(save(path, {"slc": data}), dataset="slc")

    @pytest.mark.parametrize("reader", [gpudsp.image_source, gpudsp.describe])
    def test_file_without_an_image(self, path, reader):
        with pytest.raises(RuntimeError, match="holds no image"):
            reader(save(path, {"times": np.arange(5.0)}))

    def test_shape_that_contradicts_the_dataset(self, path):
        with pytest.raises(ValueError, match="has 37 rows of 53 pixels"):
            gpudsp.image_source(save(path, {"slc": IMAGE}), 53, 37)

    def test_pixels_in_other_files(self, path):
        save(path, {"slc": IMAGE}, external=[(path.with_suffix(".raw"), 0, IMAGE.nbytes)])
        with pytest.raises(RuntimeError, match="keeps its pixels in other files"):
            gpudsp.image_source(path)

    def test_missing_filter(self, path):
        with h5py.File(path, "w") as file:
            file.create_dataset("slc", (3, 5), "<c8", compression=305, allow_unknown_filter=True)
        with pytest.raises(RuntimeError, match="needs the filter 305"):
            gpudsp.image_source(path)

    def test_cut_file(self, path):
        path.write_bytes(save(path, {"slc": IMAGE}).read_bytes()[:-100])
        with pytest.raises(RuntimeError, match="cut or damaged"):
            gpudsp.image_source(path)

    def test_damaged_chunk_fails_the_run(self, path):
        with h5py.File(save(path, {"slc": IMAGE}, **NISAR_STORAGE)) as file:
            place = file["slc"].id.get_chunk_info_by_coord((16, 32)).byte_offset
        with path.open("r+b") as file:
            file.seek(place + 100)
            file.write(b"damage")
        source = gpudsp.image_source(path)
        run_chain(source, blocks.null_sink(8))
        assert "damaged in the chunk at row 16, column 32" in source.error()


def test_real_uavsar_image(real_data):
    path = real_data / "sar/SanAnd_129.h5"
    image = pixels_of(gpudsp.image_source(path, dataset="frequencyA/HH"))
    with h5py.File(path) as file:
        np.testing.assert_array_equal(image, file["science/LSAR/SLC/swaths/frequencyA/HH"])
    assert np.abs(image).mean() == pytest.approx(0.66721, abs=1e-5)
    assert len(gpudsp.describe(path).datasets) == 2


def test_the_fill_value_is_missing(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["phase"] = np.array([[-32768, 4], [0, -32767]], "i2")
        file["phase"].attrs.update(_FillValue=np.int16(-32768), scale_factor=0.5)
    assert_reads(np.array([[np.nan, 2], [0, -16383.5]], "f4"), tmp_path / "a.h5")
