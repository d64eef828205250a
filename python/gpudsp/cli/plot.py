# SPDX-License-Identifier: GPL-3.0-or-later
"""Draw filterbanks side by side, each as a waterfall under its band-summed profile."""

import os
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from . import options, span
from .output_file import require_other_than_inputs
from .picture import Picture
from .wording import printable

if TYPE_CHECKING:
    from .waterfall import Waterfall


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE.fil", help="filterbanks of 1 to 32 bits")
    add("-o", "--output", required=True, metavar="PICTURE.png", help="or .pdf, .svg, .jpg")
    add(
        "--dm",
        type=options.number,
        default=0.0,
        help="line the channels up for this DM, in pc/cm^3; smearing inside a channel stays",
    )
    add("--period", type=options.positive, metavar="S", help="fold at this many seconds")
    span.add_arguments(add)
    options.add_overwrite(parser)


def run(args: Namespace) -> None:
    from .waterfall import read_waterfall

    require_other_than_inputs([args.output], args.files)
    picture = Picture(args.output, args.overwrite)
    waterfalls = [
        read_waterfall(
            path, start=args.start, duration=args.duration, dm=args.dm, period=args.period
        )
        for path in args.files
    ]
    _draw(picture.figure, args, waterfalls)
    picture.save()


def _draw(figure: Any, args: Namespace, waterfalls: "list[Waterfall]") -> None:
    figure.set_size_inches(1.5 + 5.5 * len(waterfalls), 6.5)
    profiles, images = figure.subplots(
        2, len(waterfalls), sharex="col", squeeze=False, gridspec_kw={"height_ratios": (1, 2)}
    )
    # One scale for all the files, so that they can be compared by eye.
    brightest = max(4.0, *(0.8 * each.pixels.max() for each in waterfalls))
    for axes in profiles[1:]:
        axes.sharey(profiles[0])

    for path, waterfall, above, below in zip(args.files, waterfalls, profiles, images, strict=True):
        left, right = waterfall.seconds
        first_row, last_row = waterfall.megahertz
        columns = len(waterfall.profile)
        middles = [left + (right - left) * (i + 0.5) / columns for i in range(columns)]
        above.plot(middles, waterfall.profile, drawstyle="steps-mid", linewidth=0.9)
        above.set_title(printable(os.path.basename(path)), parse_math=False)
        above.set_ylabel("Band sum (sigma)")
        image = below.imshow(
            waterfall.pixels,
            extent=(left, right, last_row, first_row),
            aspect="auto",
            interpolation="nearest",
            vmin=-2,
            vmax=brightest,
        )
        below.set_ylim(sorted(waterfall.megahertz))
        below.ticklabel_format(useOffset=False)
        below.locator_params(axis="x", nbins=6)
        below.set_xlabel("Time in the period (s)" if args.period else "Time (s)")
        below.set_ylabel("Frequency (MHz)")
    figure.colorbar(image, ax=list(images), label="Power (sigma)")
    if args.dm:
        figure.suptitle(f"Channels lined up for DM {args.dm:g}")
