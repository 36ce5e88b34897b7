"""The service's latency, throughput and scaling, over HTTP. It needs a quiet machine.

It uses SQLite, and PostgreSQL too if KIBITZ_TEST_POSTGRES_BIN is the folder that has initdb.
"""

import json
import os
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from itertools import count

import numpy as np

from tests.service.postgres import Cluster
from tests.service.samples import DFA_REQUEST, ENDLESS_RUN, TRACES, hard_inference
from tests.service.servers import PATIENCE, Service, Worker, eventually, is_alive

SMALL_INFERENCE = {"traces": TRACES}
SWEEP = {
    "game": "factory",
    "arms": {"ours": {"algorithm": "stochq-rm", "episodes": 60_000, "check_every": 30_000}},
    "seeds": list(range(8)),
}


def seconds(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def spread(sample, percentile):
    middle, high = 1000 * np.percentile(sample, [50, percentile])
    return f"{middle:.0f} ms, {high:.0f} ms"


def finish(service, path, request):
    job = service.post(path, request, wait=PATIENCE)
    assert job["status"] == "succeeded", job
    return job


def warm_start(service):
    def delay():
        sent = time.time()
        job = finish(service, "inferences", SMALL_INFERENCE)
        time.sleep(0.05)
        return datetime.fromisoformat(job["started_at"]).timestamp() - sent

    delays = [delay() for _ in range(53)][3:]
    yield "From sending a job to its start: median, 95th percentile", spread(delays, 95)


def while_training(service):
    runs = [service.post("runs", ENDLESS_RUN | {"game": "factory"}) for _ in range(os.cpu_count())]
    for run in runs:
        service.await_progress(run)
    for name, path, request in (
        ("a DFA from the mock", "dfas", DFA_REQUEST),
        ("a small inference", "inferences", SMALL_INFERENCE),
    ):
        times = [seconds(finish, service, path, request) for _ in range(30)]
        yield f"Every slot training, {name}: median, slowest", spread(times, 100)
    paths = ["jobs", f"jobs/{runs[0]['id']}"] * 250
    reads = [seconds(service.get, path) for path in paths]
    yield "Every slot training, reads: median, 99th percentile", spread(reads, 99)
    for run in runs:
        service.post(f"jobs/{run['id']}/cancel")


def long_log(service):
    chance, traces = random.Random(0), []
    for _ in range(1000):
        labels = chance.choices([[], ["a"], ["b"]], [8, 1, 1], k=1000)
        traces.append({"labels": labels, "rewards": [int(label == ["a"]) for label in labels]})
    body, reads = json.dumps({"traces": traces}), []
    with ThreadPoolExecutor() as pool, service.client() as client:
        sending = pool.submit(client.post, f"/v1/inferences?wait={PATIENCE}", content=body)
        while not sending.done():
            reads.append(seconds(service.get, "jobs", limit=1))
            time.sleep(0.01)
    answer = sending.result()
    whole, inside = answer.elapsed.total_seconds(), answer.json()["result"]["seconds"]
    yield "A log of a million steps: in all, inference alone", f"{whole:.2f} s, {inside:.2f} s"
    yield "Reads meanwhile: median, slowest", spread(reads, 100)


def cancel_in_sat(service):
    job = service.post("inferences", hard_inference(), wait=3)
    family = service.descendants()
    start = time.perf_counter()
    service.post(f"jobs/{job['id']}/cancel")
    eventually(lambda: not all(map(is_alive, family)))
    yield "From a cancel to the end of its SAT call", f"{time.perf_counter() - start:.2f} s"


def backlog(api, start_worker):
    with ThreadPoolExecutor(50) as pool, ExitStack() as stack:
        start = time.perf_counter()
        jobs = [api.post("dfas", DFA_REQUEST) for _ in range(1000)]
        yield (
            "Jobs accepted a second, from one client",
            f"{1000 / (time.perf_counter() - start):.0f}",
        )
        streams = [pool.submit(api.events, job) for job in jobs[19::20]]
        stack.enter_context(start_worker())
        whole = [[data["status"] for _, data in each.result()] for each in streams]
        for status in ("queued", "running"):
            eventually(lambda status=status: not api.get("jobs", status=status, limit=1)["jobs"])
    done = api.get("jobs", status="succeeded", limit=1000)["jobs"]
    times = [datetime.fromisoformat(job["finished_at"]).timestamp() for job in done]
    yield "Of 1,000 queued jobs, succeeded", f"{len(done):,}"
    yield "Of 50 streams, whole", str(whole.count(["running", "succeeded"]))
    yield "Small jobs done a second, by one worker", f"{len(done) / np.ptp(times):.0f}"


def scaling(api, start_worker):
    times = []
    with ExitStack() as stack:
        for _ in range(2):
            stack.enter_context(start_worker())
            finish(api, "experiments", SWEEP | {"seeds": [8, 9]})  # loads the kernels
            times.append(seconds(finish, api, "experiments", SWEEP))
    one, two = times
    figure = f"{one:.1f} s, {two:.1f} s ({one / two:.2f} times)"
    yield "A sweep of 8 runs: one worker of one slot, two", figure


def measure(folder, new_database):
    start = time.perf_counter()
    with Service(folder, database_url=new_database(), slots=os.cpu_count()) as service:
        yield "From `kibitz serve` to `/health`", f"{time.perf_counter() - start:.1f} s"
        for part in (warm_start, while_training, long_log, cancel_in_sat):
            yield from part(service)
    settings = {"database_url": new_database(), "slots": 1}
    with Service(folder, "--no-worker", **settings) as api:
        for part in (backlog, scaling):
            yield from part(api, lambda: Worker(folder, **settings))


def main():
    numbers, columns = count(), {}
    with tempfile.TemporaryDirectory() as folder:
        columns["SQLite"] = dict(measure(folder, lambda: f"sqlite:///{folder}/{next(numbers)}.db"))
        if programs := os.environ.get("KIBITZ_TEST_POSTGRES_BIN"):
            with Cluster(programs) as cluster:
                figures = measure(folder, lambda: cluster.create_database(f"d{next(numbers)}"))
                columns["PostgreSQL"] = dict(figures)
    print(f"| Measure | {' | '.join(columns)} |")
    print("|---" * (1 + len(columns)) + "|")
    for name in columns["SQLite"]:
        print(f"| {name} | {' | '.join(column[name] for column in columns.values())} |")


if __name__ == "__main__":
    main()
