"""PNGs of every colour type, depth and interlacing, against Pillow's decoder."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import vacate

GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
DEPTHS = {
    GREY: (1, 2, 4, 8, 16),
    RGB: (8, 16),
    PALETTE: (1, 2, 4, 8),
    GREY_ALPHA: (8, 16),
    RGBA: (8, 16),
}
CHANNELS = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGBA: 4}
# Each pass's first row and column, and their steps.
ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
ADAM7 += [(1, 0, 2, 1)]


def encode(samples, kind, depth, interlaced, palette=b""):
    def chunk(name, body):
        return (
            struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        )

    data = b""
    for top, left, down, across in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        for row in samples[top::down, left::across]:
            bits = row.reshape(-1, 1) >> np.arange(depth - 1, -1, -1) & 1
            data += b"\0" + np.packbits(bits).tobytes()
    header = struct.pack(">IIBBBBB", *samples.shape[1::-1], depth, kind, 0, 0, interlaced)
    parts = [chunk(b"IHDR", header), *[chunk(b"PLTE", palette)] * bool(palette)]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        [*parts, chunk(b"IDAT", zlib.compress(data)), chunk(b"IEND", b"")]
    )


def text_by_pillow(file):
    picture = Image.open(file)
    if picture.mode.startswith("I"):
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    pixels = np.asarray(picture.convert("RGBA")).astype(int)
    red, green, blue = np.moveaxis(255 - (255 - pixels[..., :3]) * pixels[..., 3:] // 255, 2, 0)
    cells = np.where((299 * red + 587 * green + 114 * blue) // 1000 < 128, "#", ".")
    cells[green - np.maximum(red, blue) >= 40] = "E"
    return "".join("".join(row) + "\n" for row in cells)


@pytest.mark.parametrize("interlaced", [0, 1])
@pytest.mark.parametrize(("kind", "depth"), [(k, d) for k in DEPTHS for d in DEPTHS[k]])
def test_every_kind_of_png_reads_as_pillow_does(kind, depth, interlaced, tmp_path):
    random = np.random.default_rng(depth + kind)
    samples = random.integers(2 ** min(depth, 8), size=(19, 21, CHANNELS[kind]))
    palette = random.bytes(3 * 2**depth) if kind == PALETTE else b""
    file = tmp_path / "plan.png"
    file.write_bytes(
        encode(samples * (257 if depth == 16 else 1), kind, depth, interlaced, palette)
    )
    assert str(vacate.plans(room=file)[0]) == text_by_pillow(file)


def test_the_legend_names_colours(tmp_path):
    file = tmp_path / "plan.png"
    row = [(0, 200, 0), (205, 35, 40), (60, 60, 255), (200, 200, 200), (255, 255, 255), (0, 0, 0)]
    Image.fromarray(np.array([row], np.uint8)).save(file)

    def read(legend, room=file):
        return str(vacate.plans(room=room, legend=legend, people=1)[0])

    assert read([]) == "E##..#\n"
    assert read("Red=fire,blue=person,#C8C9C8=wall") == "E*P#.#\n"
    assert read("green=floor,black=exit") == ".##..E\n"
    with pytest.raises(vacate.InputError, match="no pixel has that colour"):
        read("#123456=wall")
    with pytest.raises(vacate.InputError, match="takes colours"):
        read("F=wall")
    assert read("F=wall,red=floor", f"{file},paper") == "E.#..#\n"
