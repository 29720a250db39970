"""How long notices wait, and how many list requests that takes: hourly passes against `every: auto`.

python -m benchmarks.freshness                            # 500 sites, three weeks from their first pass
python -m benchmarks.freshness --sites 100 --seed 2 --spread 1 --all-day 0.5
"""

import argparse
import asyncio
from dataclasses import asdict
from statistics import fmean, quantiles

from benchmarks.freshness.simulation import Simulation
from benchmarks.freshness.sites import Mix, make_sites


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sites", type=int, default=500)
    parser.add_argument("--days", type=int, default=21)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--every", default="auto")
    parser.add_argument(
        "--short", type=float, nargs="+", default=[0, 0.5, 1], help="shares of the sites that show a total"
    )
    for name, default in asdict(Mix()).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=float, default=default)
    options = parser.parse_args()
    mix = Mix(**{name: getattr(options, name) for name in asdict(Mix())})
    sites = make_sites(options.sites, options.days, mix, options.seed)

    print("every  short  notices   requests        mean delay     95%  longest  woken sites  lost")
    hourly = None
    for every, short in [("1h", 0), *((options.every, share) for share in options.short)]:
        result = asyncio.run(Simulation(sites, every, short).run(options.days))
        hourly, minutes = hourly or result, [delay / 60 for delay in result.delays]
        print(
            f"{every:5} {short:6.0%} {len(minutes):8,} {result.requests:9,} {result.requests / hourly.requests:5.2f}"
            f" {fmean(minutes):5.1f} min {fmean(result.delays) / fmean(hourly.delays):4.2f}"
            f" {quantiles(minutes, n=20)[-1]:6.0f} {max(minutes):8.0f}"
            f" {fmean(result.woken_delays) / 60:12.1f} {result.lost:5}",
            flush=True,
        )


if __name__ == "__main__":
    main()
