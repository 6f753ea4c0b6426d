"""Draws docs/accuracy-and-speed.svg from the table of parsers in docs/benchmarks.md. It needs matplotlib."""

import itertools
import re

import matplotlib.pyplot as plt
from common import HERE

OURS, THEIRS = "#186a4b", "#555555"


def figure(cell: str) -> float | None:
    found = re.match(r"[\d,.]+", cell)
    return float(found[0].replace(",", "")) if found else None


def main() -> None:
    page = (HERE.parent / "docs/benchmarks.md").read_text().split("| Parser |")[1].splitlines()[2:]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "treeline", "font.family": "sans-serif"})
    picture, axes = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
    axes.set(xscale="log", xlim=(150, 600_000), ylim=(75, 93), xlabel="Words per CPU second", ylabel="LAS on EWT test")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    for line in itertools.takewhile(bool, page):
        name, accuracy, speed = (cell.strip() for cell in line.split("|")[1:4])
        las, rate, colour = figure(accuracy), figure(speed), OURS if name.startswith("`") else THEIRS
        published = sum("published" in cell for cell in (accuracy, speed))
        if las and rate:
            axes.plot(rate, las, "o", color=colour, markersize=9, fillstyle=["full", "left", "none"][published])
        elif las:
            axes.axhline(las, color=colour, linewidth=0.8, linestyle=":")
        else:
            axes.axvline(rate, color=colour, linewidth=0.8)
        place = (rate or 350, las or 75.2)
        axes.annotate(name.replace("`", ""), place, (7, 4), textcoords="offset points", color=colour, fontsize=9)
    for fill, label in [("full", "Measured"), ("left", "Speed measured, LAS published"), ("none", "Published")]:
        axes.plot([], [], "o", color=THEIRS, fillstyle=fill, label=label)
    axes.plot([], [], color=THEIRS, linewidth=0.8, label="Speed measured, no LAS")
    axes.plot([], [], color=THEIRS, linewidth=0.8, linestyle=":", label="LAS published, no speed")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.07), fontsize=8, frameon=False)
    picture.savefig(HERE.parent / "docs/accuracy-and-speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
