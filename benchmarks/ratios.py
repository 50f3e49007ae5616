"""Print each peer's time divided by ours. `avx2` selects the comparison without IFMA."""

import argparse
import re
import sys

from cases import CASES
from peers import MissingPeerError, get_peer_name
from timing import measure_best_seconds, print_row, print_table


def format_peer(adapter):
    return re.sub("_(signing|recovery|tokens)$", "", get_peer_name(adapter)).replace("_", " ")


def print_case(case, budget):
    adapters = case.peer, *case.other_peers
    with case.select_backend():
        calls = [prepare(case.make_rows()) for prepare in (*adapters, case.ours)]
        if not all(call() for call in calls):
            sys.exit(f"{case.name}: valid signatures were rejected")
        *peer_times, our_time = (
            1e6 * seconds / case.signature_count
            for seconds in measure_best_seconds(*calls, budget=budget)
        )
    peer_time = min(peer_times)
    peer_name = format_peer(adapters[peer_times.index(peer_time)])
    print_row(case.name, peer_name, peer_time, our_time, f"{peer_time / our_time:.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "filter", nargs="?", default="", help="a regular expression for part of a workload's name"
    )
    parser.add_argument("--seconds", type=float, default=1, help="the time for each workload")
    arguments = parser.parse_args()
    print_table("Workload", "Peer", "Peer, µs", "batchsig, µs", "Ratio")
    for case in (case for case in CASES if re.search(arguments.filter, case.name)):
        try:
            print_case(case, arguments.seconds)
        except MissingPeerError as error:
            print_row(case.name, format_peer(case.peer), f"skipped: {error}", "", "")


if __name__ == "__main__":
    main()
