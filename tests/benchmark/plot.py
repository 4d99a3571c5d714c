"""Draws latency and throughput by batch size. Usage: plot.py RESULTS.json OUTPUT.svg"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import StrMethodFormatter


def main(results_file: str, output: str) -> None:
    results = json.loads(Path(results_file).read_text())
    series = {
        f"fk20d, {results['engine']['device']}": results["engine"]["latency"],
        f"c-kzg-4844, {results['peer']['cores']} cores": results["peer"]["latency"],
    }
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fk20", "font.size": 10})
    figure, (latency, throughput) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    for name, times in series.items():
        sizes = [int(size) for size in times]
        rates = [1e3 * int(size) / milliseconds for size, milliseconds in times.items()]
        latency.loglog(sizes, list(times.values()), marker="o", markersize=4, label=name)
        throughput.semilogx(sizes, rates, marker="o", markersize=4, label=name)
    for axes, title in (latency, "Milliseconds for one call"), (throughput, "Blobs a second"):
        axes.set(title=title, xlabel="Blobs in the call")
        axes.grid(alpha=0.3)
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    throughput.legend(loc="lower right", bbox_to_anchor=(1, 0.08))
    figure.savefig(output, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
