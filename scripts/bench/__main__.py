"""`make bench`: print, for each piece of work, our time beside the fastest rival's."""

import argparse
import math
import time
from collections.abc import Callable, Iterator
from functools import partial

import torch

from made_bench.runs.machine import choose_device, provenance
from scripts.bench import cases, commands, inputs, own_data
from scripts.bench.cases import Contenders, Setup

MAX_ROUNDS, SECONDS_PER_CASE = 7, 3.0

NADE = "model=nade optimizer.lr=0.01"
RNADE = "model=rnade optimizer.schedule=constant optimizer.weight_decay=0 optimizer.lr=0.001"
ORDERLESS = "model=deep_nade model.orderings=1"
UNTUNED = "nltcs baudio dense wide"

# work, how it is done, the model's settings, the targets' data, other data
WORK: list[tuple[str, Callable[[Setup], Contenders], str, str, str]] = [
    ("NADE epoch", cases.nade_epoch, NADE, "adult mnist nips", f"{UNTUNED} ones"),
    ("MADE epoch, one mask", cases.made_epoch, "model=made", "adult mnist", UNTUNED),
    ("MADE epoch, unlimited masks", cases.made_epoch, "model=made_sampling", "adult dna", ""),
    (
        "MADE epoch, unlimited masks, 8 for validation",
        cases.made_epoch,
        "model=made_sampling model.valid_masks=8",
        "adult mnist",
        UNTUNED,
    ),
    ("MADE scoring, 32 masks", cases.made_scoring, "model=made model.masks=32", "dna", UNTUNED),
    ("MADE sampling, 1000 rows", cases.made_sampling, "model=made", "mnist", "nltcs baudio"),
    ("Orderless scoring, one layer", cases.orderless_scoring, ORDERLESS, "mnist", "nltcs baudio"),
    (
        "Orderless scoring, two layers",
        cases.orderless_scoring,
        f"{ORDERLESS} model.hidden=[500,500]",
        "mnist",
        "nltcs baudio",
    ),
    (
        "MADE sampling, beside a running sum",
        partial(cases.made_sampling, running_sum=True),
        "model=made",
        "mnist",
        "",
    ),
    (
        "Orderless, one layer, beside a running sum",
        cases.running_sum_scoring,
        ORDERLESS,
        "mnist",
        "",
    ),
    (
        "Orderless, two layers, beside a running sum",
        cases.running_sum_scoring,
        f"{ORDERLESS} model.hidden=[500,500]",
        "mnist",
        "",
    ),
    ("ConvNADE scoring", cases.conv_scoring, "model=conv_nade model.orderings=1", "mnist", "dense"),
    ("RNADE epoch, 50 units", cases.nade_epoch, RNADE, "red_wine", "parkinsons"),
    ("RNADE epoch, 500 units", cases.nade_epoch, f"{RNADE} model.hidden=[500]", "patches", ""),
]


def race(contenders: Contenders) -> dict[str, float]:
    """Each one's best time over the same interleaved rounds. Their numbers must agree."""
    best, started = dict.fromkeys(contenders, math.inf), time.perf_counter()
    for round_ in range(MAX_ROUNDS):
        numbers = {}
        for name, work in contenders.items():
            before = time.perf_counter()
            numbers[name] = work().cpu().float()  # waits for the device
            best[name] = min(best[name], time.perf_counter() - before)
            if round_ == 0 and not numbers[name].allclose(numbers["ours"], rtol=1e-3, atol=3e-3):
                raise SystemExit(f"{name} gave {numbers[name]}, and ours {numbers['ours']}")
        if time.perf_counter() - started > SECONDS_PER_CASE:
            break
    return best


def lines(only: str, wide: bool, device: str) -> Iterator[str]:
    yield "| work | data | ours, ms | fastest rival | its ms | ratio |\n|---|---|--:|---|--:|--:|"
    for title, case, words, targets, others in WORK:
        for name in filter(inputs.is_available, (others if wide else targets).split()):
            if only.lower() in f"{title} {name}".lower():
                splits = inputs.splits_of(name)
                case(Setup(words, splits, device))["ours"]()  # loads the kernels
                setup = Setup(words, splits, device)
                times = race(case(setup))
                unit = 1000 / (setup.epochs if "epoch" in title else 1)
                ours, rival = times.pop("ours"), min(times, key=times.__getitem__)
                figures = f"{ours * unit:.1f} | {rival} | {times[rival] * unit:.1f}"
                yield f"| {title} | {name} | {figures} | {times[rival] / ours:.1f}x |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--wide", action="store_true", help="use the data that was not tuned on")
    parser.add_argument("--only", default="", help="a part of the name of the work or the data")
    parser.add_argument("--commands", action="store_true", help="time whole commands instead")
    parser.add_argument("--own-data", action="store_true", help="or those on a user's table")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    print(provenance(choose_device(arguments.device)), end="\n\n")
    table = lines(arguments.only, arguments.wide, arguments.device)
    if arguments.commands or arguments.own_data:
        table = commands.lines() if arguments.commands else own_data.lines(arguments.threads)
    count = 0
    for line in table:
        print(line, flush=True)
        count += 1
    if count == 1:  # the header
        raise SystemExit(f"no work matches '{arguments.only}': some data needs --wide")


if __name__ == "__main__":
    main()
