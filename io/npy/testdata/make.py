"""Writes numpy.npz, in which NumPy itself encodes the cases that the tests read."""

import zipfile

import numpy as np

arrays = {}
for code in "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split():
    # Signed types run from -12 to 11, the others from 0 to 23.
    values = np.arange(24).reshape(2, 3, 4) - (12 if code[0] in "if" else 0)
    for endian, mark in ("little", "<"), ("big", ">"):
        for order in "CF":
            arrays[f"cube_{code}_{endian}_{order}"] = values.astype(mark + code, order=order)
arrays["halves"] = np.array([2**-24, -(2**-14), 65504, np.inf, 1 / 3], "f2")
arrays["unicode"] = np.array(["cat", "été", "猫"])
arrays["unicode_big"] = arrays["unicode"].astype(">U3")
arrays["bytes"] = np.char.encode(arrays["unicode"], "utf-8")
arrays["complex"] = np.array([1j])
arrays["long"] = np.array([1], np.longdouble)
arrays["dates"] = np.array(["2020-01-01T00:00:00.000000001"], "datetime64[ns]")
arrays["durations"] = np.array([-90, "NaT"], ">m8[s]")
arrays["greatest"] = np.array([2**64 - 1], "u8")

with zipfile.ZipFile("numpy.npz", "w", zipfile.ZIP_DEFLATED) as archive:
    for name, array in arrays.items():
        with archive.open(name + ".npy", "w") as f:
            np.save(f, array)
    for version in 2, 3:
        with archive.open(f"cube_f4_version{version}.npy", "w") as f:
            np.lib.format.write_array(f, arrays["cube_f4_little_C"], (version, 0))
