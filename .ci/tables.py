"""Reads the workbook that .ci/tables wrote. Its waves are random halves of one poll, so every change is false."""

import sys

import openpyxl

workbook = openpyxl.load_workbook(sys.argv[1])
assert workbook.sheetnames == ["Contents", "Tables", "Change", "Notes"]
assert "raked to" in workbook["Contents"]["A2"].value
rows = list(workbook["Tables"].values)
assert not any(cell.data_type == "f" for sheet in workbook for row in sheet for cell in row)

banner = next(row for row in rows if row[1] == "Total")
assert {"Change", "Republican", "Democrat", "18-34", "55+", "Female", "Male"} <= set(banner), banner
women = next(row for row in rows if row[0] == "Female")
assert abs(women[1] - 0.52) < 0.001, women
labels = [row[0] or "" for row in rows]
assert any(label.startswith("Net: ") for label in labels)
assert any(label.startswith("Base: Those for whom") for label in labels)

# Bases are in smaller type, and figures that were not tested are grey.
numbers = [cell for row in workbook["Change"] for cell in row if isinstance(cell.value, (int, float))]
tested = [cell for cell in numbers if cell.font.sz == 9 and cell.font.color.rgb != "FF8B919E"]
rate = sum("▲" in cell.number_format for cell in tested) / len(tested)
print(f"{rate:.1%} of {len(tested):,} changes were marked")
assert len(tested) > 1000 and 0.02 < rate < 0.075
