"""Whatever dies, every accepted job ends once, with the result of an undisturbed run."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from kibitz.core.work.run import RunRequest, train
from tests.service.samples import (
    DFA_REQUEST,
    ENDLESS_RUN,
    REPLY,
    SHORT_RUN,
    TASK,
    hard_inference,
    without_timings,
)
from tests.service.servers import Service, Worker, eventually, is_alive

# Long enough for a dozen checkpoints on a fast machine, so that it can be caught twice.
RUN = {"game": "factory", "algorithm": "stochq-rm", "episodes": 750_000, "check_every": 250_000}
QUICK_LEASE = {"lease_seconds": 2}


@cache
def undisturbed():
    return without_timings(train(RunRequest(**RUN)).model_dump(mode="json"))


def catch_midway(service, job, worker, beyond=RUN["episodes"] // 20):
    """Freeze the worker's trainers, so that the run is unfinished however slow the test is."""
    done = service.await_progress(job, beyond)
    trainers = worker.trainers()
    for trainer in trainers:
        trainer.suspend()
    assert service.job(job)["status"] == "running"
    return done, trainers


def assert_undisturbed(service, job, starts):
    assert without_timings(service.result(job)) == undisturbed()
    events = [data for _, data in service.events(job)]
    assert [each["status"] for each in events].count("succeeded") == 1
    done = [each["progress"]["done"] for each in events]
    assert done == sorted(done), "it went back to before a checkpoint"
    assert len(done) - len(set(done)) >= starts, "it was never disturbed"


def test_a_jobs_process_is_killed(service):
    job = service.post("runs", RUN)
    for trainer in catch_midway(service, job, service)[1]:
        trainer.kill()
    assert_undisturbed(service, job, starts=2)


@pytest.mark.slow
def test_every_process_but_the_main_one_is_killed(service):
    job = service.post("runs", RUN)
    catch_midway(service, job, service)
    for process in service.descendants():
        process.kill()
    assert_undisturbed(service, job, starts=2)


def test_a_job_that_keeps_dying_fails_with_the_cause_and_blocks_nothing(service):
    job = service.post("runs", ENDLESS_RUN)

    def kill_until_it_ends():
        for trainer in service.trainers():
            trainer.kill()
        return service.get(f"jobs/{job['id']}", wait=0.1)["error"]

    assert "died 5 times" in eventually(kill_until_it_ends)
    assert service.result(service.post("runs", SHORT_RUN))["episodes"] == 100


def test_a_cancel_stops_a_sat_call(service):
    def cpu_times():
        return {p: sum(p.cpu_times()[:2]) for p in service.descendants() if is_alive(p)}

    job = service.post("inferences", hard_inference())
    eventually(lambda: service.job(job)["progress"])
    before = cpu_times()
    (solver,) = eventually(lambda: [p for p, t in cpu_times().items() if t > before.get(p, 0) + 1])
    assert service.post(f"jobs/{job['id']}/cancel")["status"] == "cancelled"
    eventually(lambda: not is_alive(solver), seconds=20)


def test_the_whole_service_is_killed(tmp_path, database_url, model):
    settings = {"database_url": database_url, "slots": 1} | model.settings | QUICK_LEASE
    model.replies, model.hold_from = ["nonsense", "more nonsense", REPLY], 2
    with Service(tmp_path, **settings) as first:
        advised = first.post("dfas", TASK | {"llm": {"form": "dfa"}})
        eventually(lambda: len(model.requests) == 3)
        solving = first.post("inferences", hard_inference())
        eventually(lambda: first.job(solving)["progress"])
        running, queued = first.post("runs", RUN), first.post("runs", SHORT_RUN)
        _, trainers = catch_midway(first, running, first)
        family = first.descendants()
        first.kill()
        for trainer in trainers:
            trainer.resume()
        eventually(lambda: not any(map(is_alive, family)), seconds=20)
    model.release.set()
    with Service(tmp_path, **settings) as second:
        second.post(f"jobs/{solving['id']}/cancel")
        assert_undisturbed(second, running, starts=2)
        assert second.result(queued)["episodes"] == 100
        assert second.result(advised)["queries_used"] == 3
    assert len(model.requests) == 4, "only the call that was in flight is made again"


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_clean_shutdown_hands_jobs_back_at_once(tmp_path, database_url, number):
    settings = {"database_url": database_url, "lease_seconds": 20}
    with Service(tmp_path, **settings) as first, ThreadPoolExecutor() as pool:
        job = first.post("runs", RUN)
        watching = pool.submit(first.events, job)
        catch_midway(first, job, first)
        family = first.descendants()
        first.signal_all(number)
        assert first.process.wait(30) == 0
        assert watching.result()
        eventually(lambda: not any(map(is_alive, family)), seconds=20)
        assert "Traceback" not in first.log
    with Service(tmp_path, **settings) as second:
        assert_undisturbed(second, job, starts=2)
        assert "queued" in [data["status"] for _, data in second.events(job)]
        assert "gone silent" not in second.log


