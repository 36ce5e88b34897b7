"""What can be done with a job of any kind."""

from concurrent.futures import ThreadPoolExecutor

from prometheus_client.parser import text_string_to_metric_families

from tests.service.samples import DFA_REQUEST, ENDLESS_RUN, SHORT_RUN, TRACES, without_timings


def test_waiting_gives_the_ended_job_or_gives_up(service):
    assert service.post("dfas", DFA_REQUEST, wait=10**6)["status"] == "succeeded"
    endless = service.post("runs", ENDLESS_RUN, wait=0.05)
    assert endless["status"] in ("queued", "running")
    assert service.http.get(f"/v1/jobs/{endless['id']}/policy").status_code == 409
    assert service.http.delete(f"/v1/jobs/{endless['id']}").status_code == 409
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(service.ended, endless)
        service.post(f"jobs/{endless['id']}/cancel")
        assert waiting.result()["status"] == "cancelled"


def test_short_jobs_do_not_wait_behind_training(service):
    runs = [service.post("runs", ENDLESS_RUN) for _ in range(3)]
    service.await_progress(runs[1])
    assert service.result(service.post("inferences", {"traces": TRACES}))["states"] == 3
    assert service.result(service.post("dfas", DFA_REQUEST))["dfa"]
    assert [service.job(run)["status"] for run in runs] == ["running", "running", "queued"]
    for run in reversed(runs):
        service.post(f"jobs/{run['id']}/cancel")


def test_an_ended_job_is_not_changed_by_a_cancel(service):
    job = service.ended(service.post("dfas", DFA_REQUEST))
    assert service.post(f"jobs/{job['id']}/cancel") == job


def test_events_carry_each_point_once_and_resume(service):
    job = service.post("runs", SHORT_RUN)
    events = service.events(job)
    assert [number for number, _ in events] == list(range(1, len(events) + 1))
    assert events[-1][1]["status"] == "succeeded"
    points = [point for _, data in events for point in data.get("curve", [])]
    curve = service.result(job)["curve"]
    assert points[:-1] == curve[:-1], "the result has the last from its certificate"
    assert points[-1]["episodes"] == curve[-1]["episodes"]
    assert service.events(job, **{"Last-Event-ID": "2"}) == events[2:]
    assert service.events(job, **{"Last-Event-ID": str(len(events))}) == []


def test_an_idempotency_key_makes_one_job(service):
    def post(request):
        return service.http.post("/v1/dfas", json=request, headers={"Idempotency-Key": "once"})

    with ThreadPoolExecutor(4) as pool:
        ids = {answer.json()["id"] for answer in pool.map(post, [DFA_REQUEST] * 4)}
    assert len(ids) == 1
    other = post(DFA_REQUEST | {"task": "Something else."})
    assert other.status_code == 409
    assert ids.pop() in other.json()["detail"]


def test_pages_list_each_job_once_newest_first(service):
    made = [service.post("dfas", DFA_REQUEST, name="paged", wait=99)["id"] for _ in range(5)]
    pages = [service.get("jobs", name="paged", limit=2)]
    while pages[-1]["next"]:
        pages.append(service.get("jobs", name="paged", limit=2, before=pages[-1]["next"]))
    assert [job["id"] for page in pages for job in page["jobs"]] == made[::-1]
    assert pages[0]["jobs"][0]["result"] == {"queries_used": 1, "backend": "mock"}
    assert service.get("jobs", name="paged", status="failed")["jobs"] == []


def test_a_job_is_named_run_again_and_deleted(service):
    job = service.ended(service.post("inferences", {"traces": TRACES}))
    path, name = f"/v1/jobs/{job['id']}", "<b>é'; DROP TABLE jobs; --"
    assert service.http.patch(path, json={"name": name}).json() == job | {"name": name}
    again = service.post(f"jobs/{job['id']}/rerun")
    assert service.http.delete(path).status_code == 204
    assert service.http.get(path).status_code == 404
    assert again["name"] == name
    assert without_timings(service.result(again)) == without_timings(job["result"])


def test_metrics_count_jobs_and_requests(service):
    service.ended(service.post("dfas", DFA_REQUEST))
    families = text_string_to_metric_families(service.http.get("/metrics").text)
    values = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    listed = service.get("jobs", kind="dfa", status="succeeded", limit=1000)["jobs"]
    assert values["kibitz_jobs", "dfa", "succeeded"] == len(listed)
    assert values["kibitz_workers",] == 1
    assert values["kibitz_request_seconds_count", "start_dfa", "200"] >= 1


def test_the_page_and_the_docs_come_from_the_service_itself(service):
    page = service.http.get("/")
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert "plotly.js" in service.http.get("/static/plotly.min.js").text[:200]
    assert "https://" not in service.http.get("/docs").text
    assert service.http.get("/static/%2e%2e/settings.py").status_code == 404
