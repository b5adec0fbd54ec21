"""Writes the files in this folder with pyarrow, pandas and openpyxl, which share no code with mcl's readers."""

import datetime as dt
import uuid
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

types = pa.table({
    "double": [0.1, None, 1e300],
    "single": pa.array([0.1, 2.5, None], pa.float32()),
    "half": np.array([1, 2, 3], "float16"),
    "byte": pa.array([-1, 2, None], pa.int8()),
    "unsigned": pa.array([4_000_000_000, 1, 2], pa.uint32()),
    "huge": pa.array([2**64 - 1, 1, 2], pa.uint64()),
    "id": [2**53 + 1, 2**53, -5],
    "truth": [True, False, None],
    "text": ["NA", "a", None],
    "level": pa.array(["low", "high", None]).dictionary_encode(),
    "decimal": pa.array([Decimal("1.234"), Decimal("-0.005"), None], pa.decimal128(12, 3)),
    "day": [dt.date(2024, 1, 31), dt.date(1960, 1, 1), None],
    "moment": pa.array([dt.datetime(2024, 1, 31), dt.datetime(1960, 1, 1, 3, 4, 5, 600000), None], pa.timestamp("ns")),
    "zoned": pa.array([1706659200000] * 3, pa.timestamp("ms", "Europe/Berlin")),
    "clock": [dt.time(1, 2, 3), dt.time(0, 0, 0, 500), None],
    "uuid": pa.array([uuid.UUID(int=255).bytes] * 3, pa.uuid()),
    "list": [[1], [2], [3]],
    "nothing": [None] * 3,
    "nan": [float("nan"), 1, 2],
})
pq.write_table(types, "types.parquet", store_schema=False)
pq.write_table(
    types.select(["moment", "decimal", "level"]), "other.parquet", store_schema=False, compression="zstd",
    use_deprecated_int96_timestamps=True, store_decimal_as_integer=True, data_page_version="2.0", row_group_size=2,
)

frame = pd.DataFrame({"x": [1.0, 2, 3], "wait": pd.to_timedelta([1, 2, 3], unit="D")})
frame.set_axis(pd.RangeIndex(5, 11, 2, name="week")).to_parquet("range_index.parquet")
frame[["x"]].set_axis([7, 3, 4]).to_parquet("stored_index.parquet")

book = openpyxl.Workbook()
sheet = book.active
sheet.title = "Trial"
sheet.append(["Trial 3"])
sheet.merge_cells("A1:D1")
sheet.append([])
sheet.append(["site", "share", "day", "clock", "span", "truth", "formula", "error"])
sheet.append(["a", 0.123456789012345, dt.date(2024, 1, 31), dt.time(1, 2, 3), dt.timedelta(hours=36), True, "=B4", "#N/A"])
sheet.append([None, 1.234, dt.datetime(2024, 1, 31, 12, 30), dt.time(0, 0), None, False, 1, "#DIV/0!"])
sheet.append(["#1 farm", 3, dt.date(1904, 3, 1), None, None, True, 1, 1])
sheet.merge_cells("A4:A5")
sheet["B4"].number_format = "0.0%"
sheet["B5"].number_format = '0 "days"'
book.save("from1900.xlsx")
book.epoch = openpyxl.utils.datetime.MAC_EPOCH
book.save("from1904.xlsx")