@pytest.mark.slow
def test_a_worker_never_returns(tmp_path, database_url):
    settings = {"database_url": database_url} | QUICK_LEASE
    arms = {"one": {name: RUN[name] for name in ("algorithm", "episodes", "check_every")}}
    with Service(tmp_path, "--no-worker", **settings) as api, Worker(tmp_path, **settings) as lost:
        experiment = api.post("experiments", {"game": "factory", "arms": arms, "seeds": [0]})
        (job,) = eventually(lambda: api.get("jobs", experiment=experiment["id"])["jobs"])
        catch_midway(api, job, lost)
        with Worker(tmp_path, **settings):
            lost.signal_all(signal.SIGKILL)
            assert_undisturbed(api, job, starts=2)
            summary = api.result(experiment)["arms"]["one"]["summary"]
            assert summary["nash_gap"]["median"] == undisturbed()["nash_gap"]


def freeze_between_transactions(worker, api):
    """On SQLite, a process that is frozen while it writes holds up every other."""
    while True:
        worker.signal_all(signal.SIGSTOP)
        with ThreadPoolExecutor() as pool:
            write = pool.submit(api.post, "dfas", DFA_REQUEST)
            try:
                return write.result(timeout=15)
            except TimeoutError:
                worker.signal_all(signal.SIGCONT)


@pytest.mark.slow
def test_a_frozen_worker_wakes(tmp_path, database_url):
    settings = {"database_url": database_url} | QUICK_LEASE
    with Service(tmp_path, "--no-worker", **settings) as api, Worker(tmp_path, **settings) as slow:
        job = api.post("runs", RUN)
        catch_midway(api, job, slow)
        with Worker(tmp_path, **settings) as heir:
            freeze_between_transactions(slow, api)
            _, trainers = catch_midway(api, job, heir, beyond=api.job(job)["progress"]["done"])
            slow.signal_all(signal.SIGCONT)
            slow.await_log("passed to another worker")
            for trainer in trainers:
                trainer.resume()
            assert_undisturbed(api, job, starts=2)
        assert api.result(api.post("runs", SHORT_RUN))["episodes"] == 100


@pytest.mark.slow
def test_postgres_restarts(tmp_path, cluster, postgres_url):
    settings = {"database_url": postgres_url, "slots": 1} | QUICK_LEASE
    with Service(tmp_path, **settings) as api, Worker(tmp_path, **settings) as worker:
        jobs = [api.post("runs", RUN) for _ in range(3)]
        api.await_progress(jobs[1])
        cluster.crash()
        try:
            assert api.http.get("/health").status_code == 503
            assert api.http.post("/v1/runs", json=SHORT_RUN).status_code == 503
            time.sleep(2 * QUICK_LEASE["lease_seconds"])
        finally:
            cluster.start()
        for job in jobs:
            assert_undisturbed(api, job, starts=1)
        assert len(api.get("jobs")["jobs"]) == 3
        assert "database unavailable" in api.log + worker.log


@pytest.mark.slow
def test_services_on_different_files_do_not_meet(tmp_path, service):
    with Service(tmp_path) as other:
        job = other.post("dfas", DFA_REQUEST)
        assert other.result(job)["dfa"]
        assert service.http.get(f"/v1/jobs/{job['id']}").status_code == 404
        other.signal_all(signal.SIGKILL)
    assert service.result(service.post("dfas", DFA_REQUEST))["dfa"]
