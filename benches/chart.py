"""Draws the output of `cargo bench --bench kernels -- --curve`: `chart.py OUTPUT.svg < CSV`."""

import csv
import sys

import matplotlib.pyplot as plt

SERIES = [
    ("loop_ns", "the loop", "#8a8a8a"),
    ("stonegame_ns", "stonegame", "#0b62c4"),
]
TICKS = {1e1: "10 ns", 1e3: "1 µs", 1e5: "100 µs", 1e7: "10 ms", 1e9: "1 s"}


def main() -> None:
    rows = list(csv.DictReader(sys.stdin))
    variants = list(dict.fromkeys(row["variant"] for row in rows))
    plt.rcParams["svg.fonttype"] = "none"
    figure, panels = plt.subplots(1, len(variants), figsize=(10, 3.6), sharex=True, sharey=True)
    for panel, variant in zip(panels, variants, strict=True):
        own = [row for row in rows if row["variant"] == variant]
        lengths = [int(row["length"]) for row in own]
        for column, label, colour in SERIES:
            times = [float(row[column]) for row in own]
            panel.loglog(lengths, times, ".-", label=label, color=colour)
        panel.set(title=variant, xlabel="row length")
        panel.set_yticks(list(TICKS), list(TICKS.values()))
        panel.minorticks_off()
        panel.grid(alpha=0.25)
    panels[0].set_ylabel("time a game")
    panels[0].legend(frameon=False)
    figure.tight_layout()
    figure.savefig(sys.argv[1], metadata={"Date": None})


if __name__ == "__main__":
    main()
